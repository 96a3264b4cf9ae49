// MUSA: a matrix product in tiles of shared memory, and again by a plain loop.
//     heddle run examples/matmul.mu
#include "example.h"

#include <musa_runtime.h>
#include <vector>

constexpr int SIDE = 512, TILE = 16;

__global__ void multiply(float *product, const float *a, const float *b)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;

    float sum = 0;
    for (int start = 0; start < SIDE; start += TILE) {
        a_tile[y][x] = a[row * SIDE + start + x];
        b_tile[y][x] = b[(start + y) * SIDE + column];
        __syncthreads(); // the tiles are full
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads(); // nobody needs them any more
    }
    product[row * SIDE + column] = sum;
}

static void check(musaError_t status)
{
    if (status != musaSuccess)
        fail(musaGetErrorString(status));
}

int main()
{
    // Both the host and the device can use managed memory. Small whole numbers make every sum exact.
    const int count = SIDE * SIDE;
    float *a, *b, *product;
    for (float **matrix : {&a, &b, &product})
        check(musaMallocManaged(matrix, count * sizeof(float)));
    for (int i = 0; i < count; i++) {
        a[i] = rand() % 10;
        b[i] = rand() % 10;
    }

    double kernel_ms = best_milliseconds([&] {
        multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(product, a, b);
        check(musaGetLastError());
        check(musaDeviceSynchronize());
    });

    std::vector<float> expected;
    double loop_ms = best_milliseconds([&] {
        expected.assign(count, 0);
        for (int row = 0; row < SIDE; row++)
            for (int k = 0; k < SIDE; k++)
                for (int column = 0; column < SIDE; column++)
                    expected[row * SIDE + column] += a[row * SIDE + k] * b[k * SIDE + column];
    });

    int right = 0;
    for (int i = 0; i < count; i++)
        right += product[i] == expected[i];
    for (float *matrix : {a, b, product})
        check(musaFree(matrix));
    return report(right, count, kernel_ms, loop_ms);
}
