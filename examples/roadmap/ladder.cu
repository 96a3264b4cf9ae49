// One matrix product five ways, each a step up from the last, and each checked against a plain loop.
//     heddle run examples/roadmap/ladder.cu [SIDE]
#include "common.h"

#include <mma.h>

// 1. A thread for each result. Neighbouring threads read different rows, far apart in memory.
__global__ void naive(float *c, const float *a, const float *b, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// 2. The same with x and y exchanged: neighbouring threads now read neighbouring numbers.
__global__ void coalesced(float *c, const float *a, const float *b, int n)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// 3. A block fetches each tile once, into shared memory.
constexpr int TILE = 32;

__global__ void shared_tiles(float *c, const float *a, const float *b, int n)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// 4. A thread keeps several results in registers, so that each number that it reads serves several products.
constexpr int ROWS = 4, COLUMNS = 2, WARPS = 8, HEIGHT = ROWS * WARPS, WIDTH = COLUMNS * TILE;

__global__ void register_tiles(float *c, const float *a, const float *b, int n)
{
    __shared__ float a_tile[HEIGHT][TILE], b_tile[TILE][WIDTH];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    float sums[ROWS][COLUMNS] = {};
    for (int start = 0; start < n; start += TILE) {
        for (int i = 0; i < ROWS; i++)
            a_tile[y * ROWS + i][x] = a[(top + y * ROWS + i) * n + start + x];
        for (int i = 0; i < TILE / WARPS; i++)
            for (int j = 0; j < COLUMNS; j++)
                b_tile[i * WARPS + y][j * TILE + x] = b[(start + i * WARPS + y) * n + left + j * TILE + x];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLUMNS; j++)
                    sums[i][j] += a_tile[y * ROWS + i][k] * b_tile[k][j * TILE + x];
        __syncthreads();
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            c[(top + y * ROWS + i) * n + left + j * TILE + x] = sums[i][j];
}

// 5. A warp multiplies whole tiles of halves. A GPU has tensor cores for this; a CPU gains nothing by it.
__global__ void warp_tiles(float *c, const half *a, const half *b, int n)
{
    using namespace nvcuda::wmma;
    int left = blockIdx.x * 32, top = (blockIdx.y * blockDim.y + threadIdx.y) * 32;
    fragment<matrix_a, 16, 16, 16, half, row_major> from_a[2];
    fragment<matrix_b, 16, 16, 16, half, row_major> from_b[2];
    fragment<accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(from_a[i], a + (top + 16 * i) * n + k, n);
            load_matrix_sync(from_b[i], b + k * n + left + 16 * i, n);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            mma_sync(sums[i], from_a[i / 2], from_b[i % 2], sums[i]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        store_matrix_sync(c + (top + i / 2 * 16) * n + left + i % 2 * 16, sums[i], n, mem_row_major);
}

int main(int argc, char **argv)
{
    const int n = argc > 1 ? parse_number(argv[1], "the side", 64, 8192) : 1024, count = n * n;
    if (n % 64 != 0)
        fail("the side must be a multiple of 64");

    // Small whole numbers make every sum exact, in any order and in halves too.
    std::vector<float> left(count), right(count), expected(count);
    for (int i = 0; i < count; i++) {
        left[i] = rand() % 9 - 4;
        right[i] = rand() % 9 - 4;
    }
    for (int row = 0; row < n; row++)
        for (int k = 0; k < n; k++)
            for (int column = 0; column < n; column++)
                expected[row * n + column] += left[row * n + k] * right[k * n + column];
    DeviceArray<float> a(left), b(right), c(count);
    DeviceArray<half> half_a(std::vector<half>(left.begin(), left.end()));
    DeviceArray<half> half_b(std::vector<half>(right.begin(), right.end()));

    print_device();
    int passed = 0, rungs = 0;
    auto climb = [&](const char *name, auto launch) {
        c.clear();
        double ms = best_milliseconds([&] {
            launch();
            finish_kernels();
        });
        bool is_right = c.to_host() == expected;
        printf("%-15s %9.2f ms %9.1f GFLOP/s  %s\n", name, ms, 2e-6 * n * count / ms,
               is_right ? "right" : "WRONG");
        passed += is_right;
        rungs++;
    };
    const dim3 tiles(n / TILE, n / TILE), threads(TILE, TILE);
    climb("naive", [&] { naive<<<tiles, threads>>>(c, a, b, n); });
    climb("coalesced", [&] { coalesced<<<tiles, threads>>>(c, a, b, n); });
    climb("shared tiles", [&] { shared_tiles<<<tiles, threads>>>(c, a, b, n); });
    climb("register tiles",
          [&] { register_tiles<<<dim3(n / WIDTH, n / HEIGHT), dim3(TILE, WARPS)>>>(c, a, b, n); });
    climb("warp tiles", [&] { warp_tiles<<<dim3(n / 32, n / 64), dim3(32, 2)>>>(c, half_a, half_b, n); });
    printf("check       %s: %d of %d results agree\n", passed == rungs ? "PASSED" : "FAILED", passed, rungs);
    return passed == rungs ? EXIT_SUCCESS : EXIT_FAILURE;
}
