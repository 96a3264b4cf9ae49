// Where the device says that it can use pageable memory, a 3 GiB malloc inside a struct argument is indexed with unsigned.
// RUN: %nvcc %s -o %t && %everywhere %t && env HEDDLE_PAGEABLE=1 %both %t
#include <cstdio>
#include <cstdlib>
struct Text { const unsigned char *bytes; size_t size; };
__global__ void pick(Text text, const unsigned *at, int *out) { out[threadIdx.x] = text.bytes[at[threadIdx.x]]; }
int main() {
    int can = 0; cudaDeviceGetAttribute(&can, cudaDevAttrPageableMemoryAccess, 0);
    if (!can) { puts("no pageable access: nothing to test\nPASSED"); return 0; }
    size_t size = 3ull << 30; unsigned char *bytes = (unsigned char *)malloc(size);
    unsigned *at; int *out; cudaMallocManaged(&at, 256); cudaMallocManaged(&out, 256);
    for (unsigned i = 0; i < 64; i++) bytes[at[i] = i * 50000000u] = i + 1;
    pick<<<1, 64>>>(Text{bytes, size}, at, out);
    cudaError_t e = cudaDeviceSynchronize();
    int bad = 0;
    for (int i = 0; i < 64 && !e; i++) bad += out[i] != i + 1;
    printf("%s, %d wrong\n%s\n", cudaGetErrorName(e), bad, e || bad ? "FAILED" : "PASSED");
    return e || bad;
}
