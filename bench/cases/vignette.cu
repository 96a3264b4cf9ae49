// Darkens an RGBA image towards its corners. The grid is flat, so each thread divides to find its pixel.
__global__ void vignette(GLOBAL const uchar4 *in, GLOBAL uchar4 *out, int width, int height)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= width * height)
        return;
    int dx = index % width - width / 2;
    int dy = index / width - height / 2;
    int light = max(256 - (dx * dx + dy * dy) / 8192, 32);
    uchar4 pixel = in[index];
    pixel.x = pixel.x * light / 256;
    pixel.y = pixel.y * light / 256;
    pixel.z = pixel.z * light / 256;
    out[index] = pixel;
}
