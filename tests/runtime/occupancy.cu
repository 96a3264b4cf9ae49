// The calculator of cuda_occupancy.h agrees with the runtime, and knows the rules of cards that are not there.
// RUN: %nvcc %s -o %t && %t
// RUN: cc -std=c99 -Wall -Wextra -pedantic -Werror -Wno-unused-function -fsyntax-only -x c %home/cuda/include/cuda_occupancy.h
#include "Inputs/check.h"

#include <cuda_occupancy.h>
#include <initializer_list>

__global__ void kernel(int *out)
{
    __shared__ int tile[1000];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[0];
}

static void agree_with_runtime()
{
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaFuncGetAttributes(&attributes, kernel));
    cudaOccDeviceProp device = properties;
    cudaOccFuncAttributes function = attributes;
    cudaOccDeviceState state;
    for (size_t bytes : {0, 20000, 60000}) {
        for (int threads : {1, 96, 1000, 1025}) {
            cudaOccResult result;
            int blocks = 0;
            OK(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads, bytes));
            OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, bytes));
            EQUAL(result.activeBlocksPerMultiprocessor, blocks);
        }
        int grid[2], block[2];
        OK(cudaOccMaxPotentialOccupancyBlockSize(&grid[0], &block[0], &device, &function, &state, bytes));
        OK(cudaOccupancyMaxPotentialBlockSize(&grid[1], &block[1], kernel, bytes));
        HOLDS(grid[0] == grid[1] && block[0] == block[1]);
    }
}

static void describe_turing()
{
    cudaOccDeviceProp device;
    device.computeMajor = 7, device.computeMinor = 5, device.numSms = 40, device.warpSize = 32;
    device.maxThreadsPerBlock = device.maxThreadsPerMultiprocessor = 1024;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.sharedMemPerBlock = 49152, device.sharedMemPerMultiprocessor = 65536;
    cudaOccFuncAttributes function;
    function.maxThreadsPerBlock = 1024, function.numRegs = 100;
    cudaOccDeviceState state;
    cudaOccResult result;
    OK(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, 96, 0));
    HOLDS(result.activeBlocksPerMultiprocessor == 5 && result.limitingFactors == OCC_LIMIT_REGISTERS);
    state.cacheConfig = CACHE_PREFER_L1;
    OK(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, 96, 10000));
    HOLDS(result.activeBlocksPerMultiprocessor == 3 && result.limitingFactors == OCC_LIMIT_SHARED_MEMORY);

    size_t bytes = 0;
    OK(cudaOccAvailableDynamicSMemPerBlock(&bytes, &device, &function, &state, 3, 96));
    EQUAL(bytes, 10752);
    int grid = 0, block = 0;
    OK(cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(&grid, &block, &device, &function, &state,
                                                         [](int threads) { return 128u * threads; }));
    HOLDS(grid == 40 && block == 384);
    EQUAL(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, 0, 0),
          CUDA_OCC_ERROR_INVALID_INPUT);
}

int main()
{
    agree_with_runtime();
    describe_turing();
    return finish();
}
