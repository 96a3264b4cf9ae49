// Odd block shapes, partial warps and early returns, checked against the host. The shapes outnumber the variants that
// a kernel may have, so code for an open shape runs too.
// RUN: %nvcc %s -o %t
// RUN: %both %t
// RUN: env HEDDLE_CPU=x86-64 HEDDLE_EXECUTOR=vector %t
#include "../device/Inputs/check.h"
#include <vector>

// Every third thread leaves at once, but for a mark. The rest add up what their successors wrote, and count their warp.
template <int Copy, bool Votes> __global__ void neighbours(int *out)
{
    __shared__ int marks[1024];
    int size = blockDim.x * blockDim.y * blockDim.z;
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (t % 3 == 1) {
        marks[t] = -1;
        return;
    }
    marks[t] = threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z;
    __syncthreads();
    int sum = Votes ? 1000 * __popc(__ballot_sync(~0U, true)) : 0;
    for (int k = 1; k <= t % 4; k++)
        sum += marks[(t + k) % size];
    out[blockIdx.x * size + t] = sum;
}

template <int Copy, bool Votes> static void check_shape(dim3 block)
{
    int size = block.x * block.y * block.z, blocks = 3, *out;
    cudaMallocManaged(&out, (blocks * size + 64) * sizeof *out);
    std::vector<int> expected(blocks * size + 64, 7);
    std::copy(expected.begin(), expected.end(), out);
    for (int i = 0; i < blocks * size; i++) {
        int t = i % size, sum = 0;
        for (int other = t / 32 * 32; Votes && other < size && other / 32 == t / 32; other++)
            sum += other % 3 == 1 ? 0 : 1000;
        for (int k = 1; k <= t % 4; k++) {
            int u = (t + k) % size;
            sum += u % 3 == 1 ? -1 : u % block.x + 10 * (u / block.x % block.y) + 100 * (u / block.x / block.y);
        }
        expected[i] = t % 3 == 1 ? 7 : sum;
    }
    neighbours<Copy, Votes><<<blocks, block>>>(out);
    EXPECT(cudaDeviceSynchronize() == cudaSuccess && std::equal(expected.begin(), expected.end(), out));
    cudaFree(out);
}

int main()
{
    for (dim3 block : {dim3(1), dim3(33), dim3(7, 5, 3), dim3(8, 8), dim3(1024), dim3(31), dim3(1, 50), dim3(3, 1, 64)})
        check_shape<0, false>(block);
    for (dim3 block : {dim3(48), dim3(5, 7), dim3(16, 3)})
        check_shape<1, true>(block);
    return finish();
}
