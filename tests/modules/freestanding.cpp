// NVRTC brings in none of the host's headers, unless a source needs them.
// RUN: %nvcc %S/Inputs/compile.cpp -lnvrtc -o %t.compile && %nvcc %s -lcuda -o %t
// RUN: %t.compile -default-device <%S/Inputs/freestanding.cu >%t.ptx && %t %t.ptx
// RUN: echo 'namespace std { int move(int), forward; struct initializer_list; }' | \
// RUN:     %t.compile --builtin-move-forward=false --builtin-initializer-list=false >/dev/null

// It is NVRTC and no other compiler, and the headers in NVIDIA's wheel of the runtime do not replace Heddle's.
// RUN: mkdir -p %t.wheel && cd %t.wheel && touch cuda_runtime_api.h vector_functions.hpp cuda_fp16.h
// RUN: printf '#include <cuda_fp16.h>\n#if __CUDACC_RTC__ && !(__NVCC__ || __GNUC__ || __clang__)\n%%s\n#endif' \
// RUN:     '__global__ void k(__half *) {}' | %t.compile -I%t.wheel | FileCheck %s

// A source that needs them gets them, and with -default-device its kernels can call what they define.
// RUN: printf '#include <numeric>\n__global__ void k(int *x) { *x = std::accumulate(x, x + 9, M_PI); }' | \
// RUN:     %t.compile -default-device 2>&1 | FileCheck %s
// CHECK-NOT: {{error|warning}}:
// CHECK: .entry

// What only NVIDIA's compilers take is rewritten here too, though the source goes by another name.
// RUN: echo 'template <int...> struct S {}; __global__ void k(S<1,>, void *p) { *(char *)(p + 1) = 0; }' | \
// RUN:     %t.compile 2>&1 | FileCheck %s

// The log holds the source's own mistake, and nothing of the way that it was not written for.
// RUN: echo 'typedef long long int64_t; int x = typo;' | not %t.compile 2>&1 | FileCheck %s -check-prefix=LOG
// RUN: printf '#include <stdio.h>\nint x = typo;' | not %t.compile 2>&1 | FileCheck %s -check-prefix=LOG
// LOG-NOT: error:
// LOG: error: use of undeclared identifier 'typo'
// LOG-NOT: error:
#include "Inputs/expect.h"

#include <cuda.h>

int main(int, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUfunction names;
    CUdeviceptr memory;
    long long results[5] = {};
    void *arguments[] = {&memory};
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(cuModuleLoad(&module, argv[1]));
    OK(cuModuleGetFunction(&names, module, "names"));
    OK(cuMemAlloc(&memory, sizeof results));
    OK(cuLaunchKernel(names, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cuMemcpyDtoH(results, memory, sizeof results));
    EXPECT(results[0] == 6 && results[1] == 8 && results[2] == 7 && results[3] == 3 && results[4] == 19);
    return finish();
}
