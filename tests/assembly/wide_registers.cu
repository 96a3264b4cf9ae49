// A .b128 register keeps both halves from one asm statement to the next.
// RUN: %nvcc -arch=sm_90 %s -o %t && %both %t
#include <cstdio>

__global__ void carry_over(unsigned long long *words)
{
    unsigned long long *own = words + 4 * threadIdx.x;
    asm volatile(".reg .b128 wide, copy;");
    asm volatile("mov.b128 wide, {%0, %1};" ::"l"(own[0]), "l"(own[1]));
    asm volatile("mov.b128 copy, wide;");
    __syncthreads();
    asm volatile("mov.b128 {%0, %1}, copy;" : "=l"(own[3]), "=l"(own[2]));
}

int main()
{
    unsigned long long *words;
    cudaMallocManaged(&words, 4 * 40 * sizeof *words);
    for (int i = 0; i < 4 * 40; i++)
        words[i] = 0x8123456789abcdef * (i + 1);
    carry_over<<<1, 40>>>(words);
    int wrong = cudaDeviceSynchronize();
    for (int i = 0; i < 4 * 40; i += 4)
        wrong += words[i + 2] != words[i + 1] || words[i + 3] != words[i];
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}
