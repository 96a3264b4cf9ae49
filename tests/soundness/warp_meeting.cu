// Lanes of one __match_any_sync group take the two arms of a branch and meet at __syncwarp(group) in each arm.
// RUN: %nvcc -arch=sm_80 %s -o %t && %everywhere %t
#include <cstdio>
__global__ void k(const int *key, const int *role, int *out) {
    __shared__ int box[32];
    int lane = threadIdx.x;
    box[lane] = 0;
    unsigned group = __match_any_sync(0xffffffffu, key[lane]);   // pairs
    int partner = __ffs(group & ~(1u << lane)) - 1;
    __syncwarp();
    if (role[lane]) { box[lane] = 100 + lane; __syncwarp(group); out[lane] = box[partner] + 1; }
    else { atomicAdd(&box[lane], 200 + lane); __syncwarp(group); atomicExch(&out[lane], box[partner] * 2); }
}
int main() {
    int *key, *role, *out; cudaMallocManaged(&key, 128); cudaMallocManaged(&role, 128); cudaMallocManaged(&out, 128);
    for (int i = 0; i < 32; i++) key[i] = i / 2, role[i] = i % 2;
    k<<<1, 32>>>(key, role, out);
    int bad = cudaDeviceSynchronize() != cudaSuccess;
    for (int i = 0; i < 32; i++) bad += out[i] != (i % 2 ? 200 + (i ^ 1) + 1 : (100 + (i ^ 1)) * 2);
    printf("%d wrong\n%s\n", bad, bad ? "FAILED" : "PASSED"); return bad != 0;
}
