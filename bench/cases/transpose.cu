#define TR_TILE 32
#define TR_ROWS 8

__global__ void transpose(GLOBAL const float *in, GLOBAL float *out, int rows, int cols)
{
    __shared__ float tile[TR_TILE][TR_TILE + 1];
    int col = blockIdx.x * TR_TILE + threadIdx.x;
    int row = blockIdx.y * TR_TILE + threadIdx.y;
    for (int r = 0; r < TR_TILE; r += TR_ROWS)
        if (col < cols && row + r < rows)
            tile[threadIdx.y + r][threadIdx.x] = in[(row + r) * cols + col];
    __syncthreads();
    int out_col = blockIdx.y * TR_TILE + threadIdx.x;
    int out_row = blockIdx.x * TR_TILE + threadIdx.y;
    for (int r = 0; r < TR_TILE; r += TR_ROWS)
        if (out_col < rows && out_row + r < cols)
            out[(out_row + r) * rows + out_col] = tile[threadIdx.x][threadIdx.y + r];
}
