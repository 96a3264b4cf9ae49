__global__ void matmul_naive(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && col < n) {
        float dot = 0.0f;
        for (int k = 0; k < n; k++)
            dot += a[row * n + k] * b[k * n + col];
        out[row * n + col] = dot;
    }
}
