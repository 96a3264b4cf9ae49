// Cooperative launches: the grid's barrier, the limit on resident blocks, and what goes wrong.
// RUN: %nvcc %s -o %t
// RUN: %both %t | FileCheck %s
// RUN: env HEDDLE_THREADS=1 %t && env HEDDLE_THREADS=5 %t && %t spin
// RUN: not %t ordinary 2>&1 | FileCheck %s --check-prefix=ORDINARY
// RUN: not %t returns 2>&1 | FileCheck %s --check-prefix=RETURNS
// RUN: not %t faults 2>&1 | FileCheck %s --check-prefix=FAULTS
#include "../device/Inputs/check.h"

#include <cooperative_groups.h>
#include <initializer_list>

namespace cg = cooperative_groups;

template <class... Arguments>
cudaError_t launch(void (*kernel)(Arguments...), dim3 grid, dim3 block, size_t shared, cudaStream_t stream, Arguments... arguments)
{
    void *pointers[] = {&arguments..., nullptr};
    return cudaLaunchCooperativeKernel(kernel, grid, block, pointers, shared, stream);
}

template <class Kernel> int most_blocks(Kernel kernel, int threads, size_t shared)
{
    int each, processors;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    return each * processors;
}

__device__ void meet(cg::thread_group group) { cg::sync(group); }

// Each value moves on by more than a block at every step. Registers, local arrays and shared memory outlast it.
__global__ void rotate(unsigned *__restrict__ from, unsigned *__restrict__ to, int steps)
{
    extern __shared__ unsigned kept[];
    cg::grid_group grid = cg::this_grid();
    unsigned i = grid.thread_rank(), n = grid.size(), t = cg::this_thread_block().thread_rank(), seen[4] = {};
    from[i] = kept[t] = i;
    for (int step = 0; step < steps; step++) {
        grid.sync();
        seen[step % 4] = to[i] = from[(i + 131) % n];
        meet(grid);
        from[n - 1 - i] = to[n - 1 - i];
    }
    EXPECT(seen[(steps - 1) % 4] == (i + 131 * steps) % n && kept[t] == i && grid.is_valid());
    EXPECT(cg::thread_group(grid).size() == n && cg::thread_group(grid).thread_rank() == i);
}

__global__ void split(unsigned *total)
{
    cg::grid_group grid = cg::this_grid();
    atomicAdd(total, 1);
    cg::grid_group::arrival_token token = grid.barrier_arrive();
    unsigned meanwhile = grid.size();
    grid.barrier_wait(std::move(token));
    EXPECT(*total == meanwhile);
}

__global__ void speak()
{
    if (threadIdx.x == 0 && blockIdx.x == gridDim.x - 1)
        printf("before\n");
    cg::this_grid().sync();
    if (threadIdx.x == 0 && blockIdx.x == 0)
        printf("after\n");
}

// All blocks are resident, so a barrier of the program's own works too.
__global__ void spin(unsigned *count)
{
    for (unsigned round = 1; round <= 5; round++) {
        __syncthreads();
        if (threadIdx.x == 0)
            for (atomicAdd(count, 1); *(volatile unsigned *)count < round * gridDim.x;)
                continue;
    }
    EXPECT(threadIdx.x > 0 || *(volatile unsigned *)count == 5 * gridDim.x);
}

__global__ void ask() { EXPECT(!cg::this_grid().is_valid()); }

__global__ void fail(unsigned *address, bool returns)
{
    if (blockIdx.x == gridDim.x - 1 && returns)
        return;
    if (blockIdx.x == gridDim.x - 1)
        *address = 1;
    cg::this_grid().sync();
}

int main(int argc, char **argv)
{
    int most = most_blocks(rotate, 96, 384), can = 0;
    unsigned *words = shared_with_device<unsigned>(4 * most * 96), *others = shared_with_device<unsigned>(4 * most * 96);
    if (argc > 1) {
        // ORDINARY: it needs a cooperative launch: use cudaLaunchCooperativeKernel
        // ORDINARY: unspecified launch failure
        // RETURNS: deadlock: a block has returned, and others wait for it
        // FAULTS: illegal memory access
        if (!strcmp(argv[1], "spin"))
            launch(spin, most_blocks(spin, 64, 0), 64, 0, 0, words);
        else if (!strcmp(argv[1], "ordinary"))
            speak<<<2, 32>>>();
        else
            launch(fail, 6, 32, 0, 0, (unsigned *)nullptr, !strcmp(argv[1], "returns"));
        return finish();
    }
    cudaDeviceGetAttribute(&can, cudaDevAttrCooperativeLaunch, 0);
    EXPECT(can == 1);
    ask<<<2, 2>>>();
    EXPECT(launch(rotate, most + 1, 96, 384, 0, words, others, 1) == cudaErrorCooperativeLaunchTooLarge);
    EXPECT(launch(rotate, most, 96, 40000, 0, words, others, 1) == cudaErrorCooperativeLaunchTooLarge);
    EXPECT(cudaGetLastError() == cudaErrorCooperativeLaunchTooLarge);

    cudaStream_t streams[2];
    for (int i = 0; i < 2; i++) {
        cudaStreamCreate(&streams[i]);
        launch(rotate, most, 96, 384, streams[i], words + i * most * 96, others + i * most * 96, 50);
    }
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    for (int blocks : {1, 1, 5})
        launch(rotate, blocks, 96, 384, streams[0], words, others, 3);
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    cudaGraphLaunch(ready, 0);
    cudaGraphLaunch(ready, 0);
    launch(rotate, dim3(2, 3, 2), dim3(5, 3, 3), 384, 0, words, others, 7);
    launch(split, 7, 40, 0, 0, words + 3 * most * 96);
    // CHECK: before
    // CHECK-NEXT: after
    launch(speak, 9, 32, 0, 0);
    return finish();
}
