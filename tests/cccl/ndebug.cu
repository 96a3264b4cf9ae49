// A source may define NDEBUG itself, or take it back, before or after it includes libcu++.
// RUN: %nvcc %s -o %t && %t
#define NDEBUG
#include <cuda/std/cstddef>
#undef NDEBUG
#include <cassert>

__host__ __device__ void expect(int number)
{
    assert(number == 1);
}

__global__ void kernel(int number)
{
    expect(number);
}

int main(int argc, char **)
{
    expect(argc);
    kernel<<<1, 1>>>(2);
    return cudaDeviceSynchronize() != cudaErrorAssert;
}
