// Waits that look like no spin loop, with as many blocks as the device says that it holds.
// RUN: %nvcc -w -rdc=true %s -o %t && %everywhere %t
// RUN: env HEDDLE_THREADS=1 timeout 120 %t && env HEDDLE_THREADS=12 timeout 120 %t
// RUN: %nvcc -w -rdc=true -G %s -o %t.debug && env HEDDLE_EXECUTOR=fiber timeout 120 %t.debug
#include "../runtime/Inputs/check.h"

enum { THREADS = 40, STEPS = 20 };
#define T threadIdx.x
#define KERNEL(name) __global__ void name(unsigned *cells, unsigned *total)

// Each adds 1 for every block to `total`.
KERNEL(barriers_by_hand)
{
    for (unsigned step = 1; step <= STEPS; step++) {
        __syncthreads();
        if (T == 0) {
            atomicAdd(cells, 1);
            while (atomicAdd(cells, 0) < step * gridDim.x) {}
        }
        __syncthreads();
    }
    if (T == 1)
        atomicAdd(total, 1);
}

// One of a pool of locks, which only the last block ever releases.
KERNEL(pool)
{
    if (T == 3 && blockIdx.x == gridDim.x - 1)
        atomicExch(&cells[5], 1);
    if (T != 0)
        return;
    unsigned slot = blockIdx.x % 8;
    while (atomicCAS(&cells[slot], 1, 0) != 1)
        slot = (slot + 1) % 8;
    atomicAdd(total, 1);
    atomicExch(&cells[(slot + 3) % 8], 1);
}

// What it polls reaches the exit only through memory and a branch.
KERNEL(through_memory)
{
    unsigned seen[4] = {};
    if (T == THREADS - 1)
        atomicAdd(cells, 1);
    while (T == 0 && !seen[cells[1] % 4])
        if (*(volatile unsigned *)cells == gridDim.x)
            seen[cells[2] % 4] = 1;
    if (T == 0)
        atomicAdd(total, 1);
}

KERNEL(plain_load_and_fence)
{
    if (T == 35)
        atomicAdd(cells, 1);
    while (T == 0 && cells[0] != gridDim.x)
        __threadfence();
    if (T == 0)
        atomicAdd(total, 1);
}

KERNEL(past_the_cache)
{
    if (T == 35)
        atomicAdd(cells, 1);
    while (T == 0 && __ldcg(cells) != gridDim.x) {}
    if (T == 0)
        atomicAdd(total, 1);
}

KERNEL(two_entries)
{
    volatile unsigned *arrived = cells;
    if (T == 33)
        atomicAdd(cells, 1);
    if (T > 1)
        return;
    if (T == 1)
        goto second;
first:
    if (*arrived == gridDim.x)
        goto done;
    cells[8] = T;
second:
    if (*arrived + 1 != gridDim.x + 1)
        goto first;
done:
    atomicAdd(total, T);
}

// A bounded wait must not run out while the block that it waits for has yet to start.
KERNEL(bounded)
{
    if (T == 39)
        atomicAdd(cells, 1);
    int tries = 0;
    while (T == 0 && tries < 100000000 && *(volatile unsigned *)cells != gridDim.x)
        tries++;
    if (T == 0 && tries < 100000000)
        atomicAdd(total, 1);
}

__global__ void parent(unsigned *cells, unsigned *total, int blocks)
{
    barriers_by_hand<<<blocks, THREADS>>>(cells, total);
}

// Threads sleep side by side, each for as long as it asks.
__global__ void sleeper(long long *shortest)
{
    long long before, after;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(before));
    for (int i = 0; i < 3; i++)
        __nanosleep(T % 2 ? 400000 : 900000);
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(after));
    atomicMin(&shortest[T % 2], after - before);
}

int main()
{
    unsigned *cells, *total;
    int processors, each;
    OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, pool, THREADS, 0));
    OK(cudaMallocManaged(&cells, 64));
    OK(cudaMallocManaged(&total, sizeof *total));
    int blocks = processors * each;
    void (*kernels[])(unsigned *, unsigned *) = {barriers_by_hand, pool, through_memory, plain_load_and_fence, past_the_cache,
                                                 two_entries, bounded, NULL};
    for (int k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        OK(cudaMemset(cells, 0, 64));
        OK(cudaMemset(total, 0, sizeof *total));
        if (kernels[k])
            kernels[k]<<<blocks, THREADS>>>(cells, total);
        else
            parent<<<1, 1>>>(cells, total, blocks);
        OK(cudaDeviceSynchronize());
        EQUAL(10000 * k + *total, 10000 * k + blocks);
    }

    long long *shortest = (long long *)cells;
    shortest[0] = shortest[1] = 1ll << 62;
    sleeper<<<blocks, THREADS>>>(shortest);
    OK(cudaDeviceSynchronize());
    HOLDS(shortest[0] >= 2700000 && shortest[1] >= 1200000);
    return finish();
}
