// A bitonic sort, unrolled, has more masks with constant lanes than there are registers for.
// RUN: %nvcc %s -o %t && env HEDDLE_EXECUTOR=vector %t
#include "../device/Inputs/check.h"

#include <algorithm>

__global__ void sort(unsigned *keys)
{
    __shared__ unsigned kept[64];
    unsigned t = threadIdx.x;
    kept[t] = keys[t];
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run *= 2)
        for (unsigned distance = run / 2; distance > 0; distance /= 2) {
            unsigned partner = t ^ distance, own = kept[t], other = kept[partner];
            __syncthreads();
            bool swaps = false;
            if ((t & run) == run * (partner < t) && own > other)
                swaps = true;
            if ((t & run) == run * (partner > t) && own < other)
                swaps = true;
            if (swaps)
                kept[partner] = own;
            __syncthreads();
        }
    keys[t] = kept[t];
}

int main()
{
    unsigned *keys = shared_with_device<unsigned>(64), sorted[64];
    for (int round = 0; round < 20; round++) {
        std::generate(keys, keys + 64, random_bits);
        std::partial_sort_copy(keys, keys + 64, sorted, sorted + 64);
        sort<<<1, 64>>>(keys);
        wait_for_device();
        EXPECT(std::equal(keys, keys + 64, sorted));
    }
    return finish();
}
