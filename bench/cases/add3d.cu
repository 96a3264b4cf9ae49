__global__ void add3d(GLOBAL const float *p, GLOBAL const float *q, GLOBAL float *sum, int width, int height,
                      int depth)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < width && y < height && z < depth) {
        int cell = (z * height + y) * width + x;
        sum[cell] = p[cell] + q[cell];
    }
}
