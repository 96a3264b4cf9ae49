// A square filter over an image, with coordinates clamped at the borders.
__global__ void convolve(GLOBAL const float *image, GLOBAL const float *weights, GLOBAL float *out, int width,
                         int height, int radius)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int row = min(max(y + dy, 0), height - 1);
            int col = min(max(x + dx, 0), width - 1);
            sum += image[row * width + col] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
        }
    }
    out[y * width + x] = sum;
}
