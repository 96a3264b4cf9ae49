// Shuffles, votes, matches and reductions, in whole warps, partial warps and under masks.
// RUN: %nvcc %s -o %t
// RUN: %both %t
#include "Inputs/check.h"

template <class Value> __device__ Value of_lane(int lane) { return (Value)(lane * 0x100000003LL + 1); }

template <class Value> __global__ void shuffles()
{
    int lane = threadIdx.x % 32;
    Value own = of_lane<Value>(lane);
    for (int width = 1; width <= 32; width *= 2)
        for (int step = 0; step < 32; step += 3) {
            int first = lane / width * width, end = first + width;
            EXPECT(__shfl_sync(~0U, own, step + lane, width) == of_lane<Value>(first + (step + lane) % width));
            EXPECT(__shfl_up_sync(~0U, own, step, width) == of_lane<Value>(lane - step >= first ? lane - step : lane));
            EXPECT(__shfl_down_sync(~0U, own, step, width) == of_lane<Value>(lane + step < end ? lane + step : lane));
            EXPECT(__shfl_xor_sync(~0U, own, step, width) == of_lane<Value>((lane ^ step) < end ? lane ^ step : lane));
        }
}

__global__ void under_mask(unsigned mask)
{
    int lane = threadIdx.x, first = __ffs(mask) - 1, last = 31 - __clz(mask), sum = 0, odd = 0;
    if (!(mask >> lane & 1))
        return;
    for (int other = 0; other < 32; other++)
        if (mask >> other & 1)
            sum += other, odd ^= other;

    EXPECT(__ballot_sync(mask, lane % 2) == (mask & 0xaaaaaaaa));
    EXPECT(__any_sync(mask, lane == last));
    EXPECT(__all_sync(mask, lane >= first));
    EXPECT(__uni_sync(mask, lane == last) == (first == last));
    EXPECT(__shfl_sync(mask, lane, last) == last);
    EXPECT(__match_any_sync(mask, (long long)(lane % 4) << 40) == (mask & 0x11111111U << lane % 4));
    int agreed;
    EXPECT(__match_all_sync(mask, 1.5f, &agreed) == mask && agreed);
    EXPECT(__match_all_sync(mask, lane, &agreed) == (first == last ? mask : 0) && agreed == (first == last));
    EXPECT(__reduce_add_sync(mask, -lane) == -sum);
    EXPECT(__reduce_min_sync(mask, -lane) == -last);
    EXPECT(__reduce_max_sync(mask, lane - 40) == last - 40);
    EXPECT(__reduce_min_sync(mask, lane + 0U) == first);
    EXPECT(__reduce_max_sync(mask, ~lane + 0U) == ~first);
    EXPECT(__reduce_or_sync(mask, 1U << lane) == mask);
    EXPECT(__reduce_and_sync(mask, ~(1U << lane)) == ~mask);
    EXPECT(__reduce_xor_sync(mask, lane + 0U) == odd);
}

// The block's last warp has 8 lanes.
__global__ void retired_forms()
{
    unsigned active = __activemask(), ayes = __ballot(threadIdx.x % 2), first = __shfl(threadIdx.x, 0);
    EXPECT(active == (threadIdx.x < 32 ? ~0U : 0xff) && ayes == (active & 0xaaaaaaaa) && first == threadIdx.x / 32 * 32);
}

__global__ void counting_barriers()
{
    EXPECT(__syncthreads_count(threadIdx.x % 3 == 0) == 24);
    EXPECT(__syncthreads_and(threadIdx.x < 70));
    EXPECT(!__syncthreads_and(threadIdx.x != 69));
    EXPECT(__syncthreads_or(threadIdx.x == 69));

    __shared__ int ranks[70];
    ranks[69 - threadIdx.x] = threadIdx.x;
    __barrier_sync(1);
    EXPECT(ranks[threadIdx.x] == 69 - threadIdx.x);
}

int main()
{
    shuffles<int><<<1, 64>>>();
    shuffles<double><<<1, 32>>>();
    for (unsigned mask : {~0U, 0xffffU, 0x80000001U, 0x12345678U, 0x100U})
        under_mask<<<1, 32>>>(mask);
    retired_forms<<<1, 40>>>();
    counting_barriers<<<2, 70>>>();
    return finish();
}
