// CCCL, and the C++ library that it includes, under NVRTC's -default-device.
// RUN: %nvcc %S/../modules/Inputs/compile.cpp -lnvrtc -o %t && %t -default-device <%s | FileCheck %s
// CHECK: .entry sum
// CHECK: shfl.sync
#include <cub/warp/warp_reduce.cuh>
#include <cuda/std/expected>
#include <thrust/system/cuda/detail/core/triple_chevron_launch.h>

int twice(int value)
{
    return 2 * value;
}

extern "C" __global__ void sum(int *values)
{
    __shared__ cub::WarpReduce<int>::TempStorage storage;
    values[threadIdx.x] = cub::WarpReduce<int>(storage).Sum(twice(values[threadIdx.x]));
}
