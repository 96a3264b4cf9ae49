// A small buffer indexed in 64 bits by an unsigned address minus a base of 2^31, as an emulator maps its RAM.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
const unsigned long long RAM_BASE = 0x80000000ull;
__global__ void load(const unsigned char *ram, const unsigned *address, int *out) {
    out[threadIdx.x] = ram[address[threadIdx.x] - RAM_BASE];
}
int main() {
    unsigned char *ram; unsigned *address; int *out;
    cudaMallocManaged(&ram, 256); cudaMallocManaged(&address, 256); cudaMallocManaged(&out, 256);
    for (int i = 0; i < 256; i++) ram[i] = i;
    for (int i = 0; i < 64; i++) address[i] = 0x80000000u + 3 * i;
    load<<<1, 64>>>(ram, address, out);
    cudaError_t e = cudaDeviceSynchronize();
    int bad = 0;
    for (int i = 0; i < 64 && !e; i++) bad += out[i] != 3 * i;
    printf("%s, %d wrong\n%s\n", cudaGetErrorName(e), bad, e || bad ? "FAILED" : "PASSED");
    return e || bad;
}
