// Where MUSA's runtime differs from CUDA's in more than spelling.
// RUN: %mcc %s -lmusart -o %t && %t | FileCheck %s
// RUN: %mcc --offload-arch=mp_22 %s -lmusart -o %t.old && %t.old | FileCheck %s --check-prefix=OLD
// CHECK: capability 3.1, warp 32, release 50100
// OLD: capability 2.2, warp 128, release 50100
// CHECK-NEXT: musaErrorInvalidConfiguration: invalid configuration argument
// CHECK-NEXT: musaErrorMusartUnloading: no MUSA-capable device is detected
#include "Inputs/check.h"

__global__ void last(int *out)
{
    extern __shared__ int cells[];
    cells[20000 + threadIdx.z] = blockIdx.y;
    if (blockIdx.y + 1 == gridDim.y && threadIdx.z + 1 == blockDim.z)
        *out = cells[20000 + threadIdx.z] + threadIdx.z;
}

int main()
{
    musaDeviceProp p;
    int release, *out;
    OK(musaGetDeviceProperties(&p, 0));
    OK(musaRuntimeGetVersion(&release));
    printf("capability %d.%d, warp %d, release %d\n", p.major, p.minor, p.warpSize, release);

    OK(musaMallocManaged(&out, sizeof *out));
    last<<<dim3(1, 70001), dim3(1, 1, 100), 100 << 10>>>(out);
    OK(musaDeviceSynchronize());
    EQUAL(*out, 70099);

    last<<<1, 1025>>>(out);
    musaError_t status = musaGetLastError();
    printf("%s: %s\n", musaGetErrorName(status), musaGetErrorString(status));
    printf("%s: %s\n", musaGetErrorName(musaErrorMusartUnloading), musaGetErrorString(musaErrorNoDevice));
    return finish();
}
