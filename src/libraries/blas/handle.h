#ifndef HEDDLE_BLAS_HANDLE_H
#define HEDDLE_BLAS_HANDLE_H

#include "libraries/blas/call.h"
#include "libraries/vendor.h"

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
    int processor_target, workers;

    /* On a GPU: NVIDIA's handle, and the stream that it was last given. */
    cublasHandle_t vendor;
    cudaStream_t native;
    void *workspace;
    size_t workspace_bytes;
};

#define VENDOR(...) HAND_OVER(VENDOR_BLAS, CUBLAS_STATUS_NOT_INITIALIZED, __VA_ARGS__)

cublasStatus_t handle_submit(cublasHandle_t handle, struct call *call);
/* Gives the vendor's handle the stream for its next call. */
cublasStatus_t handle_prepare_vendor(cublasHandle_t handle, cudaStream_t native);

/* Applies a macro to each of up to 32 words. */
#define MAP(macro, ...) RESCAN(RESCAN(RESCAN(MAP_FIRST(macro, __VA_ARGS__))))
#define MAP_FIRST(macro, first, ...) macro(first) __VA_OPT__(, MAP_LATER PARENTHESES(macro, __VA_ARGS__))
#define MAP_LATER() MAP_FIRST
#define PARENTHESES ()
#define RESCAN(...) SCAN(SCAN(SCAN(SCAN(SCAN(SCAN(SCAN(SCAN(SCAN(SCAN(__VA_ARGS__))))))))))
#define SCAN(...) __VA_ARGS__

#endif
