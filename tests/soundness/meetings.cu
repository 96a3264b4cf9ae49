// Lanes meet at warp operations by their masks: in two arms, at two ifs, in different turns, and in different loops.
// RUN: %nvcc -w %s -o %t && %everywhere %t
// RUN: env HEDDLE_LOG=compile %t 2>&1 | FileCheck %s
// RUN: %both not %t deadlock 2>&1 | grep 'lanes wait for each other in warp operations whose masks differ'
#include "../runtime/Inputs/check.h"

enum { THREADS = 80 };
#define T threadIdx.x
#define KERNEL(name) __global__ void name(int *out, int one)

// In each, a thread gets its neighbour's number.
// CHECK: arms(
// CHECK-NEXT: lanes may come to a warp operation by different ways
KERNEL(arms)
{
    if (T & one)
        out[T] = __shfl_xor_sync(~0u, T, 1);
    else
        atomicExch(&out[T], __shfl_sync(~0u, T, T % 32 + 1));
}
KERNEL(ifs)
{
    if (T & one)
        out[T] = __shfl_xor_sync(~0u, T, 1);
    __threadfence_block();
    if (!(T & one * one))
        atomicExch(&out[T], __shfl_xor_sync(~0u, T, 1));
}
KERNEL(turns)
{
    for (int i = 0; i <= one; i++)
        if (T % 2 == i)
            out[T] = __shfl_xor_sync(3u << (T & 30), T, 1);
}
KERNEL(loops)
{
    int sum = 0, early = T % 3 * one;
    for (int i = 0; i < early; i++)
        sum += __shfl_xor_sync(~0u, T, 1);
    for (int i = early; i < 4; i++)
        sum += __shfl_xor_sync(~0u, T, one);
    out[T] = sum / 4;
}
KERNEL(between_barriers)
{
    __shared__ int box[THREADS];
    for (int round = 0; round <= one; round++) {
        if ((T + round) & one) {
            box[T] = T;
            __syncwarp();
            out[T] = box[T ^ 1];
        } else {
            atomicExch(&box[T], T);
            __syncwarp();
            atomicExch(&out[T], box[T ^ 1]);
        }
        __syncthreads();
        box[T] = -1;
        __syncthreads();
    }
}

// These are proved to have their lanes together.
// CHECK: voted(
// CHECK-NOT: different ways
KERNEL(voted)
{
    int got = T ^ 1;
    unsigned mask = __ballot_sync(~0u, T / 2 % 3 == one);
    if (T / 2 % 3 == one)
        got = __shfl_xor_sync(mask, T, 1);
    out[T] = __shfl_xor_sync(~0u, __shfl_xor_sync(~0u, got, 1), one);
}
KERNEL(tiles)
{
    int got = T;
    for (int i = 0; i <= T / 8 % 2 * 2 * one; i++)
        got = __shfl_xor_sync(0xffu << (T & 24), got, 1);
    __syncwarp();
    out[T] = got;
}
KERNEL(exits)
{
    if (T / 2 % 5 == one) {
        out[T] = T ^ 1;
        return;
    }
    out[T] = __shfl_xor_sync(~0u, T, 1);
}

KERNEL(deadlock)
{
    if (T & one)
        out[T] = __shfl_sync(3, T, 0);
    else
        atomicExch(&out[T], __shfl_sync(7 * one, T, 1));
}

int main(int argc, char **)
{
    int *out;
    OK(cudaMallocManaged(&out, THREADS * sizeof *out));
    if (argc > 1) {
        deadlock<<<1, 3>>>(out, 1);
        return cudaDeviceSynchronize() != cudaSuccess;
    }
    void (*kernels[])(int *, int) = {arms, ifs, turns, loops, between_barriers, voted, tiles, exits};
    for (int k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        OK(cudaMemset(out, 0xff, THREADS * sizeof *out));
        kernels[k]<<<1, THREADS>>>(out, 1);
        OK(cudaDeviceSynchronize());
        for (int t = 0; t < THREADS; t++)
            EQUAL(1000 * k + out[t], 1000 * k + (t ^ 1));
    }
    return finish();
}
