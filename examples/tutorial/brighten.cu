// Brightens a picture. It is slow on purpose, and the tutorial cures it.
#include <stdio.h>

const int SIDE = 1024;

__global__ void brighten(float *picture)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    picture[row * SIDE + column] += 0.25f;
}

int main()
{
    static float picture[SIDE * SIDE]; // all black
    float *on_device;
    cudaMalloc(&on_device, sizeof picture);
    cudaMemcpy(on_device, picture, sizeof picture, cudaMemcpyHostToDevice);

    brighten<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(on_device);

    cudaMemcpy(picture, on_device, sizeof picture, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) {
        printf("error: %s\n", cudaGetErrorString(error));
        return 1;
    }
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += picture[i];
    printf("the mean brightness is %g\n", sum / (SIDE * SIDE));
}
