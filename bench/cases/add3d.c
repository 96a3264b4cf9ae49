/* A sum of two volumes whose rows are no multiple of the block. */
#include "case.h"

enum { WIDTH = 100, HEIGHT = 100 };
static int count;
static float *p, *q, *sum;

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        sum[i] = p[i] + q[i];
}

void add3d_case(Case *c)
{
    int depth = 1000 * c->scale;
    count = WIDTH * HEIGHT * depth;
    p = random_floats(c, count, -1, 1);
    q = random_floats(c, count, -1, 1);
    sum = float_buffer(c, count);
    int_arg(c, WIDTH);
    int_arg(c, HEIGHT);
    int_arg(c, depth);
    cover(c, (Dim){WIDTH, HEIGHT, depth}, (Dim){16, 8, 8});
    c->reference = reference;
}
