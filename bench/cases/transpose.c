/* Transposes through a padded tile in shared memory. */
#include "case.h"

enum { TILE = 32 };
static int rows, cols;
static float *in, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int top = 0; top < rows; top += TILE)
        for (int x = 0; x < cols; x++)
            for (int y = top; y < top + TILE && y < rows; y++)
                out[x * rows + y] = in[y * cols + x];
}

void transpose_case(Case *c)
{
    rows = scaled_side(c, 3000, 2);
    cols = scaled_side(c, 4000, 2);
    in = random_floats(c, rows * cols, -1, 1);
    out = float_buffer(c, rows * cols);
    int_arg(c, rows);
    int_arg(c, cols);
    cover(c, (Dim){cols, rows, 1}, (Dim){TILE, TILE, 1});
    c->block.y = 8; /* each thread moves four elements */
    c->reference = reference;
}
