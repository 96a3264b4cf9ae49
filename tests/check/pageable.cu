// A program is clean if it uses pageable memory only where the device allows it, and meets a running kernel only
// in atomic operations.
// RUN: %nvcc %s -o %t
// RUN: %t | grep '^managed 2$'
// RUN: env HEDDLE_PAGEABLE=1 %t | grep '^pageable 2$'
// RUN: env HEDDLE_PAGEABLE=1 %heddle check %t | grep '^managed 2$'
#include <cstdio>

__global__ void mark(int *flag) { atomicAdd_system(flag, 1); }

int main()
{
    int pageable = 0, own = 0, *flag = &own;
    cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0);
    if (!pageable)
        cudaMallocManaged(&flag, sizeof *flag);
    *flag = 0;
    mark<<<1, 1>>>(flag);
    __sync_fetch_and_add(flag, 1);
    cudaDeviceSynchronize();
    printf("%s %d\n", pageable ? "pageable" : "managed", *flag);
    if (!pageable)
        cudaFree(flag);
}
