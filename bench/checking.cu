// The two runs on which the checker's cost is measured. Prints "name value" lines, for the targets script.
// Usage: checking vector|matrix SIZE
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vector>

enum { TILE = 16 };

__global__ void add(float *c, const float *a, const float *b, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

__global__ void multiply(float *c, const float *a, const float *b, int n)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

static double milliseconds()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

static double peak_megabytes()
{
    FILE *status = fopen("/proc/self/status", "r");
    double kibibytes = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        sscanf(line, "VmHWM: %lf", &kibibytes);
    return kibibytes * 1024 / 1e6;
}

int main(int argc, char **argv)
{
    int n = argc == 3 ? atoi(argv[2]) : 0;
    if (n <= 0 || n % TILE) {
        fprintf(stderr, "usage: checking vector|matrix SIZE, a multiple of %d\n", TILE);
        return 2;
    }
    double start = milliseconds();
    bool is_matrix = strcmp(argv[1], "matrix") == 0;
    std::vector<float> host(is_matrix ? (size_t)n * n : n, 1);
    size_t bytes = host.size() * sizeof(float);
    float *a, *b, *c;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMalloc(&c, bytes);
    cudaMemcpy(a, host.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(b, host.data(), bytes, cudaMemcpyHostToDevice);
    if (is_matrix)
        multiply<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(c, a, b, n);
    else
        add<<<(n + 255) / 256, 256>>>(c, a, b, n);
    cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
    printf("run_ms %f\npeak_mb %f\ndata_mb %f\n", milliseconds() - start, peak_megabytes(), 4 * bytes / 1e6);
    return host.back() != (is_matrix ? n : 2);
}
