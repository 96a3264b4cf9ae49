// A launch that gives too little dynamic shared memory fails, as on a card, and one that gives enough does not.
// RUN: %nvcc %s -o %t
// RUN: %t 1024 1 | grep cudaSuccess && %t 1024 999 | grep cudaSuccess && %t 1000 3 | grep cudaSuccess
// RUN: %t 0 1 2>&1 | FileCheck %s -DBYTES=0
// RUN: %t 896 3 2>&1 | FileCheck %s -DBYTES=896
// RUN: %t 256 999 2>&1 | FileCheck %s -DBYTES=256
// RUN: env HEDDLE_EXECUTOR=fiber %t 256 3 2>&1 | FileCheck %s -DBYTES=256
// CHECK: heddle: reverse(int*) writes past the end of its shared memory, which is 0 static bytes and [[BYTES]] dynamic
// CHECK-NEXT: cudaErrorIllegalAddress
#include <stdio.h>
#include <stdlib.h>

__global__ void reverse(int *data)
{
    extern __shared__ int staged[];
    data += blockIdx.x * blockDim.x;
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

int main(int, char **argv)
{
    int *data, blocks = atoi(argv[2]);
    cudaMalloc(&data, blocks * 256 * sizeof *data);
    reverse<<<blocks, 256, atoi(argv[1])>>>(data);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
