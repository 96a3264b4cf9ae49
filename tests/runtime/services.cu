// The device's printf and heap.
// RUN: %nvcc %s -o %t && env HEDDLE_THREADS=4 %both %t | FileCheck %s --strict-whitespace --match-full-lines
#include "Inputs/check.h"

__global__ void formats()
{
    printf("%*d|%-*d|%.*f|%zu|%hhd|%p|%a|%5.2s|%y|100%", 4, 1, 3, 2, 1, 0.25, size_t(1) << 40, 257, (void *)16, 1.0, "abc");
    printf("\n");
}
__global__ void count() { if (threadIdx.x == 0) printf("%d%c", blockIdx.x, blockIdx.x + 1 < gridDim.x ? ' ' : '\n'); }
__global__ void take(void **slot, size_t bytes) { *slot = malloc(bytes); }
__global__ void give(void **slot) { free(*slot); }

static void *take_now(void **slot, size_t bytes)
{
    take<<<1, 1>>>(slot, bytes);
    OK(cudaDeviceSynchronize());
    return *slot;
}

int main()
{
    formats<<<1, 1>>>();
    count<<<20, 1024>>>();
    puts("host first");
    OK(cudaStreamSynchronize(0));
    // CHECK:host first
    // CHECK-NEXT:   1|2  |0.2|1099511627776|1|0x10|0x1p+0|   ab|%y|100%
    // CHECK-NEXT:0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19

    void **slots;
    OK(cudaMallocManaged(&slots, 16));
    HOLDS(take_now(slots, 5 << 20) && (size_t)*slots % 16 == 0);
    HOLDS(!take_now(slots + 1, 5 << 20) && !take_now(slots + 1, ~size_t(0)));
    give<<<1, 1>>>(slots);
    HOLDS(take_now(slots, 5 << 20));

    count<<<2, 1024>>>();
    OK(cudaDeviceReset());
    // CHECK-NEXT:0 1
    return finish();
}
