// Launches that are right for a MUSA card, and too large for NVIDIA's.
#include <musa_runtime.h>
#include <stdio.h>

__global__ void plain() {}

__global__ void roomy(int *out)
{
    __shared__ int words[20000];
    words[threadIdx.x] = 1;
    __syncthreads();
    *out = words[1];
}

static int failures;

static void expect(musaError_t expected)
{
    musaError_t status = musaGetLastError();
    printf("%s\n", musaGetErrorName(status));
    failures += status != expected;
}

int main()
{
    plain<<<1, dim3(1, 1, 128)>>>();
    expect(musaErrorInvalidConfiguration);
    plain<<<dim3(1, 70000), 1>>>();
    expect(musaErrorInvalidConfiguration);
    plain<<<1, 1, 300000>>>();
    expect(musaErrorInvalidConfiguration);
    roomy<<<1, 2>>>(nullptr);
    expect(musaErrorInvalidConfiguration);
    plain<<<1, 1, 60000>>>();
    expect(musaSuccess);
    return failures || musaDeviceSynchronize();
}
