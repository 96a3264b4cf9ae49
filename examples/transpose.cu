// Transposes a matrix in three ways, each of which cures what `heddle profile` finds in the one before.
#include <cstdio>
#include <vector>

constexpr int N = 2048, TILE = 32, ROWS = 8;

__global__ void transpose_naive(const float *in, float *out)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        out[x * N + y + row] = in[(y + row) * N + x];
}

__global__ void transpose_tiled(const float *in, float *out)
{
    __shared__ float tile[TILE][TILE];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        tile[y + row][x] = in[(top + y + row) * N + left + x];
    __syncthreads();
    for (int row = 0; row < TILE; row += ROWS)
        out[(left + y + row) * N + top + x] = tile[x][y + row];
}

__global__ void transpose_padded(const float *in, float *out)
{
    __shared__ float tile[TILE][TILE + 1];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        tile[y + row][x] = in[(top + y + row) * N + left + x];
    __syncthreads();
    for (int row = 0; row < TILE; row += ROWS)
        out[(left + y + row) * N + top + x] = tile[x][y + row];
}

int main()
{
    std::vector<float> matrix(N * N), result(N * N);
    for (int i = 0; i < N * N; i++)
        matrix[i] = i;
    size_t bytes = matrix.size() * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);

    int wrong = 0;
    for (auto transpose : {transpose_naive, transpose_tiled, transpose_padded}) {
        cudaMemset(out, 0, bytes);
        transpose<<<dim3(N / TILE, N / TILE), dim3(TILE, ROWS)>>>(in, out);
        cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost);
        for (int i = 0; i < N * N; i++)
            wrong += result[i] != matrix[i % N * N + i / N];
    }
    cudaFree(in);
    cudaFree(out);
    printf("check       %s: %d of %d results agree\n", wrong ? "FAILED" : "PASSED", 3 * N * N - wrong,
           3 * N * N);
    return wrong != 0;
}
