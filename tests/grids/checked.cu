// The checker knows that the grid's barrier orders blocks, and follows launches from kernels.
// REQUIRES: checker
// RUN: %nvcc -rdc=true %s -o %t
// RUN: not %heddle check --json %t.json %t
// RUN: %python %S/../check/Inputs/expect.py %s %t.json
#include <cooperative_groups.h>

__global__ void exchange(int *sound, int *racy)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    __shared__ int kept[32];
    int i = grid.thread_rank(), other = grid.size() - 1 - i;
    kept[threadIdx.x] = sound[i] = racy[i] = i;
    for (int step = 0; step < 3; step++) {
        grid.sync();
        int value = sound[other] + kept[31 - threadIdx.x];
        grid.sync();
        sound[i] = value;
    }
    int value = racy[other]; // BUG: race
    racy[i] = value + 1; // BUG: race
}

__global__ void child(int *row, int *unwritten)
{
    row[threadIdx.x + 1] = row[0];
    if (blockIdx.x + threadIdx.x == 0 && unwritten[0]) // BUG: uninitialized
        row[1] = 0;
    unwritten[1024 + threadIdx.x] = 0; // BUG: out-of-bounds
}

__global__ void last(int *rows) { rows[threadIdx.x] += 1; }

__global__ void parent(int *rows, int *unwritten)
{
    rows[threadIdx.x * 8] = 1;
    child<<<1, 7>>>(rows + threadIdx.x * 8, unwritten);
    if (threadIdx.x == 0) {
        cudaMemsetAsync(rows + 900, 0, 8);
        last<<<1, 32, 0, cudaStreamTailLaunch>>>(rows);
    }
}

int main()
{
    int *sound, *racy, *unwritten;
    cudaMalloc(&unwritten, 4096);
    cudaMalloc(&sound, 4096);
    cudaMalloc(&racy, 4096);
    void *arguments[] = {&sound, &racy};
    cudaLaunchCooperativeKernel(exchange, 24, 32, arguments);
    parent<<<1, 4>>>(sound, unwritten);
    last<<<1, 2>>>(sound + 900);
    cudaFree(unwritten);
    cudaFree(sound);
    cudaFree(racy);
}
