/* Judges a call as cuBLAS does, and settles the type of its arithmetic. */
#include "libraries/blas/call.h"
#include "libraries/blas/types.h"

/* The products that cuBLAS has. `scale` is the type of alpha and beta. */
static const struct product {
    cublasComputeType_t compute;
    cudaDataType factors, result, scale, arithmetic;
} products[] = {
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUDA_R_64F},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
};

/* Every variant is computed at the full precision of its kind. */
static cublasComputeType_t precision_of(const struct call *call)
{
    switch (call->compute) {
    case 0:
        return call->type == CUDA_R_16F              ? CUBLAS_COMPUTE_16F
               : type_real(call->type) == CUDA_R_64F ? CUBLAS_COMPUTE_64F
                                                     : CUBLAS_COMPUTE_32F;
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUBLAS_COMPUTE_32I;
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUBLAS_COMPUTE_32F;
    default: return call->compute;
    }
}

static bool settle_product(struct call *call)
{
    cublasComputeType_t precision = precision_of(call);
    for (const struct product *row = products; row < products + COUNT_OF(products); row++)
        if (row->compute == precision && row->factors == call->a_type && row->factors == call->b_type &&
            row->result == call->c_type &&
            (row->result != CUDA_R_8I || call->operation == &operation_matmul)) {
            call->alpha_type = row->scale;
            call->type = row->arithmetic;
            return true;
        }
    return false;
}

/* The forms of level 1 that name types take one for all their vectors, and compute halves as floats. */
static bool settle_vectors(struct call *call, const struct form *form)
{
    bool is_narrow = call->x_type == CUDA_R_16F || call->x_type == CUDA_R_16BF;
    cudaDataType arithmetic = is_narrow ? CUDA_R_32F : call->x_type;
    REQUIRE(type_letter(arithmetic) >= 0 && type_real(call->type) == type_real(arithmetic), false);
    call->type = arithmetic;
    REQUIRE(!call->alpha || call->alpha_type == arithmetic, false);
    REQUIRE(!call->result || type_real(call->result_type) == type_real(call->x_type), false);
    EACH_ARGUMENT (argument, form)
        REQUIRE(argument->kind != ARGUMENT_VECTOR || argument->type == call->x_type, false);
    return true;
}

static bool is_valid(const struct call *call, const struct argument *argument, bool takes_any_increment)
{
    if (!argument->number)
        return true;
    switch (argument->kind) {
    case ARGUMENT_OPTION: return (unsigned)*argument->number < strlen(argument->letters);
    case ARGUMENT_SIZE: return *argument->number >= 0;
    case ARGUMENT_VECTOR: return *argument->number != 0 || takes_any_increment;
    case ARGUMENT_MATRIX:
    case ARGUMENT_BITS:
        return *argument->number >= MAX(1, argument->rows.length) ||
               (argument->data == &call->aux && !call->aux);
    default: return true;
    }
}

/* LAPACK's number for a parameter, in which a leading dimension follows its matrix. */
static cublasStatus_t check_arguments(const struct call *call, const struct form *form)
{
    bool takes_any_increment = form->arguments->kind == ARGUMENT_LENGTH ||
                               call->operation == &operation_dgmm || call->operation == &operation_gemv;
    int number = 0;
    EACH_ARGUMENT (argument, form) {
        number += argument->data && argument->number ? 2 : 1;
        bool valid = is_valid(call, argument, takes_any_increment);
        if (call->verdict)
            *call->verdict = valid ? 0 : -number;
        REQUIRE(valid, CUBLAS_STATUS_INVALID_VALUE);
    }
    return call->batch < 0 ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

/* A transposition in place would read what it has written. */
static bool spoils_itself(const struct call *call)
{
    return (call->c == call->a && (call->transa || call->lda != call->ldc)) ||
           (call->c == call->b && (call->transb || call->ldb != call->ldc));
}

cublasStatus_t call_check(struct call *call)
{
    const struct operation *operation = call->operation;
    struct form form;
    operation->describe(&form, call);
    TRY(check_arguments(call, &form));
    if (operation == &operation_gemm || operation == &operation_matmul)
        REQUIRE(settle_product(call), CUBLAS_STATUS_NOT_SUPPORTED);
    else if (form.arguments->kind == ARGUMENT_LENGTH)
        REQUIRE(settle_vectors(call, &form), CUBLAS_STATUS_NOT_SUPPORTED);
    else if (operation == &operation_geam)
        REQUIRE(!call->c || !spoils_itself(call), CUBLAS_STATUS_INVALID_VALUE);
    else if (operation == &operation_gels)
        REQUIRE(call->transa == CUBLAS_OP_N && call->m >= call->n, CUBLAS_STATUS_NOT_SUPPORTED);
    else if (operation == &operation_matinv)
        REQUIRE(call->n <= 32, CUBLAS_STATUS_INVALID_VALUE);
    return CUBLAS_STATUS_SUCCESS;
}
