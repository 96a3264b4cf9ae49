// A library that NVIDIA's compiler built loads, costs Heddle's own kernels nothing, and is refused its kernels by name.
// RUN: gcc -shared -fPIC %S/Inputs/precompiled.c %home/stand-ins/libcudart.so.13 -Wl,-z,now,-rpath,%home/stand-ins -o %t.so
// RUN: %nvcc %s -o %t && %t %t.so 2>&1 | FileCheck %s
// CHECK: the kernel '{{_Z4fillPf|fill\(float\*\)}}' was built by NVIDIA's compiler, {{.*}} build it from source with Heddle's nvcc
// CHECK-NEXT: the variable 'scale' was built by NVIDIA's compiler
// CHECK-NEXT: cudaGraphicsGLRegisterBuffer is not supported
// CHECK-NEXT: all passed
#include "Inputs/expect.h"

#include <dlfcn.h>

__global__ void add(int *cell) { ++*cell; }

int main(int, char **arguments)
{
    int *cell;
    OK(cudaMallocManaged(&cell, sizeof *cell));
    *cell = 0;
    void *library = dlopen(arguments[1], RTLD_NOW);
    if (!library)
        return puts(dlerror());
    ((void (*)(const void *))dlsym(library, "claim"))((const void *)add);
    EXPECT(((int (*)())dlsym(library, "count_wrong_answers"))() == 0);
    GIVES(cudaGetLastError(), cudaErrorNotSupported);
    add<<<1, 1>>>(cell);
    dlclose(library);
    add<<<1, 1>>>(cell);
    OK(cudaDeviceSynchronize());
    EXPECT(*cell == 2);
    return finish();
}
