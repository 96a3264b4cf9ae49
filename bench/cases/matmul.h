/* What the matrix products share: three square matrices, their side, and the reference. */
#ifndef MATMUL_H
#define MATMUL_H
#include "case.h"

static int n;
static float *a, *b, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            out[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                out[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

static void matmul_arguments(Case *c, int side)
{
    n = scaled_side(c, side, 3);
    a = random_floats(c, n * n, -1, 1);
    b = random_floats(c, n * n, -1, 1);
    out = float_buffer(c, n * n);
    int_arg(c, n);
    c->reference = reference;
    c->abs_tol = 2e-7 * n;
}

#endif
