/* cuBLASLt's product: d = epilogue(alpha a b + beta c). */
#include "libraries/blas/epilogue.h"

#include "libraries/blas/runs.h"

/* GELU's approximation by tanh is x times the logistic function of x (LINEAR + CUBIC x x). */
#define LINEAR 1.5957691216057308
#define CUBIC (LINEAR * 0.044715)

#define T float
#define TYPED(name) s_##name
#define EXP expf
#include "libraries/blas/epilogue.def"

#define T double
#define TYPED(name) d_##name
#define EXP exp
#include "libraries/blas/epilogue.def"

bool run_matmul(struct call *call, const struct form *form)
{
    if (!loops_for(call)->is_zero(call->beta))
        copy_matrix(call, call->d, call->ldd, call->c, call->ldc, call->m, call->n);
    run_fortran(call, form);
    if (call->epilogue != CUBLASLT_EPILOGUE_DEFAULT)
        (call->type == CUDA_R_32F ? s_finish : d_finish)(call);
    return true;
}
