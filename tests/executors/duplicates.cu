// Threads that differ only in an index that the kernel ignores act as one, as they do in lock step on a GPU.
// RUN: %nvcc %s -o %t && %both %t
#include "../runtime/Inputs/check.h"

__global__ void add_rows(int *sums, int columns)
{
    __shared__ int steps[32];
    steps[threadIdx.x] = threadIdx.x;
    __syncthreads();
    int local[100];
    for (int j = 0; j < columns; j++)
        local[j] = steps[31 - threadIdx.x];
    for (int j = 0; j < columns; j++)
        sums[threadIdx.x] += local[columns - 1 - j];
}

__global__ void count(int *sums)
{
    atomicAdd(&sums[threadIdx.x], 1);
}

__global__ void increment(int *sums)
{
    sums[threadIdx.x]++;
}

int main()
{
    int *sums;
    OK(cudaMallocManaged(&sums, 32 * sizeof *sums));
    OK(cudaMemset(sums, 0, 32 * sizeof *sums));
    add_rows<<<1, dim3(32, 8, 2)>>>(sums, 100);
    count<<<1, dim3(32, 8, 2)>>>(sums);
    for (int rows = 1; rows <= 10; rows++) // the last two get code for any block
        increment<<<1, dim3(32, rows, rows == 10 ? 2 : 1)>>>(sums);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < 32; i++)
        EQUAL(sums[i], 100 * (31 - i) + 16 + 10);
    return finish();
}
