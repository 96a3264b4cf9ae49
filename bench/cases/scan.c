/* Inclusive sums that start again at each block. */
#include "case.h"

enum { BLOCK = 256 };
static int n, *in, *out;

static void reference(void)
{
#pragma omp parallel for
    for (int start = 0; start < n; start += BLOCK) {
        int sum = 0;
        for (int i = start; i < start + BLOCK && i < n; i++) {
            sum += in[i];
            out[i] = sum;
        }
    }
}

void scan_case(Case *c)
{
    n = 3000001 * c->scale;
    in = int_buffer(c, n);
    for (int i = 0; i < n; i++)
        in[i] = (int)(random_bits(c) % 1000);
    out = int_buffer(c, n);
    int_arg(c, n);
    cover(c, (Dim){n, 1, 1}, (Dim){BLOCK, 1, 1});
    c->reference = reference;
}
