// A kernel may wait for its children on the CPU: with the retired cudaDeviceSynchronize, or by spinning.
// RUN: %nvcc -rdc=true %s -o %t
// RUN: %both %t
// RUN: %t spin
#include "../device/Inputs/check.h"

// Halves the problem at each level, and uses what its child left.
__global__ void add_up(int *values, int count, int *levels)
{
    __shared__ int kept;
    kept = count;
    if (count > 1)
        values[threadIdx.x] += values[threadIdx.x + count / 2];
    __syncthreads();
    if (threadIdx.x == 0 && count > 2) {
        add_up<<<1, count / 4>>>(values, count / 2, levels);
        EXPECT(cudaDeviceSynchronize() == cudaSuccess);
    }
    __syncthreads();
    EXPECT(values[0] == 120 && kept == count);
    if (threadIdx.x == 0)
        ++*levels;
}

__global__ void descend(int depth, int *deepest)
{
    if (depth == 30)
        return;
    descend<<<1, 1>>>(depth + 1, deepest);
    if (cudaDeviceSynchronize() == cudaErrorSyncDepthExceeded && !*deepest)
        *deepest = depth;
}

__global__ void set_flag(volatile int *flag) { *flag = 1; }

__global__ void spin(volatile int *flag)
{
    set_flag<<<1, 1>>>(flag);
    while (!*flag)
        continue;
}

int main(int argc, char **)
{
    int *values = shared_with_device<int>(19), *levels = values + 16, *deepest = values + 17;
    for (int i = 0; i < 16; i++)
        values[i] = i;
    add_up<<<1, 8>>>(values, 16, levels);
    descend<<<1, 1>>>(1, deepest);
    if (argc > 1)
        spin<<<1, 1>>>(values + 18);
    wait_for_device();
    EXPECT(*levels == 4 && *deepest == 25);
    cudaFree(values);
    return finish();
}
