// heddle doctor builds and runs this. It takes every step that a user's program takes, the maths library too.
#include <cmath>
#include <cstdio>

__global__ void take_roots(double *numbers)
{
    numbers[threadIdx.x] = cbrt(numbers[threadIdx.x]);
}

int main()
{
    double numbers[64], *on_device = nullptr;
    for (int i = 0; i < 64; i++)
        numbers[i] = i * i * i;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cudaMalloc(&on_device, sizeof numbers);
    cudaMemcpy(on_device, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    take_roots<<<1, 64>>>(on_device);
    cudaMemcpy(numbers, on_device, sizeof numbers, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    for (int i = 0; i < 64; i++)
        if (!(fabs(numbers[i] - i) < 1e-9)) {
            fprintf(stderr, "the cube root of %d came out as %g\n", i * i * i, numbers[i]);
            return 1;
        }
    printf("ran on %s\n", device.name);
}
