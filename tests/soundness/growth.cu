// Each value here has 2^40 paths or more to its operands, so no analysis may follow them one by one.
// RUN: timeout 300 %nvcc -w %s -o %t && %both timeout 300 %t
// RUN: timeout 300 %heddle check %t && timeout 300 %heddle profile --quiet --json %t.json %t
#include <cstdio>

#define TEN(x) x x x x x x x x x x
#define MIX(v) TEN(v = v * v + v; v = (v ^ v >> 3) + (v << 2); v = v + (v & 5) + v; v = v < 7 ? v + n : v - n; v += v / 3; v = min(v, v * 3);)

template <class Number> __host__ __device__ Number mixed(Number v, Number n) { MIX(v) return v; }
__device__ unsigned squared(unsigned v) { TEN(v *= v; v += v; v *= v; v *= v;) return v; }

__global__ void tangle(unsigned *cells, volatile unsigned *flags, unsigned n)
{
    __shared__ unsigned tile[64];
    unsigned t = threadIdx.x;
    for (unsigned i = t; flags[mixed(n, n) % 4] == mixed(i, n) % 2 + 5; i += blockDim.x) {}
    unsigned seen = cells[64 + squared(t) % 8];
    atomicMax(&cells[64 + squared(t) % 8], seen & 0);
    tile[t] = mixed(t, n);
    __syncthreads();
    if (mixed(t, 3u) != 1)
        cells[t] = tile[63 - t] + cells[72 + mixed<size_t>(t, n) % 8];
}

int main()
{
    unsigned *cells, wrong = 0;
    cudaMallocManaged(&cells, 100 * sizeof *cells);
    cudaMemset(cells, 0, 100 * sizeof *cells);
    tangle<<<1, 64>>>(cells, cells + 90, 11);
    wrong += cudaDeviceSynchronize();
    for (unsigned t = 0; t < 64; t++)
        wrong += mixed(t, 3u) != 1 && cells[t] != mixed(63 - t, 11u);
    cudaFree(cells);
    return wrong != 0;
}
