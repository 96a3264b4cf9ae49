// Under -ftz=true, arithmetic flushes even when a compiler can work it out, but moves and printf do not. CUDA only.
// flags: -ftz=true
#include <cstdio>

__device__ float product(float a, float b) { return a * b; }

__global__ void constants(float *out, const double *tiny)
{
    int t = threadIdx.x;
    float halved = 1;
#pragma unroll
    for (int i = 0; i < 130; i++)
        halved *= 0.5f;
    out[t] = halved;
    out[32 + t] = product(1e-20f, 1e-20f);
    out[64 + t] = product(1e-40f, 1e10f);
    out[96 + t] = (t + 1) * 1e-21f * 1e-20f;
    out[128 + t] = fmaf((t + 1) * 1e-21f, -1e-20f, 0);
    out[160 + t] = 1e-20f * 1e-20f; // a constant expression, which the language evaluates
    out[192 + t] = out[224 + t] * (t % 2 ? 1 : out[225 + t]);
    if (t == 0)
        printf("%g %a\n", *tiny, *tiny);
}

int main()
{
    float *out;
    double *tiny;
    cudaMallocManaged(&out, 260 * sizeof *out);
    cudaMallocManaged(&tiny, sizeof *tiny);
    for (int i = 0; i < 260; i++)
        out[i] = 1e-40f;
    *tiny = 1e-310;
    constants<<<1, 32>>>(out, tiny);
    printf("status %d\n", cudaDeviceSynchronize());
    for (int i = 0; i < 7; i++)
        printf("%a %a\n", out[32 * i], out[32 * i + 31]);
}
