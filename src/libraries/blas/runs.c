/* The operations that are one call of BLAS, or nearly. */
#include "libraries/blas/runs.h"

#include "libraries/blas/types.h"

typedef const void *Address;

void fortran_call(void *function, const void *const a[FORTRAN_ARGUMENTS])
{
    void (*routine)(Address, Address, Address, Address, Address, Address, Address, Address, Address, Address,
                    Address, Address, Address) = function;
    routine(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

bool run_fortran(struct call *call, const struct form *form)
{
    const void *arguments[FORTRAN_ARGUMENTS] = {0}, **next = arguments;
    EACH_ARGUMENT (argument, form) {
        if (argument->data)
            *next++ = *argument->data;
        if (argument->letters)
            *next++ = argument->letters + *argument->number;
        else if (argument->number)
            *next++ = argument->number;
    }
    int info; /* LAPACK's last parameter */
    *next = &info;
    fortran_call(call->function, arguments);
    return true;
}

#define AS(type, ...) ((type (*)(__VA_ARGS__))call->function)

bool run_dot(struct call *call, const struct form *form)
{
    (void)form;
    int n = call->n, incx = call->incx, incy = call->incy;
    if (call->type == CUDA_R_32F)
        *(float *)call->result = AS(float, int, Address, int, Address, int)(n, call->x, incx, call->y, incy);
    else if (call->type == CUDA_R_64F)
        *(double *)call->result =
            AS(double, int, Address, int, Address, int)(n, call->x, incx, call->y, incy);
    else
        AS(void, int, Address, int, Address, int, Address)(n, call->x, incx, call->y, incy, call->result);
    return true;
}

bool run_norm(struct call *call, const struct form *form)
{
    (void)form;
    int n = call->incx > 0 ? call->n : 0;
    if (type_real(call->type) == CUDA_R_32F)
        *(float *)call->result = AS(float, int, Address, int)(n, call->x, call->incx);
    else
        *(double *)call->result = AS(double, int, Address, int)(n, call->x, call->incx);
    return true;
}

/* OpenBLAS refuses an increment of 0, so such a vector is written out. Returns false if memory ran out. */
static bool write_out(char **copy, const void **vector, int *increment, size_t length, size_t bytes)
{
    if (*increment != 0)
        return true;
    *copy = malloc(MAX(length, 1) * bytes);
    REQUIRE(*copy, false);
    for (size_t i = 0; i < length; i++)
        memcpy(*copy + i * bytes, *vector, bytes);
    *vector = *copy;
    *increment = 1;
    return true;
}

bool run_gemv(struct call *call, const struct form *form)
{
    size_t bytes = type_bytes(call->type);
    void *result = (void *)call->y;
    AUTO_FREE char *x = NULL;
    AUTO_FREE char *y = NULL;
    REQUIRE(write_out(&x, &call->x, &call->incx, call->transa ? call->m : call->n, bytes) &&
                write_out(&y, &call->y, &call->incy, call->transa ? call->n : call->m, bytes),
            false);
    run_fortran(call, form);
    if (y)
        memcpy(result, y, bytes);
    return true;
}

/* For small matrices OpenBLAS multiplies even a product that is to be left out. */
bool run_gemm(struct call *call, const struct form *form)
{
    static const double zero[2];
    if (call->k == 0 || (!call->scalars_on_device && loops_for(call)->is_zero(call->alpha))) {
        call->k = 0;
        call->alpha = zero;
    }
    return run_fortran(call, form);
}

void copy_matrix(const struct call *call, const void *to, int to_step, const void *from, int from_step,
                 int rows, int columns)
{
    size_t bytes = type_bytes(call->type);
    for (size_t j = 0; to != from && j < (size_t)columns; j++)
        memcpy((char *)to + j * to_step * bytes, (const char *)from + j * from_step * bytes, rows * bytes);
}

bool run_trmm(struct call *call, const struct form *form)
{
    if (call->b)
        copy_matrix(call, call->c, call->ldc, call->b, call->ldb, call->m, call->n);
    return run_fortran(call, form);
}

/* One triangle of a product, a column at a time. `turn` is the letter of the transposition. */
static void update_triangle(const struct call *call, const char *turn, const void *beta)
{
    size_t bytes = type_bytes(call->type);
    for (size_t j = 0; j < (size_t)call->n; j++) {
        size_t first = call->uplo == CUBLAS_FILL_MODE_LOWER ? j : 0;
        int rows = (int)(call->uplo == CUBLAS_FILL_MODE_LOWER ? call->n - j : j + 1), one = 1;
        FORTRAN(call->function, call->transa ? turn : "N", call->transa ? "N" : turn, &rows, &one, &call->k,
                call->alpha, (const char *)call->a + first * (call->transa ? call->lda : 1) * bytes,
                &call->lda, (const char *)call->b + j * (call->transa ? call->ldb : 1) * bytes, &call->ldb,
                beta, (const char *)call->c + (first + j * call->ldc) * bytes, &call->ldc);
    }
}

bool run_syrkx(struct call *call, const struct form *form)
{
    (void)form;
    update_triangle(call, "T", call->beta);
    return true;
}

bool run_herkx(struct call *call, const struct form *form)
{
    (void)form;
    size_t real_bytes = type_bytes(type_real(call->type));
    double beta[2] = {0};
    memcpy(beta, call->beta, real_bytes);
    update_triangle(call, "C", beta);
    for (size_t j = 0; j < (size_t)call->n; j++)
        memset((char *)call->c + (2 * (j + j * call->ldc) + 1) * real_bytes, 0, real_bytes);
    return true;
}

#define RUN_LOOPS(name)                                         \
    bool run_##name(struct call *call, const struct form *form) \
    {                                                           \
        (void)form;                                             \
        loops_for(call)->name(call);                            \
        return true;                                            \
    }
RUN_LOOPS(scal)
RUN_LOOPS(amax)
RUN_LOOPS(amin)
RUN_LOOPS(geam)
RUN_LOOPS(dgmm)
RUN_LOOPS(syr2)

/* cuBLAS multiplies by a complex number here too, so one part's NaN spreads to the other. */
bool run_real_scal(struct call *call, const struct form *form)
{
    double alpha[2] = {0};
    memcpy(alpha, call->alpha, type_bytes(type_real(call->type)));
    struct call complex_call = *call;
    complex_call.alpha = alpha;
    return run_scal(&complex_call, form);
}
