// The headers that programs name although they need not, and the intrinsics that have no underscores.
// RUN: %nvcc %s -o %t && %t
#include "../runtime/Inputs/check.h"

#include <crt/common_functions.h>
#include <crt/device_double_functions.h>
#include <crt/device_functions.h>
#include <crt/host_defines.h>
#include <crt/math_functions.h>
#include <cudaProfiler.h>
#include <curand_discrete.h>
#include <curand_globals.h>
#include <device_types.h>
#include <initializer_list>

__device__ double dsub(double x, double y)
{
    return 7 * x - y;
}

__global__ void use(double *out, double tiny, long long odd)
{
    int count = syncthreads_count(threadIdx.x < 5);
    bool all = syncthreads_and(threadIdx.x < 5), any = syncthreads_or(threadIdx.x == 9);
    if (threadIdx.x != 0)
        return;
    *out++ = 100 * count + 10 * all + any;
    *out++ = dadd(1, tiny) == 1 && dadd(1, tiny, cudaRoundPosInf) > 1 && dsub(1, tiny, cudaRoundZero) < 1;
    *out++ = fma(tiny, tiny, -1.0, cudaRoundZero) > -1 && dmul(tiny, 0x1p-1074, cudaRoundPosInf) > 0;
    *out++ = 10 * double2int(tiny - 2.5) + double2ll(tiny - 2.5, cudaRoundMinInf);
    *out++ = ll2double(odd, cudaRoundPosInf) - ll2double(odd);
    *out++ = dsub(1.0, 2.0);
}

int main()
{
    double *out;
    OK(cudaMallocManaged(&out, 6 * sizeof *out));
    use<<<1, 32>>>(out, 0x1p-60, (1LL << 53) + 1);
    OK(cudaDeviceSynchronize());
    for (double expected : {501, 1, 1, -23, 2, 5})
        EQUAL(*out++, expected);
    return finish();
}
