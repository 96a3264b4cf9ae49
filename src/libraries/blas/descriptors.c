#include "libraries/blas/descriptors.h"

#include <stddef.h>

enum { ATTRIBUTES = CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE + 1 };

/* Its size is 0 if there is no such attribute. */
struct field {
    uint8_t offset, size;
};

#define DESCRIPTOR(kind, Stem, ...) static const struct field kind##_fields[ATTRIBUTES] = {__VA_ARGS__};
#define ATTRIBUTE(kind, name, type, initial) \
    [CUBLASLT_##kind##_##name] = {offsetof(struct kind, name), sizeof(type)},
#include "libraries/blas/lt_attributes.def"
#undef DESCRIPTOR
#undef ATTRIBUTE

#define DESCRIPTOR(kind, Stem, ...) static const struct kind kind##_defaults = {__VA_ARGS__};
#define ATTRIBUTE(kind, name, type, initial) .name = (initial),
#include "libraries/blas/lt_attributes.def"
#undef DESCRIPTOR
#undef ATTRIBUTE

static struct field find_field(const struct field *fields, unsigned attribute)
{
    return attribute < ATTRIBUTES ? fields[attribute] : (struct field){0};
}

static cublasStatus_t set(char *descriptor, struct field field, const void *value, size_t bytes)
{
    REQUIRE(descriptor && value && field.size > 0 && bytes == field.size, CUBLAS_STATUS_INVALID_VALUE);
    memcpy(descriptor + field.offset, value, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t get(const char *descriptor, struct field field, void *value, size_t bytes,
                          size_t *written)
{
    REQUIRE(descriptor && field.size > 0 && (bytes == 0 ? written != NULL : value && bytes == field.size),
            CUBLAS_STATUS_INVALID_VALUE);
    if (bytes > 0)
        memcpy(value, descriptor + field.offset, bytes);
    if (written)
        *written = field.size;
    return CUBLAS_STATUS_SUCCESS;
}

#define ACCESSORS(kind, Name, Attribute)                                                                  \
    EXPORT cublasStatus_t Name##Destroy(Name##_t descriptor)                                              \
    {                                                                                                     \
        UNLESS_ON_GPU(Name##Destroy, descriptor);                                                         \
        free(descriptor);                                                                                 \
        return CUBLAS_STATUS_SUCCESS;                                                                     \
    }                                                                                                     \
    EXPORT cublasStatus_t Name##SetAttribute(Name##_t descriptor, Attribute attribute, const void *value, \
                                             size_t bytes)                                                \
    {                                                                                                     \
        UNLESS_ON_GPU(Name##SetAttribute, descriptor, attribute, value, bytes);                           \
        return set((char *)descriptor, find_field(kind##_fields, attribute), value, bytes);               \
    }                                                                                                     \
    EXPORT cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void *value,       \
                                             size_t bytes, size_t *written)                               \
    {                                                                                                     \
        UNLESS_ON_GPU(Name##GetAttribute, descriptor, attribute, value, bytes, written);                  \
        return get((char *)descriptor, find_field(kind##_fields, attribute), value, bytes, written);      \
    }

ACCESSORS(MATRIX_LAYOUT, cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t)
ACCESSORS(MATMUL_DESC, cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t)
ACCESSORS(MATMUL_PREF, cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)
ACCESSORS(MATRIX_TRANSFORM_DESC, cublasLtMatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t)

/* Begins each call that makes a descriptor in the program's own `bytes`. */
#define SET_DEFAULTS(kind, Name, ...)                                     \
    UNLESS_ON_GPU(Name##Init_internal, descriptor, bytes, ##__VA_ARGS__); \
    REQUIRE(descriptor, CUBLAS_STATUS_INVALID_VALUE);                     \
    REQUIRE(bytes >= sizeof(struct kind), CUBLAS_STATUS_ALLOC_FAILED);    \
    *(struct kind *)descriptor = kind##_defaults

/* The body of each call that makes one on the heap. */
#define CREATE(Name, ...)                                   \
    UNLESS_ON_GPU(Name##Create, descriptor, ##__VA_ARGS__); \
    REQUIRE(descriptor, CUBLAS_STATUS_INVALID_VALUE);       \
    *descriptor = calloc(1, sizeof **descriptor);           \
    return *descriptor ? Name##Init(*descriptor, ##__VA_ARGS__) : CUBLAS_STATUS_ALLOC_FAILED

EXPORT cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t descriptor, size_t bytes,
                                                        cudaDataType type, uint64_t rows, uint64_t columns,
                                                        int64_t step)
{
    SET_DEFAULTS(MATRIX_LAYOUT, cublasLtMatrixLayout, type, rows, columns, step);
    LAYOUT(descriptor, TYPE) = type;
    LAYOUT(descriptor, ROWS) = rows;
    LAYOUT(descriptor, COLS) = columns;
    LAYOUT(descriptor, LD) = step;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *descriptor, cudaDataType type,
                                                 uint64_t rows, uint64_t columns, int64_t step)
{
    CREATE(cublasLtMatrixLayout, type, rows, columns, step);
}

EXPORT cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t descriptor, size_t bytes,
                                                      cublasComputeType_t compute, cudaDataType scale)
{
    SET_DEFAULTS(MATMUL_DESC, cublasLtMatmulDesc, compute, scale);
    MATMUL(descriptor, COMPUTE_TYPE) = compute;
    MATMUL(descriptor, SCALE_TYPE) = scale;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *descriptor, cublasComputeType_t compute,
                                               cudaDataType scale)
{
    CREATE(cublasLtMatmulDesc, compute, scale);
}

EXPORT cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t descriptor,
                                                            size_t bytes)
{
    SET_DEFAULTS(MATMUL_PREF, cublasLtMatmulPreference);
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *descriptor)
{
    CREATE(cublasLtMatmulPreference);
}

EXPORT cublasStatus_t cublasLtMatrixTransformDescInit_internal(cublasLtMatrixTransformDesc_t descriptor,
                                                               size_t bytes, cudaDataType scale)
{
    SET_DEFAULTS(MATRIX_TRANSFORM_DESC, cublasLtMatrixTransformDesc, scale);
    TRANSFORM(descriptor, SCALE_TYPE) = scale;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t *descriptor,
                                                        cudaDataType scale)
{
    CREATE(cublasLtMatrixTransformDesc, scale);
}
