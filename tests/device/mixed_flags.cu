// In a device link, each file's operations follow that file's -ftz, even in inline functions that both have.
// RUN: cp %s %t.cu && %nvcc -dc -ftz=true -DFLUSHING %t.cu -o %t.flushing.o && %nvcc -dc %s -o %t.keeping.o
// RUN: %nvcc %t.flushing.o %t.keeping.o -o %t && %both %t
// RUN: %nvcc %t.keeping.o %t.flushing.o -o %t && %t
#include <cstdio>

inline __device__ float halve(float x) { return x * 0.5f; }
__device__ void flushing(float *out, float x);
__device__ void keeping(float *out, float x);
__global__ void flushing_kernel(float *out, float least);

__device__ static void compute(float *out, float least)
{
    out[0] = halve(least);
    out[1] = max(__int_as_float(__float_as_int(least) / 2), 0.0f);
    out[2] = exp2f(log2f(least) - 4);
}

#ifdef FLUSHING
__device__ void flushing(float *out, float least) { compute(out, least); }
__global__ void flushing_kernel(float *out, float least) { compute(out, least), keeping(out + 3, least); }
#else
__device__ void keeping(float *out, float least) { compute(out, least); }
__global__ void keeping_kernel(float *out, float least) { flushing(out, least), compute(out + 3, least); }

int main()
{
    float *out;
    cudaMallocManaged(&out, 12 * sizeof *out);
    flushing_kernel<<<1, 1>>>(out, 0x1p-126f);
    keeping_kernel<<<1, 1>>>(out + 6, 0x1p-126f);
    int wrong = cudaDeviceSynchronize();
    for (int i = 0; i < 12; i++)
        if ((out[i] == 0) != (i % 6 < 3))
            wrong = printf("result %d is %a\n", i, out[i]);
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}
#endif
