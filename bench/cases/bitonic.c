/* Sorts runs of 512 keys. */
#include "case.h"
#include <stdlib.h>
#include <string.h>

enum { KEYS = 512 };
static int n, *in, *out;

static int compare(const void *left, const void *right)
{
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static void reference(void)
{
#pragma omp parallel for
    for (int start = 0; start < n; start += KEYS)
        qsort(memcpy(out + start, in + start, KEYS * sizeof *in), KEYS, sizeof *in, compare);
}

void bitonic_case(Case *c)
{
    n = 1024 * KEYS * c->scale;
    in = int_buffer(c, n);
    for (int i = 0; i < n; i++)
        in[i] = (int)random_bits(c);
    out = int_buffer(c, n);
    cover(c, (Dim){n, 1, 1}, (Dim){KEYS, 1, 1});
    c->reference = reference;
}
