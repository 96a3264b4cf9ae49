/* Factorisations and solutions, for one member of a batch. */
#include "libraries/blas/runs.h"
#include "libraries/blas/types.h"

enum { BLOCK_COLUMNS = 32 };

static bool give_info(const struct call *call, int info)
{
    if (call->infos)
        *(int *)call->infos = info;
    return true;
}

bool run_getrf(struct call *call, const struct form *form)
{
    (void)form;
    int info = 0;
    if (call->pivots)
        FORTRAN(call->function, &call->n, &call->n, call->a, &call->lda, call->pivots, &info);
    else
        info = loops_for(call)->factorise(call);
    return give_info(call, info);
}

static bool solve(const struct call *call, int columns, const void *sides, int step)
{
    AUTO_FREE int *unmoved = call->pivots ? NULL : calloc(call->n + 1, sizeof *unmoved);
    REQUIRE(call->pivots || unmoved, false);
    for (int i = 0; unmoved && i < call->n; i++)
        unmoved[i] = i + 1;
    int info;
    FORTRAN(call->function, &"NTC"[call->transa], &call->n, &columns, call->a, &call->lda,
            unmoved ? unmoved : call->pivots, sides, &step, &info);
    return true;
}

bool run_getrs(struct call *call, const struct form *form)
{
    (void)form;
    return solve(call, call->k, call->b, call->ldb);
}

bool run_getri(struct call *call, const struct form *form)
{
    (void)form;
    loops_for(call)->set_identity(call);
    return give_info(call, loops_for(call)->first_zero_pivot(call)) &&
           solve(call, call->n, call->c, call->ldc);
}

bool run_matinv(struct call *call, const struct form *form)
{
    (void)form;
    int n = call->n, step = MAX(n, 1), info = 0;
    AUTO_FREE void *factors = calloc(step * step, type_bytes(call->type));
    AUTO_FREE int *pivots = calloc(step, sizeof *pivots);
    REQUIRE(factors && pivots, false);
    copy_matrix(call, factors, step, call->a, call->lda, n, n);
    loops_for(call)->set_identity(call);
    FORTRAN(call->function, &n, &n, factors, &step, pivots, call->c, &call->ldc, &info);
    return give_info(call, info);
}

static void *make_workspace(const struct call *call, int *elements)
{
    *elements = (int)MIN((call->n + (int64_t)call->k + 1) * BLOCK_COLUMNS, INT_MAX);
    return malloc(*elements * type_bytes(call->type));
}

bool run_geqrf(struct call *call, const struct form *form)
{
    (void)form;
    int elements, info;
    AUTO_FREE void *work = make_workspace(call, &elements);
    REQUIRE(work, false);
    FORTRAN(call->function, &call->m, &call->n, call->a, &call->lda, call->b, work, &elements, &info);
    return true;
}

bool run_gels(struct call *call, const struct form *form)
{
    (void)form;
    int elements, info = 0;
    AUTO_FREE void *work = make_workspace(call, &elements);
    REQUIRE(work, false);
    FORTRAN(call->function, "N", &call->m, &call->n, &call->k, call->a, &call->lda, call->c, &call->ldc, work,
            &elements, &info);
    return give_info(call, info);
}
