// A kernel parameter of reference type binds to managed memory (the idiom of NVIDIA's "Unified Memory in CUDA 6" post).
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
struct Element { int value; char *name; };
__global__ void by_reference(Element &e) { e.value += 1; }
int main() {
    Element *e; cudaMallocManaged(&e, sizeof *e);
    e->value = 41;
    by_reference<<<1, 1>>>(*e);
    cudaError_t status = cudaDeviceSynchronize();
    bool ok = !status && e->value == 42;
    printf("%s, value %d\n%s\n", cudaGetErrorName(status), e->value, ok ? "PASSED" : "FAILED");
    return !ok;
}
