/* To make OpenBLAS work such a product out, the 0 goes into a copy of one factor, and alpha becomes 1. */
#include "libraries/blas/zero_alpha.h"

#include "libraries/blas/types.h"

static const float single_one[2] = {1};
static const double double_one[2] = {1};

static bool is_single(const struct call *call)
{
    return type_real(call->type) == CUDA_R_32F;
}

static double part_of(const struct call *call, const void *numbers, size_t index)
{
    return is_single(call) ? ((const float *)numbers)[index] : ((const double *)numbers)[index];
}

static const struct argument *find(const struct form *form, const void **field)
{
    EACH_ARGUMENT (argument, form)
        if (argument->data == field)
            return argument;
    return NULL;
}

static bool equals(const struct call *call, const struct argument *scalar, double value)
{
    bool is_complex = type_real(scalar->type) != scalar->type;
    return part_of(call, *scalar->data, 0) == value && (!is_complex || part_of(call, *scalar->data, 1) == 0);
}

/* The rule for this call: it skips, it multiplies, or it is idle. */
static enum zero_alpha find_rule(struct call *call, const struct form *form)
{
    const struct argument *alpha = find(form, &call->alpha);
    if (!alpha || alpha->at_zero == ZERO_SKIPS || !equals(call, alpha, 0))
        return ZERO_SKIPS;
    if (call->scalars_on_device || alpha->at_zero == ZERO_MULTIPLIES)
        return ZERO_MULTIPLIES;
    if (alpha->at_zero == ZERO_SKIPS_FROM_HOST)
        return ZERO_SKIPS;
    return equals(call, find(form, &call->beta), 1) ? ZERO_SKIPS_IF_IDLE : ZERO_MULTIPLIES;
}

/* The last matrix if there is one: OpenBLAS may pass over a vector's zeros, and a triangle's diagonal may be
 * implied. Returns null if the program has left out a factor. */
static const struct argument *choose_factor(const struct call *call, const struct form *form)
{
    const struct argument *factor = NULL;
    EACH_ARGUMENT (argument, form) {
        if (argument->data == &call->beta) /* what follows is added to the product */
            break;
        if (argument->kind < ARGUMENT_DENSE || argument->is_written)
            continue;
        if (!*argument->data || argument->rows.length <= 0 || argument->columns.length <= 0)
            return NULL;
        if (!factor || argument->kind != ARGUMENT_VECTOR)
            factor = argument;
    }
    return factor;
}

/* With its gaps, so that it keeps its leading dimension or increment. */
static void *times_zero(const struct call *call, const struct argument *factor)
{
    size_t step = factor->number ? labs(*factor->number) : 0;
    size_t bytes = (step * (factor->columns.length - 1) + factor->rows.length) * type_bytes(call->type);
    void *copy = malloc(bytes);
    for (size_t i = 0; copy && i < bytes / type_bytes(type_real(call->type)); i++)
        if (is_single(call))
            ((float *)copy)[i] = 0 * ((const float *)*factor->data)[i];
        else
            ((double *)copy)[i] = 0 * ((const double *)*factor->data)[i];
    return copy;
}

bool zero_alpha_run(struct call *call, const struct form *form)
{
    enum zero_alpha rule = find_rule(call, form);
    if (rule == ZERO_SKIPS_IF_IDLE)
        return true;
    const struct argument *factor = rule == ZERO_MULTIPLIES ? choose_factor(call, form) : NULL;
    AUTO_FREE void *copy = factor ? times_zero(call, factor) : NULL;
    REQUIRE(copy || !factor, false);
    if (factor) {
        *factor->data = copy;
        call->alpha = is_single(call) ? (const void *)single_one : double_one;
    }
    return call->operation->run(call, form);
}
