// What orders the threads of a launch, and what does not.
// RUN: %nvcc -arch=sm_80 %s -o %t
// RUN: not %heddle check --json %t.json %t
// RUN: %python %S/Inputs/expect.py %s %t.json
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void racy(int *out)
{
    __shared__ int neighbours[64], bins[4], halves[64], last;
    __shared__ volatile int steps[64];
    __shared__ char bytes[64];
    int t = threadIdx.x;
    neighbours[t] = steps[t] = halves[t] = bytes[t] = t;
    __syncthreads();
    int sum = neighbours[t ^ 32]; // BUG: race
    neighbours[t] = 1; // BUG: race
    if (t < 4)
        bins[t] = 0; // BUG: race
    atomicAdd(&bins[t % 4], 1); // BUG: race
    last = t; // BUG: race
    steps[t] += steps[t ^ 1]; // BUG: race
    bytes[t] = bytes[t ^ 1] + 1; // BUG: race
    halves[t] = -1; // BUG: race
    __syncwarp(t & 16 ? 0xffff0000 : 0xffff);
    sum += halves[t ^ 1];
    sum += halves[t ^ 16]; // BUG: race
    out[t] = sum;
}

__global__ void unfenced(int *parts, int *tickets, int *total)
{
    parts[blockIdx.x] = 1; // BUG: race
    bool is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
    __threadfence();
    if (is_last)
        *total = parts[0]; // BUG: race
    if (is_last)
        *tickets = 0;
}

__global__ void disagreeing(int *out)
{
    int t = threadIdx.x;
    if (blockIdx.x == 0) {
        for (int turn = 0; turn < 2; turn++) {
            __syncthreads();
            if (t < 32)
                __syncthreads(); // BUG: barrier
        }
    } else if (t < 20) {
        int guarded = __shfl_down_sync(0xfffff, t, 1);
        out[t] = t + 1 < 20 ? guarded : 0;
        out[t] += __shfl_down_sync(0xffffffff, t, 4); // BUG: barrier
    }
}

__global__ void skipping(int *out, int turns)
{
    int t = threadIdx.x;
    for (int turn = 0; turn < turns; turn++) {
        if (turn == 1)
            __syncthreads();
        if (t >= 48)
            return;
    }
    if (t < 8)
        __syncthreads(); // BUG: barrier
    out[t] = 1;
}

__global__ void guarded(int *out)
{
    if (threadIdx.x < 8) {
        __syncthreads();
        out[threadIdx.x] = 1;
    }
}

// Locks, flags, guesses and groups are all sound.
__global__ void orderly(int *state, int *out)
{
    __shared__ int tile[64], same, lock, count;
    __shared__ char bytes[64];
    int t = threadIdx.x;
    same = 7;
    tile[t] = bytes[t] = t;
    if (t == 0)
        lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1))
        ;
    count++;
    __threadfence_block();
    atomicExch(&lock, 0);

    auto group = cg::tiled_partition<8>(cg::this_thread_block());
    int sum = cg::reduce(group, tile[t ^ 1], cg::plus<int>()) + bytes[t ^ 1] + same;
    tile[t] = sum;
    if (t % 3 == 0)
        sum += cg::reduce(cg::coalesced_threads(), t, cg::plus<int>());
    if (sum > state[0])
        atomicMax(&state[0], sum);
    for (int old = state[1], seen = ~old; old != seen;)
        old = atomicCAS(&state[1], seen = old, old + 1);

    // Each block waits for the one after it, which has not started yet.
    volatile int *done = state + 2;
    if (t == 0 && blockIdx.x + 1 < gridDim.x)
        while (!done[blockIdx.x + 1])
            ;
    __syncthreads();
    out[t] += sum;
    __syncthreads();
    if (t == 0) {
        __threadfence();
        done[blockIdx.x] = 1;
    }
}

int main()
{
    int *out, *state;
    cudaMalloc(&out, 256);
    cudaMalloc(&state, 256);
    cudaMemset(state, 0, 256);
    racy<<<1, 64>>>(out);
    unfenced<<<4, 1>>>(out, state + 60, state + 61);
    disagreeing<<<2, 64>>>(out);
    skipping<<<1, 64>>>(out, 2);
    guarded<<<1, 64>>>(out);
    orderly<<<4, 64>>>(state, out);
    cudaFree(out);
    cudaFree(state);
}
