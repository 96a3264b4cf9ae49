// A wait bounded by a count of __nanosleep calls (about 2 s) outlasts a host that answers after 100 ms.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
#include <unistd.h>
__global__ void k(volatile int *box) {
    box[2] = 1;
    for (int tries = 0; tries < 2000 && !box[0]; tries++) __nanosleep(1000000);
    box[1] = box[0];
}
int main() {
    volatile int *box; cudaMallocHost((void **)&box, 12); box[0] = box[1] = box[2] = 0;
    k<<<1, 1>>>(box); cudaStreamQuery(0);
    while (!box[2]) usleep(100);
    usleep(100000); box[0] = 7;
    bool ok = !cudaDeviceSynchronize() && box[1] == 7;
    puts(ok ? "PASSED" : "timed out\nFAILED"); return !ok;
}
