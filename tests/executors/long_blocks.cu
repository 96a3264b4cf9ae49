// A basic block long enough to be cut into pieces, with values and a mask that cross the cuts.
// RUN: %nvcc -w %s -o %t && %both %t
#include "../runtime/Inputs/check.h"

enum { TURNS = 1200, THREADS = 16 };

__host__ __device__ unsigned horner(const unsigned *factors, unsigned x)
{
#pragma unroll
    for (int i = 0; i < TURNS; i++)
        x = x * factors[i] + i;
    return x;
}

__global__ void evaluate(const unsigned *factors, unsigned *out)
{
    if (factors[threadIdx.x] % 3)
        out[threadIdx.x] = horner(factors, threadIdx.x);
}

int main()
{
    unsigned *factors, *out;
    OK(cudaMallocManaged(&factors, TURNS * sizeof *factors));
    OK(cudaMallocManaged(&out, THREADS * sizeof *out));
    OK(cudaMemset(out, 0, THREADS * sizeof *out));
    for (int i = 0; i < TURNS; i++)
        factors[i] = 2 * i + 1;
    evaluate<<<1, THREADS>>>(factors, out);
    OK(cudaDeviceSynchronize());
    for (int t = 0; t < THREADS; t++)
        EQUAL(out[t], factors[t] % 3 ? horner(factors, t) : 0);
    return finish();
}
