/* cuBLASLt's descriptors are structs with a field for each attribute. On a GPU they are NVIDIA's. */
#ifndef HEDDLE_BLAS_DESCRIPTORS_H
#define HEDDLE_BLAS_DESCRIPTORS_H

#include "libraries/vendor.h"

#include <cuda/cublasLt.h>

enum { TYPE_UNSET = -1 };

#define DESCRIPTOR(kind, Stem, ...) \
    struct kind {                   \
        __VA_ARGS__                 \
    };                              \
    _Static_assert(sizeof(struct kind) <= sizeof(Stem##Opaque_t), "it must fit the program's own storage");
#define ATTRIBUTE(kind, name, type, initial) type name;
#include "libraries/blas/lt_attributes.def"
#undef DESCRIPTOR
#undef ATTRIBUTE

#define LAYOUT(layout, name) (((struct MATRIX_LAYOUT *)(layout))->name)
#define MATMUL(matmul, name) (((struct MATMUL_DESC *)(matmul))->name)
#define TRANSFORM(transform, name) (((struct MATRIX_TRANSFORM_DESC *)(transform))->name)

#define VENDOR_LT_CALL(...) HAND_OVER(VENDOR_LT, CUBLAS_STATUS_NOT_INITIALIZED, __VA_ARGS__)
#define UNLESS_ON_GPU(...)                                                                       \
    do {                                                                                         \
        if (!heddle_device_is_cpu())                                                             \
            return vendor_enter() ? VENDOR_LT_CALL(__VA_ARGS__) : CUBLAS_STATUS_NOT_INITIALIZED; \
    } while (0)

#endif
