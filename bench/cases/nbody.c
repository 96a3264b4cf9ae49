/* The pull on each body from all the others. */
#include "case.h"
#include <math.h>

static const float SOFTENING = 0.01f;
static int n;
static float (*bodies)[4], (*pull)[4];

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = bodies[j][0] - bodies[i][0];
            float dy = bodies[j][1] - bodies[i][1];
            float dz = bodies[j][2] - bodies[i][2];
            float square = dx * dx + dy * dy + dz * dz + SOFTENING;
            float strength = bodies[j][3] / (square * sqrtf(square));
            ax += dx * strength;
            ay += dy * strength;
            az += dz * strength;
        }
        pull[i][0] = ax;
        pull[i][1] = ay;
        pull[i][2] = az;
        pull[i][3] = 0;
    }
}

void nbody_case(Case *c)
{
    n = scaled_side(c, 4096, 2);
    bodies = (float (*)[4])random_floats(c, 4 * n, 0, 1);
    pull = (float (*)[4])float_buffer(c, 4 * n);
    int_arg(c, n);
    float_arg(c, SOFTENING);
    cover(c, (Dim){n, 1, 1}, (Dim){128, 1, 1});
    c->reference = reference;
    c->abs_tol = 2e-6 * n;
    c->rel_tol = 1e-4;
}
