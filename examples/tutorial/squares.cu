// A first kernel: each thread squares one number.
#include <stdio.h>

__global__ void square(int *squares, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        squares[i] = i * i;
}

int main()
{
    const int count = 1000;
    int on_host[count], *on_device;
    cudaMalloc(&on_device, sizeof on_host);

    square<<<4, 256>>>(on_device, count);

    cudaMemcpy(on_host, on_device, sizeof on_host, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) {
        printf("error: %s\n", cudaGetErrorString(error));
        return 1;
    }
    printf("12 squared is %d, and 999 squared is %d\n", on_host[12], on_host[999]);
}
