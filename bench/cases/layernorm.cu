// Layer normalisation, with a block for each row.
#define NORM_THREADS 256

__device__ float sum_of_block(SHARED float *partial, float value)
{
    partial[threadIdx.x] = value;
    __syncthreads();
    for (int step = NORM_THREADS / 2; step > 0; step /= 2) {
        if (threadIdx.x < step)
            partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
    }
    float sum = partial[0];
    __syncthreads();
    return sum;
}

__global__ void layernorm(GLOBAL const float *in, GLOBAL const float *gain, GLOBAL const float *bias,
                          GLOBAL float *out, int cols)
{
    __shared__ float partial[NORM_THREADS];
    GLOBAL const float *row = in + blockIdx.x * cols;

    float sum = 0.0f;
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        sum += row[i];
    float mean = sum_of_block(partial, sum) / cols;

    float squares = 0.0f;
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        squares += (row[i] - mean) * (row[i] - mean);
    float scale = rsqrtf(sum_of_block(partial, squares) / cols + 1e-5f);

    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        out[blockIdx.x * cols + i] = (row[i] - mean) * scale * gain[i] + bias[i];
}
