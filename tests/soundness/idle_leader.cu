// A few late threads each touch one plane of a 384 MiB volume; the idle threads before them must not spoil the address.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
const int PLANE = 512 * 512 * 512, PLANES = 3;
__global__ void mark(unsigned char *volume, int first) {
    int plane = (int)threadIdx.x - first;
    if (plane >= 0 && plane < PLANES) volume[plane * PLANE] = plane + 1;
}
int main() {
    unsigned char *volume; cudaMalloc(&volume, (size_t)PLANES * PLANE);
    for (int first = 0; first < 60; first++) {
        for (int p = 0; p < PLANES; p++) cudaMemset(volume + p * PLANE, 0, 1);
        mark<<<1, 64>>>(volume, first);
        for (int p = 0; p < PLANES; p++) {
            unsigned char got = 0; cudaError_t e = cudaMemcpy(&got, volume + p * PLANE, 1, cudaMemcpyDeviceToHost);
            if (e || got != p + 1) { printf("first %d: %s, got %d\nFAILED\n", first, cudaGetErrorName(e), got); return 1; }
        }
    }
    puts("PASSED");
}
