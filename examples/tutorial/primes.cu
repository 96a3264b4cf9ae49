// Counts the primes below 1024. It has a bug on purpose, which the tutorial finds.
#include <stdio.h>

__device__ bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number >= 2;
}

__global__ void count_primes(int *total)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (is_prime(i))
        *total += 1;
}

int main()
{
    int total = 0, *on_device;
    cudaMalloc(&on_device, sizeof total);
    cudaMemset(on_device, 0, sizeof total);

    count_primes<<<4, 256>>>(on_device);

    cudaMemcpy(&total, on_device, sizeof total, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) {
        printf("error: %s\n", cudaGetErrorString(error));
        return 1;
    }
    printf("%d primes\n", total);
}
