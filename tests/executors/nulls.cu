// A store through a pointer that the compiler knows to be null, or never set, ends the launch as nvcc's does.
// RUN: %nvcc -w %s -o %t && %both %t
// RUN: %nvcc -w -ptx %s -o - | FileCheck %s
#include <cstdio>

__device__ void set(int *place)
{
    *place = 1;
}

// CHECK-LABEL: .entry sometimes(
// CHECK: trap;
extern "C" __global__ void sometimes(unsigned thread)
{
    int *none = nullptr;
    if (threadIdx.x == thread)
        *none = 1;
}

// CHECK-LABEL: .entry unset(
// CHECK: trap;
extern "C" __global__ void unset()
{
    int *row;
    row[threadIdx.x] = 1;
}

__global__ void passed()
{
    set(nullptr);
}

static bool ends_with(cudaError_t expected)
{
    cudaError_t status = cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorName(status));
    return cudaDeviceReset() == cudaSuccess && status == expected;
}

int main()
{
    bool right = (sometimes<<<1, 32>>>(32), ends_with(cudaSuccess));
    right &= (sometimes<<<1, 32>>>(7), ends_with(cudaErrorLaunchFailure));
    right &= (unset<<<1, 32>>>(), ends_with(cudaErrorLaunchFailure));
    right &= (passed<<<1, 32>>>(), ends_with(cudaErrorLaunchFailure));
    return !right;
}
