// NVRTC's output depends on neither the run, the current folder nor the cache: programs make keys of it.
// RUN: rm -rf %t && mkdir -p %t/'other folder' && cd %t && %nvcc %S/Inputs/compile.cpp -lnvrtc -o compile
// RUN: ./compile <%s >first && FileCheck %s <first
// RUN: ./compile -G </dev/null >empty
// RUN: cd 'other folder' && env HEDDLE_CACHE=%t/a=b ../compile <%s | cmp - ../first
// RUN: env HEDDLE_CACHE=%t/a=b ../compile -G </dev/null | cmp - ../empty
// RUN: ../compile -rdc=true <%s >relocatable && ../compile -rdc=true <%s | cmp - relocatable
// CHECK: .entry {{.*}}where
// CHECK: heddle-image
#include "parts/line.h"

static __device__ int calls;

namespace
{
__global__ void where(const char **files, int *number)
{
    assert(number);
    files[1] = __FILE__;
    *number = [&] { return line(files) + calls++; }();
}
} // namespace
