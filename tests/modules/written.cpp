// A module of PTX that Heddle did not write.
// RUN: g++ -I%home/cuda/include %s -L%home/cuda/lib64 -lcuda -Wl,-rpath,%home/cuda/lib64 -o %t
// RUN: %t %S/Inputs/written.ptx 2>&1 | FileCheck %s
// CHECK-DAG: {{^32$}}
// CHECK-DAG: cuModuleLoadDataEx: <ptx>:5:3: error: the instruction frob is unknown
// CHECK-DAG: all passed
//
// The checker follows addresses that are integers, and names the line that .loc gives.
// RUN: sed 's/\[p\], 1;/[p+1536], 1;/' %S/Inputs/written.ptx >%t.ptx
// RUN: not %heddle check %t %t.ptx 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: error[out-of-bounds]: a write of 4 bytes
// BOUNDS-NEXT: b.py:8:3, in inner
// BOUNDS: 1 finding after 2 launches
#include "Inputs/expect.h"

#include <cuda.h>

static int factorial(int n)
{
    return n ? n * factorial(n - 1) : 1;
}

static void run(CUmodule module)
{
    enum { THREADS = 128 };
    struct {
        int word;
        CUdeviceptr out;
    } record = {30, 0};
    unsigned char bias = 200;
    int got[THREADS][3], count = 0;
    CUfunction mix, overlap;
    CUdeviceptr visits;
    OK(cuModuleGetFunction(&mix, module, "mix"));
    OK(cuModuleGetFunction(&overlap, module, "overlap"));
    OK(cuModuleGetGlobal(&visits, nullptr, module, "visits"));
    OK(cuMemAlloc(&record.out, sizeof got));

    void *arguments[] = {&bias, &record}, *same[] = {&record.out, &record.out};
    EXPECT(cuLaunchKernel(mix, 1, 1, 1, 65, 1, 1, 256, nullptr, arguments, nullptr) != CUDA_SUCCESS);
    OK(cuLaunchKernel(mix, 2, 1, 1, 64, 1, 1, 256, nullptr, arguments, nullptr));
    OK(cuMemcpyDtoH(got, record.out, sizeof got));
    OK(cuMemcpyDtoH(&count, visits, sizeof count));
    EXPECT(count == 100 + THREADS);
    for (int i = 0; i < THREADS; i++) {
        int t = i % 64, n = t % 4 + t % 5;
        EXPECT(got[i][0] == (63 - t) * 1001);
        EXPECT(got[i][1] == (t % 2 ? 2 * n : factorial(n)));
        EXPECT(got[i][2] == 170);
    }
    OK(cuLaunchKernel(overlap, 1, 1, 1, 1, 1, 1, 0, nullptr, same, nullptr));
    OK(cuCtxSynchronize());
    OK(cuMemFree(record.out));
}

int main(int, char **argv)
{
    CUcontext context;
    CUmodule module;
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(cuModuleLoad(&module, argv[1]));
    run(module);
    OK(cuModuleUnload(module));

    const char *bad = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\n  frob;\n}";
    char log[18];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    GIVES(cuModuleLoadDataEx(&module, bad, 2, options, values), CUDA_ERROR_INVALID_PTX);
    EXPECT(std::string(log) == "<ptx>:5:3: error:" && values[1] == (void *)17);
    return finish();
}
