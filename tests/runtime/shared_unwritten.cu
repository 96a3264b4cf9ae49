// The test for overruns leaves nothing behind in shared memory, for a later kernel that reads more than it wrote.
// RUN: %nvcc %s -o %t && %t | grep 'sum 20$' && env HEDDLE_EXECUTOR=fiber %t | grep 'sum 20$'
#include <stdio.h>

__global__ void small(float *out)
{
    __shared__ float zeros[32];
    zeros[threadIdx.x] = *out;
    __syncthreads();
    out[1 + threadIdx.x] = zeros[31 - threadIdx.x];
}

__global__ void large(float *sum, unsigned count)
{
    __shared__ float terms[256];
    if (threadIdx.x < count)
        terms[threadIdx.x] = 1;
    __syncthreads();
    for (int i = 0; threadIdx.x == 0 && i < 256; i++)
        *sum += terms[i];
}

int main()
{
    float *out;
    cudaMallocManaged(&out, 33 * sizeof *out);
    *out = 0;
    small<<<1, 32>>>(out);
    large<<<1, 256>>>(out, 20);
    cudaDeviceSynchronize();
    printf("sum %g\n", *out);
}
