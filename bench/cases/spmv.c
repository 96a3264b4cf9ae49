/* Rows of 4 to 28 entries, scattered within a band. */
#include "case.h"

enum { BAND = 4096 };
static int rows, *row_start, *columns;
static float *values, *x, *y;

static void reference(void)
{
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int k = row_start[row]; k < row_start[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

void spmv_case(Case *c)
{
    rows = 250000 * c->scale;
    row_start = int_buffer(c, rows + 1);
    row_start[0] = 0;
    for (int row = 0; row < rows; row++)
        row_start[row + 1] = row_start[row] + 4 + (int)(random_bits(c) % 25);
    columns = int_buffer(c, row_start[rows]);
    for (int row = 0; row < rows; row++)
        for (int k = row_start[row]; k < row_start[row + 1]; k++)
            columns[k] = (row + (int)(random_bits(c) % BAND)) % rows;
    values = random_floats(c, row_start[rows], -1, 1);
    x = random_floats(c, rows, -1, 1);
    y = float_buffer(c, rows);
    int_arg(c, rows);
    cover(c, (Dim){rows, 1, 1}, (Dim){128, 1, 1});
    c->reference = reference;
    c->abs_tol = 1e-5;
}
