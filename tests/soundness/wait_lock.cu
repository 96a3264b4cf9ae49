// A versioned lock: compare-and-swap the value just seen with its lock bit cleared, until that succeeds.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
__global__ void k(unsigned *word, int *count) {
    unsigned seen = 0;
    for (;;) {
        unsigned want = seen & ~1u;
        seen = atomicCAS(word, want, want | 1);
        if (seen == want) break;
    }
    __threadfence();
    *(volatile int *)count += 1;
    __threadfence();
    atomicAdd(word, 1);
}
int main() {
    unsigned *word; int *count; cudaMallocManaged(&word, 4); cudaMallocManaged(&count, 4); *word = *count = 0;
    k<<<2, 64>>>(word, count);
    bool ok = !cudaDeviceSynchronize() && *count == 128 && *word == 256;
    puts(ok ? "PASSED" : "FAILED"); return !ok;
}
