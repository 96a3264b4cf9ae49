// What is not supported says so: at build time by name, or when called, once.
// RUN: not %nvcc -DGRAPHICS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=BUILD
// RUN: %nvcc %s -o %t && %t 2>&1 | FileCheck %s
// BUILD: 'cudaGraphicsGLRegisterBuffer' is unavailable: Heddle does not support graphics interoperation
// CHECK: heddle: cudaGraphicsUnmapResources is not supported
// CHECK-NOT: {{.}}

// The library needs nothing but libc, and exports only the vendors' names and its own.
// RUN: llvm-readelf --needed-libs %home/libheddle.so.1 | grep '\.so' | not grep -v -e libc.so -e ld-linux
// RUN: llvm-nm -D --defined-only -j %home/libheddle.so.1 | not grep -Ev '^(__cuda|__cnrt|cuda|musa|cnrt|heddle_)'
#include "Inputs/check.h"

int main()
{
#ifdef GRAPHICS
    cudaGraphicsGLRegisterBuffer(0, 0, 0);
#endif
    cudaGraphicsResource_t resource = nullptr;
    for (int i = 0; i < 2; i++)
        FAILS(cudaGraphicsUnmapResources(1, &resource), NotSupported);
    FAILS(cudaGetLastError(), NotSupported);
    return finish();
}
