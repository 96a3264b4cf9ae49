/* What the block reductions share: one sum for each block. */
#ifndef REDUCE_H
#define REDUCE_H
#include "case.h"

enum { BLOCK = 256 };
static int n;
static float *in, *block_sums;

static void reference(void)
{
#pragma omp parallel for
    for (int start = 0; start < n; start += BLOCK) {
        int end = start + BLOCK < n ? start + BLOCK : n;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = start; i < end; i++)
            sum += in[i];
        block_sums[start / BLOCK] = sum;
    }
}

static void reduce_case(Case *c)
{
    n = 10000000 * c->scale;
    cover(c, (Dim){n, 1, 1}, (Dim){BLOCK, 1, 1});
    in = random_floats(c, n, 0, 1);
    block_sums = float_buffer(c, c->grid.x);
    int_arg(c, n);
    c->reference = reference;
    c->rel_tol = 1e-5;
}

#endif
