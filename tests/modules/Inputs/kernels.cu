static __constant__ int extra = 5;
__constant__ int factor = 2;
__managed__ int calls;

extern "C" __global__ void scale(char offset, int *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = values[i] * (factor + extra) + offset;
    if (i == 0)
        calls++;
}

extern "C" __global__ void sample(cudaTextureObject_t texture, float *out) { *out = tex2D<float2>(texture, 2.5f, 1.5f).y; }
