/* The legacy API calls the other one, with a handle that the process shares. */
#include "libraries/blas/handle.h"

#include <ctype.h>
#include <cuda/cublas.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cublasHandle_t shared;
static _Thread_local cublasStatus_t last_error;

/* Programs often leave cublasInit out. */
static cublasHandle_t handle(void)
{
    HOLD(&lock);
    if (!shared)
        cublasCreate_v2(&shared);
    return shared;
}

EXPORT cublasStatus cublasInit(void)
{
    return handle() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

EXPORT cublasStatus cublasShutdown(void)
{
    HOLD(&lock);
    cublasHandle_t old = shared;
    shared = NULL;
    return cublasDestroy_v2(old);
}

EXPORT cublasStatus cublasGetError(void)
{
    cublasStatus status = last_error;
    last_error = CUBLAS_STATUS_SUCCESS;
    return status;
}

EXPORT cublasStatus cublasGetVersion(int *version)
{
    return cublasGetVersion_v2(NULL, version);
}

EXPORT cublasStatus cublasAlloc(int n, int element_bytes, void **pointer)
{
    REQUIRE(n > 0 && element_bytes > 0 && pointer, CUBLAS_STATUS_INVALID_VALUE);
    return cudaMalloc(pointer, (size_t)n * element_bytes) ? CUBLAS_STATUS_ALLOC_FAILED
                                                          : CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus cublasFree(void *pointer)
{
    return cudaFree(pointer) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus cublasSetKernelStream(cudaStream_t stream)
{
    return cublasSetStream_v2(handle(), stream);
}

static void note(cublasStatus_t status)
{
    if (status)
        last_error = status;
}

/* An unknown letter becomes a value that the routine refuses. */
static unsigned option(const char *parameter, const void *letter)
{
    const char *letters = !strcmp(parameter, "uplo")   ? "LU"
                          : !strcmp(parameter, "side") ? "LR"
                          : !strcmp(parameter, "diag") ? "NU"
                                                       : "NTC";
    const char *found = strchrnul(letters, toupper(*(const unsigned char *)letter));
    return found - letters;
}

#define TRANSLATE(name)             \
    _Generic(name,                  \
        char: option(#name, &name), \
        float: &name,               \
        double: &name,              \
        cuComplex: &name,           \
        cuDoubleComplex: &name,     \
        default: name)
#define FORWARD(name, ...) note(__BLAS_SYMBOL_V2(name)(handle(), MAP(TRANSLATE, __VA_ARGS__)))

#define IRREGULAR(letter, Type, Real, Second)                                                                \
    EXPORT void cublas##letter##rotg(Type *a, Second b, Real *cosine, Type *sine)                            \
    {                                                                                                        \
        FORWARD(cublas##letter##rotg, a, b, cosine, sine);                                                   \
    }                                                                                                        \
    EXPORT void cublas##letter##trmm(char side, char uplo, char transa, char diag, int m, int n, Type alpha, \
                                     const Type *a, int lda, Type *b, int ldb)                               \
    {                                                                                                        \
        FORWARD(cublas##letter##trmm, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb, b, ldb);        \
    }

IRREGULAR(S, float, float, float *)
IRREGULAR(D, double, double, double *)
IRREGULAR(C, cuComplex, float, cuComplex)
IRREGULAR(Z, cuDoubleComplex, double, cuDoubleComplex)

#define DEFINE_CLASSIC(name, parameters, arguments) \
    EXPORT void name parameters                     \
    {                                               \
        FORWARD(name, __BLAS_LIST arguments);       \
    }
#define DEFINE_V2(name, parameters, arguments)
#define DEFINE_PLAIN DEFINE_V2
#define DEFINE_ARRAYS DEFINE_V2

#define __BLAS_LEGACY
#define __BLAS(kind, name, operation, parameters, arguments) DEFINE_##kind(name, parameters, arguments)
#define __BLAS_VALUED(type, name, operation, parameters, arguments) \
    EXPORT type name parameters                                     \
    {                                                               \
        type value = {0}, *result = &value;                         \
        FORWARD(name, __BLAS_LIST arguments, result);               \
        return value;                                               \
    }
#include <cuda/tables/blas.def>
