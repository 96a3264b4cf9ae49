// Softmax, with a warp for each row.
__global__ void softmax(GLOBAL const float *in, GLOBAL float *out, int rows, int cols)
{
    int lane = threadIdx.x % warpSize;
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    if (row >= rows)
        return;
    in += row * cols;
    out += row * cols;

    float largest = -INFINITY;
    for (int i = lane; i < cols; i += warpSize)
        largest = fmaxf(largest, in[i]);
    for (int bits = warpSize / 2; bits > 0; bits /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, bits));

    float sum = 0.0f;
    for (int i = lane; i < cols; i += warpSize) {
        float weight = expf(in[i] - largest);
        out[i] = weight;
        sum += weight;
    }
    for (int bits = warpSize / 2; bits > 0; bits /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, bits);

    for (int i = lane; i < cols; i += warpSize)
        out[i] /= sum;
}
