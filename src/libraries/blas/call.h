/* One call of cuBLAS or cuBLASLt, as a value. An entry point copies its parameters into the fields of the
 * same names. The call's operation then describes them as a form, from which come the checks, the division
 * among workers, the conversion of narrow types and the arguments for OpenBLAS. */
#ifndef HEDDLE_BLAS_CALL_H
#define HEDDLE_BLAS_CALL_H

#include "libraries/support.h"

#include <cuda/cublas_api.h>
#include <stdalign.h>

enum { MAX_ARGUMENTS = 14, MAX_SCALARS = 2, MAX_SCALAR_BYTES = 5 * sizeof(double) };

struct call {
    const char *name;
    struct operation *operation;
    cudaDataType type; /* of the arithmetic */
    bool has_arrays;   /* of pointers, one for each member of the batch; otherwise they lie a stride apart */
    int batch;

    cublasOperation_t transa, transb;
    cublasFillMode_t uplo;
    cublasSideMode_t side;
    cublasDiagType_t diag;
    unsigned compute; /* a cublasComputeType_t, or 0 */
    cublasGemmAlgo_t algorithm;
    int m, n, k, kl, ku;

    const void *a, *b, *c, *x, *y;
    int lda, ldb, ldc, incx, incy;
    long long stride_a, stride_b, stride_c, stride_x, stride_y;
    cudaDataType a_type, b_type, c_type, x_type, y_type;
    const void *alpha, *beta, *cosine, *sine, *rotation, *result;
    cudaDataType alpha_type, result_type;
    const void *pivots, *infos;
    int *verdict; /* on the host: 0, or minus the number of a bad parameter */

    /* cuBLASLt's. Its bias is x. */
    unsigned epilogue;
    const void *d, *aux;
    int ldd, ldaux;
    long long stride_d, stride_aux;
    cudaDataType d_type, aux_type;

    /* The submission fills in the rest. */
    bool scalars_on_device;
    int parts[2];   /* into which m and n are cut */
    void *function; /* OpenBLAS's */
    alignas(double) char held[MAX_SCALARS][MAX_SCALAR_BYTES];
};

enum axis { AXIS_M, AXIS_N, AXIS_NONE };

struct extent {
    int64_t length;
    enum axis axis; /* that it is cut with */
};

enum argument_kind {
    ARGUMENT_END,
    ARGUMENT_OPTION,
    ARGUMENT_SIZE,
    ARGUMENT_LENGTH, /* of level 1, which takes any length and any increment */
    ARGUMENT_SCALAR, /* read or written on the host or on the device, as the pointer mode says */
    ARGUMENT_LIST,   /* of integers; those of a batch follow one another */
    ARGUMENT_DENSE,
    ARGUMENT_VECTOR,
    ARGUMENT_MATRIX,
    ARGUMENT_BITS, /* a matrix of them */
};

/* Whether cuBLAS leaves out a product whose alpha is 0, or works it out and so lets its NaN through. */
enum zero_alpha {
    ZERO_SKIPS,
    ZERO_SKIPS_FROM_HOST, /* if the scalars are there */
    ZERO_SKIPS_IF_IDLE,   /* and if beta is 1 too */
    ZERO_MULTIPLIES,
};

/* It points into its call. */
struct argument {
    enum argument_kind kind;
    int *number;         /* an option, a size, a leading dimension or an increment */
    const char *letters; /* Fortran's for each value of an option; a space if that value is refused */
    const void **data;
    cudaDataType type;
    long long stride;
    struct extent rows, columns;
    bool is_written;
    enum zero_alpha at_zero; /* only for alpha */
};

struct form {
    unsigned cuts; /* a bit for each axis along which the work falls into independent parts */
    struct argument arguments[MAX_ARGUMENTS + 1];
};

#define EACH_ARGUMENT(argument, form) \
    for (const struct argument *argument = (form)->arguments; argument->kind; argument++)

struct operation {
    const char *symbols[4]; /* OpenBLAS's, for S, D, C and Z */
    void (*describe)(struct form *form, struct call *call);
    /* Its operands are in reach, and have the arithmetic's type. Returns false if memory ran out. */
    bool (*run)(struct call *call, const struct form *form);
    void *_Atomic functions[4];
};

#define OPERATION(name, ...) extern struct operation operation_##name;
#include "libraries/blas/operations.def"
#undef OPERATION

cublasStatus_t call_check(struct call *call);
cublasStatus_t call_submit(struct call *call, cudaStream_t stream, int workers);
/* The routine of every call. */
bool call_run(const void *arguments, uint64_t unit);

#endif
