// Threads that wait by polling memory, as vectors: for other blocks, other warps, and other lanes of their own warp.
// RUN: %nvcc -arch=sm_80 %s -o %t && %both %t | FileCheck %s
// RUN: env HEDDLE_LOG=compile %t 2>&1 | FileCheck %s --implicit-check-not="different ways"
// CHECK: blocks: 0 wrong
// CHECK: lanes: 0 wrong
// CHECK: lock: 0 wrong
// CHECK: tiles: 0 wrong
#include <cooperative_groups/reduce.h>
#include <cstdio>
namespace cg = cooperative_groups;

enum { BLOCKS = 40, THREADS = 128 };
#define T threadIdx.x
#define KERNEL(name) __global__ void name(volatile int *flags, int *out)

// Each thread waits for its like in the block before.
KERNEL(blocks)
{
    __shared__ int sums[THREADS];
    int i = blockIdx.x * THREADS + T, before = 1;
    while (blockIdx.x > 0 && (before = flags[i - THREADS]) == 0)
        __nanosleep(20);
    flags[i] = sums[T] = before + T;
    __syncthreads();
    out[i] = sums[THREADS - 1 - T];
}

// A value passes down the block from thread to thread. The shuffle must wait for the warp's last lane, and the barrier
// for the last warp.
KERNEL(lanes)
{
    __shared__ int totals[THREADS / 32];
    int i = blockIdx.x * THREADS + T, value = 1;
    while (T + 1 < THREADS && (value = flags[i + 1]) == 0)
        continue;
    flags[i] = value + 1;
    totals[T / 32] = __reduce_add_sync(~0u, __shfl_xor_sync(~0u, value, 7));
    __syncthreads();
    out[i] = totals[0];
}

KERNEL(lock)
{
    __shared__ int held, count;
    held = count = 0;
    __syncthreads();
    while (atomicCAS(&held, 0, 1) != 0)
        continue;
    *(volatile int *)&count += T;
    __threadfence_block();
    atomicExch(&held, 0);
    __syncthreads();
    out[blockIdx.x * THREADS + T] = count;
}

KERNEL(tiles)
{
    out[blockIdx.x * THREADS + T] = cg::reduce(cg::tiled_partition<64>(cg::this_thread_block()), (int)T, cg::plus<int>());
}

static void run(const char *name, void (*kernel)(volatile int *, int *), int (*expected)(int block, int thread))
{
    int *flags, *out, wrong = 0;
    cudaMallocManaged(&flags, BLOCKS * THREADS * sizeof *flags), cudaMallocManaged(&out, BLOCKS * THREADS * sizeof *out);
    cudaMemset(flags, 0, BLOCKS * THREADS * sizeof *flags);
    kernel<<<BLOCKS, THREADS>>>(flags, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < BLOCKS * THREADS; i++)
        wrong += out[i] != expected(i / THREADS, i % THREADS);
    printf("%s: %d wrong\n", name, wrong);
}

int main()
{
    run("blocks", blocks, [](int block, int thread) { return 1 + (block + 1) * (THREADS - 1 - thread); });
    run("lanes", lanes, [](int, int) { return 32 * THREADS - 31 * 32 / 2; });
    run("lock", lock, [](int, int) { return THREADS * (THREADS - 1) / 2; });
    run("tiles", tiles, [](int, int thread) { return 63 * 64 / 2 + thread / 64 * 64 * 64; });
}
