// Cooperative groups: ranks, barriers and collectives of blocks, tiles and coalesced groups.
// RUN: %nvcc %s -o %t
// RUN: %both %t
// The warps of a tile that is larger than one warp and smaller than its block wait on one another.
// RUN: %t large
#include "Inputs/check.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

// Composition of affine maps is associative, but depends on the order.
struct Affine {
    unsigned scale, shift;
};

__device__ Affine compose(Affine first, Affine second) { return {first.scale * second.scale, first.shift * second.scale + second.shift}; }

__device__ void rotate(cg::thread_group group, unsigned *slots)
{
    slots[group.thread_rank()] = group.thread_rank();
    group.sync();
    unsigned next = slots[(group.thread_rank() + 1) % group.size()];
    cg::sync(group);
    EXPECT(next == (group.thread_rank() + 1) % group.size());
}

template <class Group> __device__ void collectives(const Group &group)
{
    int rank = group.thread_rank(), size = group.size();
    EXPECT(cg::reduce(group, rank, cg::plus<int>()) == size * (size - 1) / 2);
    EXPECT(cg::reduce(group, 1.5 * rank, cg::greater<double>()) == 1.5 * (size - 1));
    EXPECT(cg::reduce(group, 7.0f - rank, cg::less<float>()) == 8 - size);
    EXPECT(cg::reduce(group, 1 << rank % 4, cg::bit_or<int>()) == (1 << min(size, 4)) - 1);
    EXPECT(cg::inclusive_scan(group, rank) == rank * (rank + 1) / 2);
    EXPECT(cg::exclusive_scan(group, 2) == 2 * rank);
    EXPECT(group.shfl(rank * 3LL, size - 1) == 3 * (size - 1));
    EXPECT(group.any(rank == size - 1));
    EXPECT(group.all(rank > 0) == 0);
    EXPECT(cg::invoke_one_broadcast(group, [](int factor) { return factor * 6; }, 7) == 42);

    Affine scanned = cg::inclusive_scan(group, Affine{3, (unsigned)rank}, [](Affine a, Affine b) { return compose(a, b); });
    unsigned expected = 0;
    for (int earlier = 0; earlier <= rank; earlier++)
        expected = expected * 3 + earlier;
    EXPECT(scanned.shift == expected);
}

template <class Group> __device__ void within_warp(const Group &group)
{
    int rank = group.thread_rank(), size = group.size(), agreed;
    unsigned everyone = ~0U >> (32 - size);
    collectives(group);
    EXPECT(group.shfl_up(rank, 2) == (rank >= 2 ? rank - 2 : rank));
    EXPECT(group.shfl_down(rank, 2) == (rank + 2 < size ? rank + 2 : rank));
    EXPECT(group.ballot(rank % 2) == (everyone & 0xaaaaaaaa));
    EXPECT(group.match_any(rank % 2) == (everyone & 0x55555555U << rank % 2));
    EXPECT(group.match_all(size, agreed) == everyone && agreed);
}

template <unsigned Size> __global__ void tiles()
{
    __shared__ unsigned slots[256];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<Size> tile = cg::tiled_partition<Size>(block);
    unsigned rank = block.thread_rank();
    EXPECT(tile.thread_rank() == rank % Size && tile.meta_group_rank() == rank / Size && tile.meta_group_size() == block.size() / Size);
    rotate(tile, slots + rank / Size * Size);
    if constexpr (Size <= 32)
        within_warp(tile);
    else
        collectives(tile);
    auto half = cg::tiled_partition<Size / 2>(tile);
    EXPECT(half.meta_group_size() == 2 && half.meta_group_rank() == rank % Size / (Size / 2));
}

__global__ void coalesced()
{
    __shared__ unsigned slots[2][32];
    unsigned lane = threadIdx.x % 32;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group labelled = cg::labeled_partition(warp, lane % 5), halves = cg::binary_partition(warp, lane > 9);
    EXPECT(labelled.thread_rank() == lane / 5 && labelled.meta_group_rank() == lane % 5 && labelled.meta_group_size() == 5);
    EXPECT(halves.size() == (lane > 9 ? 22 : 10) && halves.meta_group_rank() == (lane > 9));
    within_warp(labelled);

    cg::thread_group eight = cg::tiled_partition(cg::this_thread_block(), opaque(8));
    EXPECT(eight.size() == 8 && eight.thread_rank() == lane % 8);
    rotate(eight, slots[threadIdx.x / 32] + lane / 8 * 8);
    if (lane % 3 == 1) {
        cg::coalesced_group active = cg::coalesced_threads(), four = cg::tiled_partition(active, 4);
        EXPECT(active.size() == 11 && active.thread_rank() == lane / 3 && four.size() == (lane / 3 < 8 ? 4 : 3));
        EXPECT(four.shfl(lane, 0) == lane / 12 * 12 + 1);
    }
}

__global__ void block_and_grid(const int *numbers)
{
    __shared__ unsigned slots[60];
    alignas(16) __shared__ int copy[100];
    cg::thread_block block = cg::this_thread_block();
    cg::grid_group grid = cg::this_grid();
    EXPECT(block.size() == 60 && block.thread_rank() == threadIdx.x + 5 * threadIdx.y + 20 * threadIdx.z);
    EXPECT(grid.size() == 360 && grid.thread_rank() == (blockIdx.x + 2 * blockIdx.y) * 60 + block.thread_rank());
    EXPECT(block.group_index().y == blockIdx.y && block.dim_threads().z == 3 && cg::this_thread().size() == 1);
    rotate(block, slots);

    cg::memcpy_async(block, copy, numbers, sizeof copy);
    cg::wait(block);
    EXPECT(copy[99 - block.thread_rank()] == 99 - block.thread_rank());
    block.barrier_wait(block.barrier_arrive());
    cg::memcpy_async(block, copy, 70, numbers + 1, 99);
    cg::wait_prior<0>(block);
    EXPECT(copy[69] == 70 && copy[70] == 70);
    block.sync();
    if (block.thread_rank() == 0) {
        __pipeline_memcpy_async(copy, numbers + 8, 16, 4);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        EXPECT(copy[2] == 10 && copy[3] == 0 && copy[4] == 5);
    }
}

int main(int argc, char **)
{
    if (argc > 1) {
        tiles<128><<<2, dim3(32, 8)>>>();
        return finish();
    }
    int *numbers = shared_with_device<int>(100);
    for (int i = 0; i < 100; i++)
        numbers[i] = i;
    block_and_grid<<<dim3(2, 3), dim3(5, 4, 3)>>>(numbers);
    tiles<4><<<2, dim3(12, 4)>>>();
    tiles<32><<<2, dim3(12, 8)>>>();
    tiles<64><<<2, 64>>>();
    coalesced<<<2, 64>>>();
    return finish();
}
