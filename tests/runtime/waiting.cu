// Kernels that wait: for a later block, another stream, the host, or lanes of their own warp.
// RUN: %nvcc %s -o %t
// RUN: timeout 60 %t && env HEDDLE_THREADS=1 timeout 60 %t && env HEDDLE_EXECUTOR=fiber timeout 60 %t
#include "Inputs/check.h"

__global__ void meet(int *arrived, int *seen)
{
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (*(volatile int *)arrived < gridDim.x) {}
        seen[blockIdx.x] = *(volatile int *)arrived;
    }
}
__global__ void relay(volatile int *from, volatile int *to) { while (!*from) {} *to = *from + 1; }
__global__ void lock_in_turn(int *lock, volatile int *count)
{
    while (atomicCAS(lock, 0, 1)) {}
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}
__global__ void exchange_across_arms(int *out)
{
    int t = threadIdx.x;
    if (t >= 24)
        return;
    if (t % 2)
        out[t] = __shfl_xor_sync(~0u, t * 10, 1);
    else
        out[t] = -__shfl_xor_sync(~0u, t, 1);
}
__global__ void mask_names_lanes_at_barrier(int *out)
{
    if (threadIdx.x < 16)
        out[threadIdx.x] = __ballot_sync(~0u, 1);
    __syncthreads();
}

int main()
{
    int *cells;
    cudaStream_t first, second;
    OK(cudaMallocHost(&cells, 256));
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));

    OK(cudaMemset(cells, 0, 256));
    meet<<<9, 32>>>(cells, cells + 1);
    OK(cudaDeviceSynchronize());
    HOLDS(cells[1] == 9 && cells[9] == 9);

    // The host never waits here, so workers alone must run both kernels.
    OK(cudaMemset(cells, 0, 256));
    volatile int *shared = cells;
    relay<<<1, 1, 0, first>>>(cells + 1, cells + 2);
    relay<<<1, 1, 0, second>>>(cells, cells + 1);
    shared[0] = 1;
    while (!shared[2]) {}
    EQUAL(shared[2], 3);

    OK(cudaMemset(cells, 0, 256));
    lock_in_turn<<<3, 70>>>(cells, cells + 1);
    OK(cudaDeviceSynchronize());
    EQUAL(cells[1], 210);

    exchange_across_arms<<<1, 32>>>(cells);
    OK(cudaDeviceSynchronize());
    HOLDS(cells[22] == -230 && cells[23] == 22);

    mask_names_lanes_at_barrier<<<1, 32>>>(cells);
    OK(cudaDeviceSynchronize());
    EQUAL(cells[15], 0xffff);
    return finish();
}
