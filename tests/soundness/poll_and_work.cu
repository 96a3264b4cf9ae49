// threads that poll a volatile slot which a later block fills, in a loop that also does their work and has a barrier, make progress.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
#include <unistd.h>
const int blocks = 12, threads = 64, n = blocks * threads * 2;
// Slot i waits for slot i + threads, which belongs to the next block. A GPU holds all twelve blocks at once.
__global__ void cascade(volatile int *level) {
    int stride = gridDim.x * blockDim.x, i = n - stride + blockIdx.x * blockDim.x + threadIdx.x;
    while (i >= 0) {
        int above = level[i + threads];
        if (above > 0) {
            level[i] = above + 1;
            i -= stride;
        }
        __syncthreads();
    }
}
int main() {
    alarm(20);  // A hang fails.
    int *level;
    cudaMallocManaged(&level, (n + threads) * sizeof(int));
    for (int i = 0; i < n + threads; i++) level[i] = i >= n;
    cascade<<<blocks, threads>>>(level);
    int bad = cudaDeviceSynchronize();
    for (int i = 0; i < n; i++) bad += level[i] != 1 + n / threads - i / threads;
    puts(bad ? "FAILED" : "PASSED");
    return bad != 0;
}
