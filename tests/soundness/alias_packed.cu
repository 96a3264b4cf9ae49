// A pointer at an offset that is not a multiple of 8, in a packed struct argument, may alias another argument.
// RUN: %nvcc %s -o %t && %everywhere %t
#include <cstdio>
#pragma pack(push, 4)
struct View { int n; int *p; };
#pragma pack(pop)
__global__ void k(View v, int *a, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= v.n) return;
    a[i] = 1;
    v.p[i] = 2;
    out[i] = a[i];
}
int main() {
    const int n = 1000; int *a, *b, *out, bad = 0;
    cudaMallocManaged(&a, n * 4); cudaMallocManaged(&b, n * 4); cudaMallocManaged(&out, n * 4);
    for (int same = 0; same < 2; same++) {
        k<<<4, 256>>>(View{n, same ? a : b}, a, out);
        if (cudaDeviceSynchronize()) { puts("FAILED"); return 1; }
        for (int i = 0; i < n; i++) bad += out[i] != 1 + same;
    }
    printf("%d wrong\n%s\n", bad, bad ? "FAILED" : "PASSED");
    return bad != 0;
}
