/* cuBLAS with handles: the symbols that end in _v2, under their plain names. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#ifdef CUBLAS_H_
#error "cublas.h and cublas_v2.h give the same names different parameters: include only one"
#endif

#include "cublas_api.h"

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2

#ifdef __cplusplus
extern "C" {
#endif

#define __BLAS_ALIAS_V2(name) __typeof__(name##_v2) name __asm__(#name "_v2");
#define __BLAS_ALIAS_CLASSIC __BLAS_ALIAS_V2
#define __BLAS_ALIAS_PLAIN(name)
#define __BLAS_ALIAS_ARRAYS(name)
#define __BLAS(kind, name, operation, parameters, arguments) __BLAS_ALIAS_##kind(name)
#define __BLAS_VALUED(type, name, operation, parameters, arguments) __BLAS_ALIAS_V2(name)
#include "tables/blas.def"
#undef __BLAS
#undef __BLAS_VALUED

#ifdef __cplusplus
}
#endif

#endif
