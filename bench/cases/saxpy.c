/* A grid-stride loop: each thread handles about 300 elements. */
#include "case.h"

static const float ALPHA = 1.7f;
static int n;
static float *x, *y;

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] += ALPHA * x[i];
}

void saxpy_case(Case *c)
{
    n = 10000000 * c->scale;
    int_arg(c, n);
    float_arg(c, ALPHA);
    x = random_floats(c, n, -1, 1);
    y = random_floats(c, n, -1, 1);
    cover(c, (Dim){128 * 256 * c->scale, 1, 1}, (Dim){256, 1, 1});
    c->reference = reference;
    c->abs_tol = 1e-6;
}
