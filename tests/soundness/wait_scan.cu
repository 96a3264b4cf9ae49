// Thread 0 waits in a loop that rescans an array of volatile shared flags, which later warps of its block set.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
__global__ void k(int *out, int warps) {
    __shared__ volatile int ready[32], part[32];
    int warp = threadIdx.x / 32;
    if (threadIdx.x < 32) ready[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x % 32 == 0) { part[warp] = warp + 1; __threadfence_block(); ready[warp] = 1; }
    if (threadIdx.x == 0) {
        int count;
        do { count = 0; for (int w = 0; w < warps; w++) count += ready[w]; } while (count < warps);
        __threadfence_block();
        int sum = 0;
        for (int w = 0; w < warps; w++) sum += part[w];
        *out = sum;
    }
}
int main() {
    int *out; cudaMallocManaged(&out, 4);
    k<<<1, 256>>>(out, 8);
    bool ok = !cudaDeviceSynchronize() && *out == 36;
    puts(ok ? "PASSED" : "FAILED"); return !ok;
}
