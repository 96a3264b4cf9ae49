// The model's timeline obeys streams and events, overlaps what a card would, and carries NVTX's ranges.
// RUN: %nvcc %s -o %t -lnvToolsExt
// RUN: %t | FileCheck %s --check-prefix=OUTPUT
// RUN: %heddle check %t | FileCheck %s --check-prefix=OUTPUT
// RUN: %heddle profile --quiet --card t4 --json %t.json --trace %t.trace %t | FileCheck %s --check-prefix=OUTPUT
// RUN: %S/Inputs/query %t.json | FileCheck %s
// RUN: %python -m json.tool --compact %t.trace | FileCheck %s --check-prefix=TRACE

// NVTX needs no library, and its library needs no header.
// RUN: printf '#include <nvtx3/nvToolsExt.h>\nint main(void) { return nvtxRangePushA("a") != NVTX_NO_PUSH_POP_TRACKING; }' >%t.c
// RUN: cc -Wall -Wextra -Werror -I%home/musa/include %t.c -o %t.plain && %t.plain
// RUN: echo 'int nvtxRangePop(void); int main(void) { return nvtxRangePop() >= 0; }' >%t.c
// RUN: cc %t.c -L%home/cuda/lib64 -lnvToolsExt -o %t.plain && %t.plain
#include <cstdio>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <nvtx3/nvtx3.hpp>

__global__ void touch(char *data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

struct own_domain {
    static constexpr const char *name = "own";
};

static void describe()
{
    NVTX3_FUNC_RANGE();
    nvtx3::registered_string_in<own_domain> text{L"寄存"};
    nvtx3::scoped_range_in<own_domain> range{text, nvtx3::rgb{1, 2, 3}, nvtx3::payload{4}, nvtx3::category{5}};
    nvtx3::unique_range owned{std::string("owned")}, moved = std::move(owned);
    nvtx3::mark("mark");
}

int main()
{
    const size_t bytes = 1580000; // 100 microseconds on a T4's link, and each piece of work takes 2 more
    char *host, *device, pageable[8];
    cudaStream_t first, second;
    cudaEvent_t copied;
    cudaMallocHost(&host, 2 * bytes);
    cudaMalloc(&device, 2 * bytes);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&copied);
    nvtxNameCudaStreamA(second, "second");

    // CHECK: event 2..314 on host: kind=range name=pipeline nests=True
    int depth = nvtxRangePush("pipeline");
    // CHECK-NEXT: event 4..106 on stream 1: kind=copy-in name=copy to device {{.*}}bytes=1580000 asynchronous=True
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, first);
    // The second copy waits for the engine, and the first stream's copy back overlaps it.
    // CHECK-NEXT: event 106..208 on second: kind=copy-in
    cudaMemcpyAsync(device + bytes, host + bytes, bytes, cudaMemcpyHostToDevice, second);
    // CHECK-NEXT: event 106..108 on stream 1: kind=kernel name=touch
    touch<<<1, 32, 0, first>>>(device);
    // CHECK-NEXT: event 108..210 on stream 1: kind=copy-out
    cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, first);
    cudaEventRecord(copied, first);
    cudaStreamWaitEvent(second, copied);
    // CHECK-NEXT: event 210..212 on second: kind=kernel
    touch<<<1, 32, 0, second>>>(device);
    // The default stream waits for both.
    // CHECK-NEXT: event 212..312 on default stream: kind=copy-out
    cudaMemcpyAsync(host, device, bytes - 31600, cudaMemcpyDeviceToHost);
    // CHECK-NEXT: event 20..312 on host: kind=wait name=wait for device
    cudaDeviceSynchronize();
    int popped = nvtxRangePop();

    // CHECK-NEXT: kind=range name=never ended{{$}}
    nvtxRangeStartA("never ended");
    // CHECK-NEXT: kind=range name=describe nests=True
    // CHECK-NEXT: kind=range name=寄存 nests=True
    // CHECK-NEXT: kind=range name=owned{{$}}
    // CHECK-NEXT: kind=mark name=mark
    describe();
    // CHECK-NEXT: kind=copy-out {{.*}} bytes=8 pageable=True
    cudaMemcpy(pageable, device, sizeof pageable, cudaMemcpyDeviceToHost);
    // OUTPUT: 0 0 -1 1
    printf("%d %d %d %d\n", depth, popped, nvtxRangePop(), pageable[0]);
    cudaFreeHost(host);
    cudaFree(device);
}

// TRACE: "traceEvents":[{"name":"process_name","ph":"M","pid":1,"tid":0,"args":{"name":"Model of the T4 (not measured)"}}
// TRACE-SAME: {"name":"pipeline","cat":"range","pid":1,"tid":100,"ts":2.0,"args":{},"ph":"X"
// TRACE-SAME: {"name":"touch","cat":"kernel",{{[^}]*}}"grid":[1,1,1],"block":[32,1,1]},"ph":"X"
// TRACE-SAME: "name":"owned",{{[^}]*}}},"ph":"b","id2":{"local":
// TRACE-SAME: "name":"owned",{{[^}]*}}},"ph":"e"
// TRACE-SAME: "name":"This CPU, while counting (not GPU time)"
// TRACE-SAME: {"name":"pipeline","cat":"range","pid":2,"tid":104,
