#include "libraries/blas/descriptors.h"

static const uint8_t sizes[DESCRIPTOR_KINDS][ATTRIBUTES] = {
#define ATTRIBUTE(kind, name, type) [kind][CUBLASLT_##kind##_##name] = sizeof(type),
#include "libraries/blas/lt_attributes.def"
#undef ATTRIBUTE
};

static cublasStatus_t create(void *descriptor)
{
    REQUIRE(descriptor, CUBLAS_STATUS_INVALID_VALUE);
    *(void **)descriptor = calloc(ATTRIBUTES, sizeof(union value));
    return *(void **)descriptor ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

static size_t size_of(enum descriptor_kind kind, unsigned attribute)
{
    return attribute < ATTRIBUTES ? sizes[kind][attribute] : 0;
}

static cublasStatus_t set(union value *values, size_t size, unsigned attribute, const void *value,
                          size_t bytes)
{
    REQUIRE(values && value && size > 0 && bytes == size, CUBLAS_STATUS_INVALID_VALUE);
    memcpy(&values[attribute], value, size);
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t get(const union value *values, size_t size, unsigned attribute, void *value,
                          size_t bytes, size_t *written)
{
    REQUIRE(values && size > 0 && (bytes == 0 ? written != NULL : value && bytes == size),
            CUBLAS_STATUS_INVALID_VALUE);
    if (bytes > 0)
        memcpy(value, &values[attribute], size);
    if (written)
        *written = size;
    return CUBLAS_STATUS_SUCCESS;
}

#define DESCRIPTOR(kind, Name, Attribute)                                                                 \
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
        return set((void *)descriptor, size_of(kind, attribute), attribute, value, bytes);                \
    }                                                                                                     \
    EXPORT cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void *value,       \
                                             size_t bytes, size_t *written)                               \
    {                                                                                                     \
        UNLESS_ON_GPU(Name##GetAttribute, descriptor, attribute, value, bytes, written);                  \
        return get((void *)descriptor, size_of(kind, attribute), attribute, value, bytes, written);       \
    }

DESCRIPTOR(MATRIX_LAYOUT, cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t)
DESCRIPTOR(MATMUL_DESC, cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t)
DESCRIPTOR(MATMUL_PREF, cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)
DESCRIPTOR(MATRIX_TRANSFORM_DESC, cublasLtMatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t)

EXPORT cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *descriptor, cudaDataType type,
                                                 uint64_t rows, uint64_t columns, int64_t step)
{
    UNLESS_ON_GPU(cublasLtMatrixLayoutCreate, descriptor, type, rows, columns, step);
    TRY(create(descriptor));
    LAYOUT(*descriptor, TYPE).small = type;
    LAYOUT(*descriptor, ROWS).large = (int64_t)rows;
    LAYOUT(*descriptor, COLS).large = (int64_t)columns;
    LAYOUT(*descriptor, LD).large = step;
    LAYOUT(*descriptor, BATCH_COUNT).small = 1;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *descriptor, cublasComputeType_t compute,
                                               cudaDataType scale)
{
    UNLESS_ON_GPU(cublasLtMatmulDescCreate, descriptor, compute, scale);
    TRY(create(descriptor));
    MATMUL(*descriptor, COMPUTE_TYPE).small = compute;
    MATMUL(*descriptor, SCALE_TYPE).small = scale;
    MATMUL(*descriptor, FILL_MODE).small = CUBLAS_FILL_MODE_FULL;
    MATMUL(*descriptor, EPILOGUE).small = CUBLASLT_EPILOGUE_DEFAULT;
    MATMUL(*descriptor, BIAS_DATA_TYPE).small = TYPE_UNSET;
    MATMUL(*descriptor, EPILOGUE_AUX_DATA_TYPE).small = TYPE_UNSET;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *descriptor)
{
    UNLESS_ON_GPU(cublasLtMatmulPreferenceCreate, descriptor);
    return create(descriptor);
}

EXPORT cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t *descriptor,
                                                        cudaDataType scale)
{
    UNLESS_ON_GPU(cublasLtMatrixTransformDescCreate, descriptor, scale);
    TRY(create(descriptor));
    TRANSFORM(*descriptor, SCALE_TYPE).small = scale;
    return CUBLAS_STATUS_SUCCESS;
}
