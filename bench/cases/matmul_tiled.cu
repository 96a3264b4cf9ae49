#define MM_TILE 16

__global__ void matmul_tiled(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float a_tile[MM_TILE][MM_TILE];
    __shared__ float b_tile[MM_TILE][MM_TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * MM_TILE + y;
    int col = blockIdx.x * MM_TILE + x;
    float dot = 0.0f;
    for (int base = 0; base < n; base += MM_TILE) {
        a_tile[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0.0f;
        b_tile[y][x] = base + y < n && col < n ? b[(base + y) * n + col] : 0.0f;
        __syncthreads();
        for (int k = 0; k < MM_TILE; k++)
            dot += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (row < n && col < n)
        out[row * n + col] = dot;
}
