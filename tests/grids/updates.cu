// The collectives that end in one update of an atomic.
// RUN: %nvcc %s -o %t && %both %t
#include "../device/Inputs/check.h"

#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>

namespace cg = cooperative_groups;

__global__ void update(int *words, int *places)
{
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    cuda::atomic_ref<int, cuda::thread_scope_device> sum(words[0]), most(words[1]), next(words[2]), last(words[3]), end(words[4]);
    cg::reduce_update_async(tile, sum, (int)threadIdx.x, cg::plus<int>());
    cg::reduce_update_async(tile, most, (int)threadIdx.x, cg::greater<int>());
    cg::reduce_store_async(tile, last, 2, cg::plus<int>());
    cg::reduce_store_async(tile, words + 5 + tile.meta_group_rank(), (int)threadIdx.x, cg::less<int>());
    places[cg::exclusive_scan_update(tile, next, 1)]++;
    places[63 + cg::inclusive_scan_update(tile, end, 1)]++;
}

int main()
{
    int *words = shared_with_device<int>(9), *places = shared_with_device<int>(128);
    update<<<1, 64>>>(words, places);
    wait_for_device();
    EXPECT(words[0] == 2016 && words[1] == 63 && words[2] == 64 && words[3] == 32 && words[8] == 48);
    for (int i = 0; i < 128; i++)
        EXPECT(places[i] == 1);
    return finish();
}
