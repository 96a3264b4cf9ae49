/* Rows of 1000, as at the end of a classifier. */
#include "case.h"
#include <math.h>

enum { COLS = 1000, WARP = 32 };
static int rows;
static float *in, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int start = 0; start < rows * COLS; start += COLS) {
        float largest = -INFINITY, sum = 0;
        for (int i = start; i < start + COLS; i++)
            largest = in[i] > largest ? in[i] : largest;
        for (int i = start; i < start + COLS; i++) {
            out[i] = expf(in[i] - largest);
            sum += out[i];
        }
        for (int i = start; i < start + COLS; i++)
            out[i] /= sum;
    }
}

void softmax_case(Case *c)
{
    rows = 4000 * c->scale;
    in = random_floats(c, rows * COLS, -5, 5);
    out = float_buffer(c, rows * COLS);
    int_arg(c, rows);
    int_arg(c, COLS);
    cover(c, (Dim){rows * WARP, 1, 1}, (Dim){128, 1, 1});
    c->reference = reference;
    c->rel_tol = 2e-5;
}
