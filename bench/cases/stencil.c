/* One step of five-point heat diffusion. */
#include "case.h"

static const float RATE = 0.2f;
static int n;
static float *in, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
        for (int i = y * n + 1; i < y * n + n - 1; i++)
            out[i] = in[i] + RATE * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
}

void stencil_case(Case *c)
{
    n = scaled_side(c, 4096, 2);
    in = random_floats(c, n * n, 0, 1);
    out = float_buffer(c, n * n);
    int_arg(c, n);
    int_arg(c, n);
    float_arg(c, RATE);
    cover(c, (Dim){n, n, 1}, (Dim){16, 16, 1});
    c->reference = reference;
    c->abs_tol = 1e-6;
}
