/* Handles and their settings, and what else cuBLAS has that is no routine. */
#include "libraries/blas/handle.h"

#include "libraries/blas/openblas.h"

EXPORT cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    REQUIRE(handle, CUBLAS_STATUS_INVALID_VALUE);
    *handle = NULL;
    struct cublasContext made = {.workers = device_workers()};
    bool is_cpu = heddle_device_is_cpu();
    REQUIRE(made.workers > 0 && (is_cpu ? openblas_open() : vendor_enter()), CUBLAS_STATUS_NOT_INITIALIZED);
    if (!is_cpu)
        TRY(VENDOR(cublasCreate_v2, &made.vendor));
    *handle = malloc(sizeof made);
    REQUIRE(*handle, CUBLAS_STATUS_ALLOC_FAILED);
    **handle = made;
    return CUBLAS_STATUS_SUCCESS;
}

/* Programs count on its waiting, as NVIDIA's does when it frees its workspace. */
EXPORT cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    cublasHandle_t vendor = handle->vendor;
    free(handle);
    if (vendor)
        return VENDOR(cublasDestroy_v2, vendor);
    cudaDeviceSynchronize();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t handle_submit(cublasHandle_t handle, struct call *call)
{
    TRY(call_check(call));
    call->scalars_on_device = handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
    return call_submit(call, handle->stream, handle->workers);
}

cublasStatus_t handle_prepare_vendor(cublasHandle_t handle, cudaStream_t native)
{
    if (native == handle->native)
        return CUBLAS_STATUS_SUCCESS;
    handle->native = native;
    TRY(VENDOR(cublasSetStream_v2, handle->vendor, handle->native));
    return handle->workspace ? cublasSetWorkspace_v2(handle, handle->workspace, handle->workspace_bytes)
                             : CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    handle->workspace = workspace;
    handle->workspace_bytes = bytes;
    return handle->vendor ? VENDOR(cublasSetWorkspace_v2, handle->vendor, workspace, bytes)
                          : CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    handle->stream = stream;
    if (!handle->vendor || !handle->workspace)
        return CUBLAS_STATUS_SUCCESS;
    handle->workspace = NULL;
    handle->native = NULL;
    return VENDOR(cublasSetStream_v2, handle->vendor, NULL);
}

#define GETTER(name, Type, field)                                             \
    EXPORT cublasStatus_t cublasGet##name(cublasHandle_t handle, Type *value) \
    {                                                                         \
        REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);                       \
        REQUIRE(value, CUBLAS_STATUS_INVALID_VALUE);                          \
        *value = handle->field;                                               \
        return CUBLAS_STATUS_SUCCESS;                                         \
    }

#define SETTING(name, Type, field, is_valid)                                 \
    GETTER(name, Type, field)                                                \
    EXPORT cublasStatus_t cublasSet##name(cublasHandle_t handle, Type value) \
    {                                                                        \
        REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);                      \
        REQUIRE(is_valid, CUBLAS_STATUS_INVALID_VALUE);                      \
        if (handle->vendor)                                                  \
            TRY(VENDOR(cublasSet##name, handle->vendor, value));             \
        handle->field = value;                                               \
        return CUBLAS_STATUS_SUCCESS;                                        \
    }

GETTER(Stream_v2, cudaStream_t, stream)
SETTING(PointerMode_v2, cublasPointerMode_t, pointer_mode, value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(MathMode, cublasMath_t, math_mode, value < 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, value <= CUBLAS_ATOMICS_ALLOWED)
SETTING(SmCountTarget, int, processor_target, value >= 0)

EXPORT cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version)
{
    (void)handle;
    REQUIRE(version, CUBLAS_STATUS_INVALID_VALUE);
    *version = CUBLAS_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasGetProperty(libraryPropertyType property, int *value)
{
    REQUIRE(give_version_part(value, property, CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH),
            CUBLAS_STATUS_INVALID_VALUE);
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT size_t cublasGetCudartVersion(void)
{
    return CUDART_VERSION;
}

static const struct description {
    cublasStatus_t status;
    const char *cuda_name, *musa_name, *text;
} descriptions[] = {
#define STATUS(name, text) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, "MUBLAS_STATUS_" #name, text}
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library was not initialized"),
    STATUS(ALLOC_FAILED, "there is too little memory"),
    STATUS(INVALID_VALUE, "an argument is out of range"),
    STATUS(ARCH_MISMATCH, "the device lacks a feature that the call needs"),
    STATUS(MAPPING_ERROR, "the device's memory could not be reached"),
    STATUS(EXECUTION_FAILED, "the work failed on the device"),
    STATUS(INTERNAL_ERROR, "the library failed"),
    STATUS(NOT_SUPPORTED, "the call is not supported with these arguments"),
    STATUS(LICENSE_ERROR, "a licence is missing"),
};

static struct description describe(cublasStatus_t status)
{
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (descriptions[i].status == status)
            return descriptions[i];
    return (struct description){status, "<unknown>", "<unknown>", "<unknown>"};
}

#define DESCRIBER(name, field)                     \
    EXPORT const char *name(cublasStatus_t status) \
    {                                              \
        return describe(status).field;             \
    }

// NOLINTBEGIN(misc-use-internal-linkage)
DESCRIBER(cublasGetStatusName, cuda_name)
DESCRIBER(cublasLtGetStatusName, cuda_name)
DESCRIBER(mublasGetStatusName, musa_name)
DESCRIBER(mublasLtGetStatusName, musa_name)
DESCRIBER(cublasGetStatusString, text)
DESCRIBER(cublasLtGetStatusString, text)
// NOLINTEND(misc-use-internal-linkage)
