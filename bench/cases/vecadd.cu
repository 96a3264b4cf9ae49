__global__ void vecadd(GLOBAL const float *x, GLOBAL const float *y, GLOBAL float *sum, int count)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < count)
        sum[id] = x[id] + y[id];
}
