/* cuBLASLt's descriptors are all alike: a value for each number of an attribute. On a GPU they are NVIDIA's.
 */
#ifndef HEDDLE_BLAS_DESCRIPTORS_H
#define HEDDLE_BLAS_DESCRIPTORS_H

#include "libraries/vendor.h"

#include <cuda/cublasLt.h>

enum descriptor_kind { MATRIX_LAYOUT, MATMUL_DESC, MATMUL_PREF, MATRIX_TRANSFORM_DESC, DESCRIPTOR_KINDS };
enum { ATTRIBUTES = 32, TYPE_UNSET = -1 };

union value {
    int32_t small;
    int64_t large;
    const void *pointer;
};

#define LAYOUT(layout, name) (((union value *)(layout))[CUBLASLT_MATRIX_LAYOUT_##name])
#define MATMUL(matmul, name) (((union value *)(matmul))[CUBLASLT_MATMUL_DESC_##name])
#define TRANSFORM(transform, name) (((union value *)(transform))[CUBLASLT_MATRIX_TRANSFORM_DESC_##name])

#define VENDOR_LT_CALL(...) HAND_OVER(VENDOR_LT, CUBLAS_STATUS_NOT_INITIALIZED, __VA_ARGS__)
#define UNLESS_ON_GPU(...)                                                                       \
    do {                                                                                         \
        if (!heddle_device_is_cpu())                                                             \
            return vendor_enter() ? VENDOR_LT_CALL(__VA_ARGS__) : CUBLAS_STATUS_NOT_INITIALIZED; \
    } while (0)

#endif
