// A grid-stride sum of products. Each block adds its share to the total with an atomic.
#define DOT_THREADS 256

__global__ void dot_product(GLOBAL const float *x, GLOBAL const float *y, GLOBAL float *total, int n)
{
    __shared__ float partial[DOT_THREADS];
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        sum += x[i] * y[i];
    partial[threadIdx.x] = sum;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (threadIdx.x < step)
            partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}
