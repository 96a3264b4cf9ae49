/* A loop that each thread leaves at its own time. */
#include "case.h"

enum { LIMIT = 256 };
static int n, *steps;

static void reference(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            float c_re = -2 + 3.0f * x / n, c_im = -1.25f + 2.5f * y / n, re = 0, im = 0;
            int step = 0;
            for (; step < LIMIT && re * re + im * im <= 4; step++) {
                float next = re * re - im * im + c_re;
                im = 2 * re * im + c_im;
                re = next;
            }
            steps[y * n + x] = step;
        }
}

void mandelbrot_case(Case *c)
{
    n = scaled_side(c, 1024, 2);
    steps = int_buffer(c, n * n);
    int_arg(c, n);
    int_arg(c, n);
    int_arg(c, LIMIT);
    cover(c, (Dim){n, n, 1}, (Dim){16, 16, 1});
    c->reference = reference;
    c->outliers = 0.005; /* on the set's edge the count depends on which products are fused */
}
