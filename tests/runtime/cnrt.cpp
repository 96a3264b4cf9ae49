// Cambricon's runtime, in both generations.
// RUN: %cncc %s -lcnrt -o %t && not %t 2>%t.errors | FileCheck %s && FileCheck %s --check-prefix=ERRORS <%t.errors
// CHECK: 0 failures
// CHECK-NEXT: cnrt.cpp:[[#]]] CNRT error, code=100005(invalid device ordinal) "cnrtSetDevice(3)"
// ERRORS: heddle: the buffer's arguments differ in number or size from the parameters of _Z6numberPii
#include "Inputs/check.h"

#include <cnrt.h>

__global__ void number(int *out, int base)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] = base + blockIdx.x * 1000 + threadIdx.x;
}

int main()
{
    cnrtDev_t device;
    cnrtQueue_t queue;
    cnrtNotifier_t start, end;
    cnrtKernelParamsBuffer_t buffer;
    int *out, results[512], base = 7;
    OK(cnrtInit(0));
    OK(cnrtGetDeviceHandle(&device, 0));
    OK(cnrtSetCurrentDevice(device));
    OK(cnrtQueueCreate(&queue));
    OK(cnrtNotifierCreate(&start));
    OK(cnrtCreateNotifier(&end));
    OK(cnrtMalloc(&out, sizeof results));

    cnrtDim3_t tasks = {2, 1, 1};
    OK(cnrtKernelParamsBufferInit(&buffer));
    OK(cnrtKernelParamsBufferAddParam(&buffer, &out, sizeof out));
    EQUAL(cnrtLaunchKernel(number, tasks, &buffer, cnrtFuncTypeBlock, queue), cnrtErrorArgsInvalid);
    OK(cnrtKernelParamsBufferAddParam(buffer, &base, sizeof base));
    base = 0;
    OK(cnrtPlaceNotifier(start, queue));
    OK(cnrtLaunchKernel(number, tasks, &buffer, CNRT_FUNC_TYPE_BLOCK, queue));
    OK(cnrtMemsetAsync(out, 0, sizeof *out, queue));
    OK(cnrtMemcpyAsync(results, out, sizeof results, queue, cnrtMemcpyDevToHost));
    OK(cnrtPlaceNotifier(end, queue));
    OK(cnrtSyncQueue(queue));
    HOLDS(results[0] == 0 && results[255] == 262 && results[511] == 1262);

    float microseconds, milliseconds;
    OK(cnrtNotifierDuration(start, end, &microseconds));
    OK(cnrtNotifierElapsedTime(start, end, &milliseconds));
    HOLDS(microseconds == milliseconds * 1000);

    OK(cnrtKernelParamsBufferDestroy(&buffer));
    EQUAL(cnrtDestroyKernelParamsBuffer(buffer), cnrtErrorInvalidResourceHandle);
    EQUAL(cnrtMemcpy(results, out, 4, (cnrtMemTransDir_t)6), cnrtErrorMemcpyDirectionInvalid);
    EQUAL(cnrtMemcpy(out + 1, results, sizeof results, cnrtMemcpyHostToDev), cnrtErrorArgsInvalid);
    EQUAL(cnrtMalloc(&out, (size_t)1 << 60), cnrtErrorNoMem);
    EQUAL(cnrtGetLastError(), cnrtErrorNoMem);
    OK(cnrtGetLastErr());
    cnrtDestroy();
    EQUAL(cnrtQueueSync(queue), cnrtErrorInvalidResourceHandle);
    printf("%d failures\n", failures);
    CNRT_CHECK(cnrtSetDevice(3));
}
