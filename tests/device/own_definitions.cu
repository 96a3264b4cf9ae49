// A program may define what older cards lacked, and may ask to go without half's operators and conversions.
// Its macros are its own too.
// RUN: %nvcc -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -DREAL=double -DBINARY=2 -Werror all-warnings %s -o %t
// RUN: %both %t
#include "Inputs/check.h"

#include <cuda_fp16.h>

__device__ double atomicAdd(double *, double) { return 1; }
__device__ double __shfl_down(double, unsigned, int) { return 2; }
__device__ half operator+(const half &, const half &) { return __float2half(3); }
inline __host__ __device__ int max(int, int) { return 4; }
template <class Value> __device__ Value clamp(Value x, Value low, Value high) { return min(high, x < low ? low : x); }
inline float rsqrtf(float) { return 5; }

__global__ void use(double *cell)
{
    EXPECT(atomicAdd(cell, 7.0) == 1 && __shfl_down(7.0, 1U, 32) == 2 && max(7, 8) == 4 && clamp(9, 0, 6) == 6);
    EXPECT(__half2float(CUDART_ONE_FP16 + CUDART_ONE_FP16) == 3);
}

static_assert(sizeof(REAL) == 4 * BINARY);

int main()
{
    use<<<1, 1>>>(nullptr);
    EXPECT(rsqrtf(4) == 5);
    return finish();
}
