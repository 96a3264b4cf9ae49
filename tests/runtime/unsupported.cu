// What is not supported says so: at build time by name, or when called, once.
// RUN: not %nvcc -DGRAPHS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=BUILD
// RUN: %nvcc %s -o %t && %t 2>&1 | FileCheck %s
// BUILD: 'cudaStreamBeginCapture' is unavailable: Heddle does not support graphs
// CHECK: heddle: cudaIpcGetMemHandle is not supported
// CHECK-NOT: {{.}}

// The library needs nothing but libc, and exports only the vendors' names.
// RUN: llvm-readelf --needed-libs %home/libheddle.so.1 | grep '\.so' | not grep -v -e libc.so -e ld-linux
// RUN: llvm-nm -D --defined-only -j %home/libheddle.so.1 | not grep -Ev '^(__cuda|__cnrt|cuda|musa|cnrt)'
#include "Inputs/check.h"

int main()
{
#ifdef GRAPHS
    cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);
#endif
    cudaIpcMemHandle_t handle;
    for (int i = 0; i < 2; i++)
        FAILS(cudaIpcGetMemHandle(&handle, &handle), NotSupported);
    FAILS(cudaGetLastError(), NotSupported);
    return finish();
}
