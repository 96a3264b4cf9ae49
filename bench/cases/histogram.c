/* Counts bytes, with atomics in shared memory. */
#include "case.h"
#include <string.h>

enum { BINS = 256 };
static int n, *bins;
static unsigned char *bytes;

static void reference(void)
{
    int *total = bins;
#pragma omp parallel for reduction(+ : total[ : BINS])
    for (int i = 0; i < n; i++)
        total[bytes[i]]++;
}

void histogram_case(Case *c)
{
    n = 10000000 * c->scale;
    bytes = (unsigned char *)int_buffer(c, n / 4);
    for (int i = 0; i < n; i++)
        bytes[i] = random_bits(c) >> 24;
    bins = memset(int_buffer(c, BINS), 0, BINS * sizeof *bins);
    int_arg(c, n);
    cover(c, (Dim){512 * 256 * c->scale, 1, 1}, (Dim){256, 1, 1});
    c->reference = reference;
}
