__global__ void mandelbrot(GLOBAL int *steps, int width, int height, int limit)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float c_re = -2.0f + 3.0f * x / width;
    float c_im = -1.25f + 2.5f * y / height;
    float re = 0.0f, im = 0.0f;
    int step = 0;
    while (step < limit && re * re + im * im <= 4.0f) {
        float next = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next;
        step++;
    }
    steps[y * width + x] = step;
}
