// A swap with memory inside a divergent branch keeps the old value (LLVM 22 may sink a masked load below the store).
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
__global__ void insert(float *slots, float *carried, int rows, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float cur = carried[i];
    for (int r = 0; r < rows; r++) {
        if ((i + r) % 3 != 0) {
            float old = slots[r * n + i];
            slots[r * n + i] = cur;
            cur = old;
        }
    }
    carried[i] = cur;
}
int main() {
    const int n = 256, rows = 5;
    float *slots, *carried;
    cudaMallocManaged(&slots, rows * n * sizeof(float));
    cudaMallocManaged(&carried, n * sizeof(float));
    for (int i = 0; i < rows * n; i++) slots[i] = i;
    for (int i = 0; i < n; i++) carried[i] = -1 - i;
    insert<<<n / 64, 64>>>(slots, carried, rows, n);
    cudaDeviceSynchronize();
    int bad = 0;
    for (int i = 0; i < n; i++) {
        float cur = -1 - i;
        for (int r = 0; r < rows; r++) {
            float want = r * n + i;
            if ((i + r) % 3 != 0) { float old = want; want = cur; cur = old; }
            bad += slots[r * n + i] != want;
        }
        bad += carried[i] != cur;
    }
    cudaFree(slots);
    cudaFree(carried);
    printf("%d wrong\n%s\n", bad, bad ? "FAILED" : "PASSED");
    return bad != 0;
}
