// The kernel of matmul.py, line for line, for an m by k and a k by n matrix.
#define TILE 16

extern "C" __global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int col = blockIdx.x * blockDim.x + tx, row = blockIdx.y * blockDim.y + ty;
    float total = 0;
    for (int start = 0; start < k; start += TILE) {
        left[ty][tx] = 0;
        right[ty][tx] = 0;
        if (row < m && start + tx < k)
            left[ty][tx] = a[row * k + start + tx];
        if (col < n && start + ty < k)
            right[ty][tx] = b[(start + ty) * n + col];
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            total += left[ty][i] * right[i][tx];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = total;
}
