/* An entry point for each row of the table. */
#include "libraries/blas/handle.h"

/* Types that a routine does not name are its own. */
static struct call begin_call(const char *name, struct operation *operation, cudaDataType type,
                              bool has_arrays)
{
    return (struct call){.name = name,
                         .operation = operation,
                         .type = type,
                         .has_arrays = has_arrays,
                         .batch = 1,
                         .a_type = type,
                         .b_type = type,
                         .c_type = type,
                         .x_type = type,
                         .y_type = type,
                         .alpha_type = type,
                         .result_type = type};
}

enum { CLASSIC, V2, PLAIN, ARRAYS };

#define TAKE(field) call.field = (field)

#define ENTRY(kind, name, symbol, operation, parameters, ...)                                   \
    EXPORT cublasStatus_t symbol(cublasHandle_t handle, __BLAS_LIST parameters)                 \
    {                                                                                           \
        REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);                                         \
        if (handle->vendor) {                                                                   \
            BORROW_STREAM(handle->stream, CUBLAS_STATUS_EXECUTION_FAILED);                      \
            TRY(handle_prepare_vendor(handle, native));                                         \
            return VENDOR(symbol, handle->vendor, __VA_ARGS__);                                 \
        }                                                                                       \
        struct call call = begin_call(#name, &operation_##operation, __TYPE, (kind) == ARRAYS); \
        MAP(TAKE, __VA_ARGS__);                                                                 \
        return handle_submit(handle, &call);                                                    \
    }

#define __BLAS(kind, name, operation, parameters, arguments) \
    ENTRY(kind, name, __BLAS_SYMBOL_##kind(name), operation, parameters, __BLAS_LIST arguments)
#define __BLAS_VALUED(type, name, operation, parameters, arguments) \
    __BLAS(V2, name, operation, (__BLAS_LIST parameters, type * result), (__BLAS_LIST arguments, result))
#include <cuda/tables/blas.def>
