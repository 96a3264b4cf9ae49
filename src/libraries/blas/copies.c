/* Vectors and matrices to and from the device. */
#include "libraries/support.h"

#include <cuda/cublas_api.h>

/* A null stream means that the copy is not asynchronous. */
static cublasStatus_t copy(int rows, int columns, int element_bytes, const void *from, int from_step,
                           void *to, int to_step, const cudaStream_t *stream)
{
    REQUIRE(rows >= 0 && columns >= 0 && element_bytes > 0 && from_step > 0 && to_step > 0,
            CUBLAS_STATUS_INVALID_VALUE);
    if (rows == 0 || columns == 0)
        return CUBLAS_STATUS_SUCCESS;
    size_t bytes = element_bytes, width = rows * bytes, height = columns;
    size_t from_pitch = from_step * bytes, to_pitch = to_step * bytes;
    cudaError_t status;
    if (height == 1 || (from_pitch == width && to_pitch == width))
        status = stream ? cudaMemcpyAsync(to, from, width * height, cudaMemcpyDefault, *stream)
                        : cudaMemcpy(to, from, width * height, cudaMemcpyDefault);
    else
        status = stream ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault,
                                            *stream)
                        : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault);
    return status ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPIES(direction, suffix, stream, ...)                                                             \
    EXPORT cublasStatus_t cublas##direction##Vector##suffix(int n, int element_bytes, const void *x,       \
                                                            int incx, void *y, int incy, ##__VA_ARGS__)    \
    {                                                                                                      \
        return copy(1, n, element_bytes, x, incx, y, incy, stream);                                        \
    }                                                                                                      \
    EXPORT cublasStatus_t cublas##direction##Matrix##suffix(                                               \
        int rows, int columns, int element_bytes, const void *a, int lda, void *b, int ldb, ##__VA_ARGS__) \
    {                                                                                                      \
        return copy(rows, columns, element_bytes, a, lda, b, ldb, stream);                                 \
    }

COPIES(Set, , NULL)
COPIES(Get, , NULL)
COPIES(Set, Async, &stream, cudaStream_t stream)
COPIES(Get, Async, &stream, cudaStream_t stream)
