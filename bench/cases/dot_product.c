/* A grid-stride loop in which each thread handles about 130 elements. */
#include "case.h"

static int n;
static float *x, *y, *total;

static void reference(void)
{
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    *total += (float)sum;
}

void dot_product_case(Case *c)
{
    n = 8000000 * c->scale;
    x = random_floats(c, n, 0, 1);
    y = random_floats(c, n, 0, 1);
    total = float_buffer(c, 1);
    *total = 0;
    int_arg(c, n);
    cover(c, (Dim){240 * 256 * c->scale, 1, 1}, (Dim){256, 1, 1});
    c->reference = reference;
    c->rel_tol = 1e-5 * c->scale;
}
