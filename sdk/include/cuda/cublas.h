/* The legacy API of cuBLAS: no handles, letters for options, scalars by value, and a status to ask for. */
#ifndef CUBLAS_H_
#define CUBLAS_H_

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h give the same names different parameters: include only one"
#endif

#include "cublas_api.h"

typedef cublasStatus_t cublasStatus;

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus cublasInit(void);
cublasStatus cublasShutdown(void);
cublasStatus cublasGetError(void);
cublasStatus cublasGetVersion(int *version);
cublasStatus cublasAlloc(int n, int element_bytes, void **pointer);
cublasStatus cublasFree(void *pointer);
cublasStatus cublasSetKernelStream(cudaStream_t stream);

/* These differ from their successors by more than the table can say. */
void cublasSrotg(float *a, float *b, float *cosine, float *sine);
void cublasDrotg(double *a, double *b, double *cosine, double *sine);
void cublasCrotg(cuComplex *a, cuComplex b, float *cosine, cuComplex *sine);
void cublasZrotg(cuDoubleComplex *a, cuDoubleComplex b, double *cosine, cuDoubleComplex *sine);
void cublasStrmm(char side, char uplo, char transa, char diag, int m, int n, float alpha, const float *a,
                 int lda, float *b, int ldb);
void cublasDtrmm(char side, char uplo, char transa, char diag, int m, int n, double alpha, const double *a,
                 int lda, double *b, int ldb);
void cublasCtrmm(char side, char uplo, char transa, char diag, int m, int n, cuComplex alpha,
                 const cuComplex *a, int lda, cuComplex *b, int ldb);
void cublasZtrmm(char side, char uplo, char transa, char diag, int m, int n, cuDoubleComplex alpha,
                 const cuDoubleComplex *a, int lda, cuDoubleComplex *b, int ldb);

#define __BLAS_LEGACY
#define __BLAS_DECLARE_CLASSIC(name, parameters) void name parameters;
#define __BLAS_DECLARE_V2(name, parameters)
#define __BLAS_DECLARE_PLAIN(name, parameters)
#define __BLAS_DECLARE_ARRAYS(name, parameters)
#define __BLAS(kind, name, operation, parameters, arguments) __BLAS_DECLARE_##kind(name, parameters)
#define __BLAS_VALUED(type, name, operation, parameters, arguments) type name parameters;
#include "tables/blas.def"
#undef __BLAS
#undef __BLAS_VALUED
#undef __BLAS_LEGACY

#ifdef __cplusplus
}
#endif

#endif
