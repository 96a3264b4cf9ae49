#include "libraries/blas/runs.h"
#include "libraries/blas/types.h"

#include <complex.h>
#include <math.h>

enum { TILE = 32 };

/* A vector with a negative increment starts at its highest address. */
static ptrdiff_t position(ptrdiff_t index, ptrdiff_t length, ptrdiff_t increment)
{
    return (increment < 0 ? index + 1 - length : index) * increment;
}

#define T float
#define TYPED(name) s_##name
#define SIZE fabsf
#define CONJUGATE(value) (value)
#include "libraries/blas/loops.def"

#define T double
#define TYPED(name) d_##name
#define SIZE fabs
#define CONJUGATE(value) (value)
#include "libraries/blas/loops.def"

#define T float complex
#define TYPED(name) c_##name
#define SIZE(value) (fabsf(crealf(value)) + fabsf(cimagf(value)))
#define CONJUGATE conjf
#include "libraries/blas/loops.def"

#define T double complex
#define TYPED(name) z_##name
#define SIZE(value) (fabs(creal(value)) + fabs(cimag(value)))
#define CONJUGATE conj
#include "libraries/blas/loops.def"

const struct loops *loops_for(const struct call *call)
{
    static const struct loops *const all[] = {&s_loops, &d_loops, &c_loops, &z_loops};
    return all[MAX(type_letter(call->type), 0)];
}
