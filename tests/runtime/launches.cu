// The limits of a launch, the queries about kernels, and that every block runs exactly once.
// RUN: %nvcc %s -o %t && %t && env HEDDLE_THREADS=7 %t
#include "Inputs/check.h"
#include <algorithm>

struct alignas(32) Wide { char letter; double numbers[500]; };

__global__ void visit(int *visits)
{
    if (threadIdx.x == 0)
        visits[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x]++;
}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void share(int *out, int last)
{
    __shared__ int fixed[256];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = dynamic[last - threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = fixed[31 - threadIdx.x] + dynamic[last - 3];
}
__global__ void mixed(char c, double *out, short s, Wide wide) { *out = c + s + wide.letter + wide.numbers[499]; }
__global__ void chain(int *a, int *b) { *a = 1, *b = 2, *a += 10; }

static int *numbers;

static void coverage()
{
    for (dim3 grid : {dim3(1), dim3(2), dim3(13), dim3(100003), dim3(1, 777), dim3(37, 11, 5), dim3(3, 1, 999)}) {
        int count = grid.x * grid.y * grid.z;
        OK(cudaMemset(numbers, 0, (count + 1) * sizeof(int)));
        visit<<<grid, 32>>>(numbers);
        OK(cudaDeviceSynchronize());
        EQUAL(std::count(numbers, numbers + count, 1), count);
        EQUAL(numbers[count], 0);
    }
}

static void shapes()
{
    const dim3 bad[][2] = {{{1, 0, 1}, 1}, {1, {1, 1, 0}}, {{1, 65536}, 1}, {1u << 31, 1},
                           {1, {1, 1, 65}}, {1, {32, 33}}, {1, {65536, 65536}}};
    for (auto &shape : bad) {
        visit<<<shape[0], shape[1]>>>(numbers);
        FAILS(cudaGetLastError(), InvalidValue);
    }
    bounded<<<1, 129>>>();
    FAILS(cudaGetLastError(), InvalidValue);
    OK(cudaLaunchKernel(bounded, 1, 128, nullptr));
    FAILS(cudaLaunchKernel((const void *)shapes, 1, 1, nullptr, 0, 0), InvalidResourceHandle);
    FAILS(cudaLaunchKernel((const void *)nullptr, 1, 1, nullptr, 0, 0), InvalidDeviceFunction);
    cudaGetLastError();
}

static void shared_memory()
{
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, share));
    EQUAL(attributes.sharedSizeBytes, 1024);
    EQUAL(attributes.maxDynamicSharedSizeBytes, 47 << 10);
    share<<<1, 32, 48 << 10>>>(numbers, 31);
    FAILS(cudaGetLastError(), InvalidValue);
    FAILS(cudaFuncSetAttribute(share, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10), InvalidValue);
    OK(cudaFuncSetAttribute(share, cudaFuncAttributeMaxDynamicSharedMemorySize, 226 << 10));
    share<<<1, 32, 226 << 10>>>(numbers, (226 << 8) - 1);
    OK(cudaDeviceSynchronize());
    EQUAL(numbers[1], 33);

    int blocks, grid, block;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, visit, 200, 0));
    EQUAL(blocks, 9);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, share, 32, 56 << 10));
    EQUAL(blocks, 3);
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
    EQUAL(block, 128);
    cudaGetLastError();
}

static int launch_another()
{
    visit<<<5, 32>>>(numbers);
    return 4;
}

static void arguments()
{
    Wide wide = {100};
    wide.numbers[499] = 0.5;
    numbers[4] = numbers[5] = 0;
    mixed<<<1, 1>>>(1, (double *)numbers + 8, launch_another(), wide);
    OK(cudaDeviceSynchronize());
    HOLDS(((double *)numbers)[8] == 105.5 && numbers[4] == 1 && numbers[5] == 0);

    // Code for separate buffers must not serve a launch whose buffers are the same.
    int *second;
    OK(cudaMalloc(&second, 4));
    chain<<<1, 1>>>(numbers, second);
    chain<<<1, 1>>>(numbers + 1, numbers + 1);
    OK(cudaDeviceSynchronize());
    HOLDS(numbers[0] == 11 && numbers[1] == 12);
}

int main()
{
    OK(cudaMallocManaged(&numbers, 1 << 20));
    coverage(), shapes(), shared_memory(), arguments();
    OK(cudaGetLastError());
    return finish();
}
