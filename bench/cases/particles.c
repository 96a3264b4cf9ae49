/* Six floats to a particle. */
#include "case.h"

enum { X, Y, Z, VX, VY, VZ, FIELDS };
static const float STEP = 0.01f;
static int n;
static float (*in)[FIELDS], (*out)[FIELDS];

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        const float *p = in[i];
        out[i][VX] = p[VX];
        out[i][VY] = (p[Y] < 0 && p[VY] < 0 ? -0.8f * p[VY] : p[VY]) - 9.8f * STEP;
        out[i][VZ] = p[VZ];
        for (int axis = X; axis <= Z; axis++)
            out[i][axis] = p[axis] + out[i][VX + axis] * STEP;
    }
}

void particles_case(Case *c)
{
    n = 1000000 * c->scale;
    in = (float (*)[FIELDS])random_floats(c, n * FIELDS, -1, 1);
    out = (float (*)[FIELDS])float_buffer(c, n * FIELDS);
    float_arg(c, STEP);
    int_arg(c, n);
    cover(c, (Dim){n, 1, 1}, (Dim){128, 1, 1});
    c->reference = reference;
    c->abs_tol = 1e-6;
}
