// CUB chooses its kernels by ptxVersion, and fails unless that is the architecture compiled, whatever the device's is.
// RUN: for arch in 60 86 120; do %nvcc -arch=sm_$arch %s -o %t && %t || exit; done | FileCheck %s
// CHECK: 75 750
// CHECK: 86 860
// CHECK: 120 1200
#include <stdio.h>

__global__ void nothing() {}

int main()
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, nothing);
    printf("%d %d\n", attributes.ptxVersion, __CUDA_ARCH_LIST__);
}
