/* Times a product of matrices: by cublasSgemm if THROUGH_CUBLAS is defined, and otherwise by OpenBLAS itself.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 1024, RUNS = 30 };

static const float one = 1, zero = 0;

#ifdef THROUGH_CUBLAS
#include <cublas_v2.h>

static float *allocate(void)
{
    void *matrix = NULL;
    cudaMallocManaged(&matrix, sizeof(float[N][N]), cudaMemAttachGlobal);
    return matrix;
}

static void multiply(const float *a, const float *b, float *c)
{
    static cublasHandle_t handle;
    if (!handle)
        cublasCreate(&handle);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, b, N, &zero, c, N);
    cudaDeviceSynchronize();
}
#else
#include <cblas.h>

static float *allocate(void)
{
    return aligned_alloc(4096, sizeof(float[N][N]));
}

static void multiply(const float *a, const float *b, float *c)
{
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, one, a, N, b, N, zero, c, N);
}
#endif

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int count_wrong(const float *a, const float *b, const float *c)
{
    int wrong = 0;
    for (int i = 0; i < N * N; i += 997) {
        float sum = 0;
        for (int k = 0; k < N; k++)
            sum += a[i % N + k * N] * b[k + i / N * N];
        wrong += sum != c[i];
    }
    return wrong;
}

int main(void)
{
    float *a = allocate(), *b = allocate(), *c = allocate();
    if (!a || !b || !c)
        return 1;
    for (int i = 0; i < N * N; i++)
        a[i] = (float)(i % 7), b[i] = (float)(i % 5);
    double best = 1e30;
    for (int run = 0; run < RUNS; run++) {
        double start = milliseconds();
        multiply(a, b, c);
        double taken = milliseconds() - start;
        best = taken < best ? taken : best;
    }
    printf("kernel %.3f ms\n", best);
    return count_wrong(a, b, c) > 0;
}
