// A register-tiled product: a block makes 128 by 128 results and a thread 8 by 8, with float4 loads and
// stores.
#define REG_BLOCK 128
#define REG_DEPTH 8
#define REG_TILE 8

__global__ void matmul_8x8(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float a_tile[REG_DEPTH][REG_BLOCK]; // transposed
    __shared__ float4 b_tile[REG_DEPTH][REG_BLOCK / 4];
    int tid = threadIdx.x;
    int row = tid / (REG_BLOCK / REG_TILE) * REG_TILE, col = tid % (REG_BLOCK / REG_TILE) * REG_TILE;
    int a_row = tid / (REG_DEPTH / 4), a_col = tid % (REG_DEPTH / 4) * 4;
    int b_row = tid / (REG_BLOCK / 4), b_col = tid % (REG_BLOCK / 4) * 4;
    a += blockIdx.y * REG_BLOCK * n;
    b += blockIdx.x * REG_BLOCK;
    out += blockIdx.y * REG_BLOCK * n + blockIdx.x * REG_BLOCK;

    float sums[REG_TILE][REG_TILE] = {{0.0f}};
    for (int base = 0; base < n; base += REG_DEPTH) {
        float4 four = *(GLOBAL const float4 *)&a[a_row * n + base + a_col];
        a_tile[a_col + 0][a_row] = four.x;
        a_tile[a_col + 1][a_row] = four.y;
        a_tile[a_col + 2][a_row] = four.z;
        a_tile[a_col + 3][a_row] = four.w;
        b_tile[b_row][b_col / 4] = *(GLOBAL const float4 *)&b[(base + b_row) * n + b_col];
        __syncthreads();
        for (int k = 0; k < REG_DEPTH; k++) {
            float left[REG_TILE], right[REG_TILE];
            for (int i = 0; i < REG_TILE; i++) {
                left[i] = a_tile[k][row + i];
                right[i] = ((SHARED const float *)b_tile[k])[col + i];
            }
            for (int i = 0; i < REG_TILE; i++)
                for (int j = 0; j < REG_TILE; j++)
                    sums[i][j] += left[i] * right[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < REG_TILE; i++)
        for (int j = 0; j < REG_TILE; j += 4)
            *(GLOBAL float4 *)&out[(row + i) * n + col + j] =
                make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
}
