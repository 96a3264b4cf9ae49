/* The words in which operations.def describes arguments. */
#include "libraries/blas/call.h"
#include "libraries/blas/epilogue.h"
#include "libraries/blas/runs.h"
#include "libraries/blas/types.h"

// clang-format off
#define EACH(s, d, c, z) {#s "_", #d "_", #c "_", #z "_"}
#define SDCZ(stem) EACH(s##stem, d##stem, c##stem, z##stem)
#define HERMITIAN(real, complex) EACH(ss##real, ds##real, ch##complex, zh##complex)
#define CBLAS(s, d, c, z) {"cblas_" #s, "cblas_" #d, "cblas_" #c, "cblas_" #z}
#define NONE {NULL}
// clang-format on

#define BY_M (1U << AXIS_M)
#define BY_N (1U << AXIS_N)
#define BY_SIDE (call->side == CUBLAS_SIDE_LEFT ? BY_N : BY_M)

#define FIXED(length) ((struct extent){length, AXIS_NONE})
#define M ((struct extent){call->m, AXIS_M})
#define N ((struct extent){call->n, AXIS_N})
#define K FIXED(call->k)
#define ORDER (call->side == CUBLAS_SIDE_LEFT ? M : N)

#define ARGUMENT(what, ...) ((struct argument){.kind = ARGUMENT_##what, __VA_ARGS__})
#define OPTION(field, spellings) ARGUMENT(OPTION, .number = (int *)&call->field, .letters = (spellings))
#define TRANS(field) OPTION(field, "NTC")
#define UPLO OPTION(uplo, "LU")
#define SIDE OPTION(side, "LR")
#define TRIANGLE UPLO, TRANS(transa), OPTION(diag, "NU")
#define SIZE(field) ARGUMENT(SIZE, .number = &call->field)
#define LENGTH ARGUMENT(LENGTH, .number = &call->n)

#define DATA(what, field, its_type, its_rows, its_columns, ...)                                            \
    ARGUMENT(what, .data = &call->field, .type = (its_type), .rows = (its_rows), .columns = (its_columns), \
             __VA_ARGS__)
#define TYPED_SCALARS(field, type, count) DATA(SCALAR, field, type, FIXED(count), FIXED(1), )
#define SCALARS(field, count) TYPED_SCALARS(field, call->alpha_type, count)
#define SCALAR(field) SCALARS(field, 1)
#define REAL(field) TYPED_SCALARS(field, type_real(call->alpha_type), 1)
#define RESULT(type) OUT(TYPED_SCALARS(result, type, 1))
#define ALPHA SCALAR(alpha)
#define BETA SCALAR(beta)
#define LIST(field, count) DATA(LIST, field, CUDA_R_32I, FIXED(count), FIXED(1), .stride = (count))

#define OPERAND(what, field, rows, columns, step) \
    DATA(what, field, call->field##_type, rows, columns, .stride = call->stride_##field, .number = (step))
#define DENSE(field, count) OPERAND(DENSE, field, FIXED(count), FIXED(1), NULL)
#define PACKED(field) DENSE(field, call->n *(call->n + INT64_C(1)) / 2)
#define VECTOR(field, length) OPERAND(VECTOR, field, FIXED(1), length, &call->inc##field)
/* Some routines of level 1 take a vector that runs backwards for an empty one. */
#define FORWARD(field) VECTOR(field, call->inc##field > 0 ? N : FIXED(0))
#define MATRIX(field, rows, columns) OPERAND(MATRIX, field, rows, columns, &call->ld##field)
#define MATRIX_OR_BITS(field, is_bits) \
    ((is_bits) ? OPERAND(BITS, field, M, N, &call->ld##field) : MATRIX(field, M, N))
#define TURNED(field, option, rows, columns) \
    MATRIX(field, call->option ? (columns) : (rows), call->option ? (rows) : (columns))
#define BAND(field, beside) MATRIX(field, FIXED((beside) + INT64_C(1)), N)
#define OUT(argument) written(argument, true)
#define OUT_IF(condition, argument) written(argument, condition)

#define AT_ZERO(rule, alpha) ruled(alpha, rule)
#define ALWAYS(alpha) AT_ZERO(ZERO_MULTIPLIES, alpha)
#define UNLESS_IDLE(alpha) AT_ZERO(ZERO_SKIPS_IF_IDLE, alpha)
#define IF_ON_DEVICE(condition, alpha) AT_ZERO((condition) ? ZERO_SKIPS_FROM_HOST : ZERO_SKIPS, alpha)
#define IS_REAL (type_real(call->type) == call->type)

#define X_INTO_Y VECTOR(x, N), BETA, OUT(VECTOR(y, N))
#define PRODUCT(alpha)                                                                       \
    TRANS(transa), TRANS(transb), SIZE(m), SIZE(n), SIZE(k), alpha, TURNED(a, transa, M, K), \
        TURNED(b, transb, K, N)
#define SYMMETRIC "NTT"
#define RANK_K(letters) UPLO, OPTION(transa, letters), SIZE(n), SIZE(k)
#define FACTOR(field) TURNED(field, transa, N, K)

static struct argument written(struct argument argument, bool is_written)
{
    argument.is_written = is_written;
    return argument;
}

static struct argument ruled(struct argument alpha, enum zero_alpha rule)
{
    alpha.at_zero = rule;
    return alpha;
}

#define OPERATION(name, its_symbols, how, axes, ...)                  \
    static void describe_##name(struct form *form, struct call *call) \
    {                                                                 \
        *form = (struct form){axes, {__VA_ARGS__}};                   \
    }                                                                 \
    struct operation operation_##name = {                             \
        .symbols = its_symbols, .describe = describe_##name, .run = run_##how};
#include "libraries/blas/operations.def"
