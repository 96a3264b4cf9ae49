// Only thread 0 reads and then bumps a shared counter; the old value that it keeps across a barrier must stay its own.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
__global__ void k(int *out, int step) {
    __shared__ int total, seen[256];
    if (threadIdx.x == 0) total = 100;
    __syncthreads();
    int old = 0;
    if (threadIdx.x == 0) old = total;
    seen[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 0) total = old + step;
    __syncthreads();
    out[1 + threadIdx.x] = seen[255 - threadIdx.x] + total;
    if (threadIdx.x == 0) out[0] = old;
}
int main() {
    int *out; cudaMallocManaged(&out, 257 * 4);
    k<<<1, 256>>>(out, 5);
    bool ok = !cudaDeviceSynchronize() && out[0] == 100 && out[1] == 360;
    printf("old = %d\n%s\n", out[0], ok ? "PASSED" : "FAILED"); return !ok;
}
