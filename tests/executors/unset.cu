// A variable that only one lane sets may go through a shuffle, and through functions on its way there.
// RUN: %nvcc %s -o %t && %both %t
// RUN: %nvcc -ptx %s -o - | FileCheck %s
#include "../device/Inputs/check.h"

#include <cooperative_groups.h>

__device__ int take_ticket(int *counter)
{
    int ticket;
    if (threadIdx.x == 0)
        ticket = atomicAdd(counter, 1);
    return ticket;
}

// CHECK-LABEL: .entry share
// CHECK: bra
// CHECK: atom
extern "C" __global__ void share(int *counter, int *out)
{
    int ticket;
    if (threadIdx.x == 0)
        ticket = atomicAdd(counter, 1);
    out[threadIdx.x] = __shfl_sync(~0U, ticket, 0);
}

__global__ void share_in_group(int *counter, int *out)
{
    out[threadIdx.x] = cooperative_groups::coalesced_threads().shfl(take_ticket(counter), 0);
}

int main()
{
    int *words = shared_with_device<int>(65);
    words[64] = 5;
    share<<<1, 32>>>(words + 64, words);
    share_in_group<<<1, 32>>>(words + 64, words + 32);
    wait_for_device();
    for (int i = 0; i < 65; i++)
        EXPECT(words[i] == 5 + i / 32);
    return finish();
}
