/* Rows of 768, as in a small transformer. */
#include "case.h"
#include <math.h>

enum { COLS = 768, BLOCK = 256 };
static int rows;
static float *in, *gain, *bias, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int start = 0; start < rows * COLS; start += COLS) {
        const float *row = in + start;
        float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < COLS; i++)
            sum += row[i];
        float mean = sum / COLS;
#pragma omp simd reduction(+ : squares)
        for (int i = 0; i < COLS; i++)
            squares += (row[i] - mean) * (row[i] - mean);
        float scale = 1 / sqrtf(squares / COLS + 1e-5f);
        for (int i = 0; i < COLS; i++)
            out[start + i] = (row[i] - mean) * scale * gain[i] + bias[i];
    }
}

void layernorm_case(Case *c)
{
    rows = 4096 * c->scale;
    in = random_floats(c, rows * COLS, -1, 3);
    gain = random_floats(c, COLS, 0.5f, 1.5f);
    bias = random_floats(c, COLS, -1, 1);
    out = float_buffer(c, rows * COLS);
    int_arg(c, COLS);
    cover(c, (Dim){rows * BLOCK, 1, 1}, (Dim){BLOCK, 1, 1});
    c->reference = reference;
    c->abs_tol = 2e-5;
}
