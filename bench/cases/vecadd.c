/* A sum of two vectors: bound by memory. */
#include "case.h"

static int count;
static float *x, *y, *sum;

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        sum[i] = x[i] + y[i];
}

void vecadd_case(Case *c)
{
    count = 10000000 * c->scale;
    x = random_floats(c, count, -1, 1);
    y = random_floats(c, count, -1, 1);
    sum = float_buffer(c, count);
    int_arg(c, count);
    cover(c, (Dim){count, 1, 1}, (Dim){256, 1, 1});
    c->reference = reference;
}
