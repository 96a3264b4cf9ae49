/* Exclusive sums that start again at each block. */
#include "case.h"

enum { LEAVES = 512 };
static int n, *in, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int start = 0; start < n; start += LEAVES) {
        int sum = 0;
        for (int i = start; i < start + LEAVES; i++) {
            out[i] = sum;
            sum += in[i];
        }
    }
}

void scan_tree_case(Case *c)
{
    n = 4096 * LEAVES * c->scale;
    in = int_buffer(c, n);
    for (int i = 0; i < n; i++)
        in[i] = (int)(random_bits(c) % 1000);
    out = int_buffer(c, n);
    cover(c, (Dim){n / 2, 1, 1}, (Dim){LEAVES / 2, 1, 1});
    c->reference = reference;
}
