/* Stockham's ordering: each stage goes from one buffer to the other, and no digits are left to reverse.
 * Before a stage the data is `ways` interleaved problems; it splits each into `radix` shorter ones. */
#include "libraries/fft/stockham.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RADIX = 5 };

/* With a constant radix and no loops left, a butterfly stays in registers. */
#define UNROLLED _Pragma("GCC unroll 5")
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

double complex *stockham_roots(size_t length)
{
    double complex *roots = malloc(length * sizeof *roots);
    for (size_t i = 0; roots && i < length; i++) {
        double angle = 2 * M_PI * (double)i / (double)length;
        roots[i] = 2 * i > length ? conj(roots[length - i]) : cos(angle) - sin(angle) * I;
    }
    return roots;
}

/* Transforms `radix` numbers that lie `gap` apart, as do the roots of unity of that order. */
ALWAYS_INLINE void butterfly(double complex *out, const double complex *in, const double complex *roots,
                             size_t gap, size_t radix)
{
    if (radix == 4) {
        double complex even = in[0] + in[2 * gap], odd = in[gap] + in[3 * gap];
        double complex across = in[0] - in[2 * gap], turned = (in[gap] - in[3 * gap]) * I;
        out[0] = even + odd;
        out[1] = across - turned;
        out[2] = even - odd;
        out[3] = across + turned;
        return;
    }
    UNROLLED
    for (size_t i = 0; i < radix; i++) {
        out[i] = in[0];
        UNROLLED
        for (size_t j = 1; j < radix; j++)
            out[i] += i ? in[j * gap] * roots[i * j % radix * gap] : in[j * gap];
    }
}

ALWAYS_INLINE size_t stage(double complex *restrict to, const double complex *from,
                           const double complex *roots, size_t length, size_t ways, size_t radix)
{
    for (size_t first = 0, gap = length / radix; first < gap; first += ways)
        for (size_t way = 0; way < ways; way++) {
            double complex results[MAX_RADIX];
            butterfly(results, from + first + way, roots, gap, radix);
            UNROLLED
            for (size_t i = 0; i < radix; i++)
                to[first * radix + i * ways + way] = i ? results[i] * roots[i * first] : results[0];
        }
    return ways * radix;
}

void stockham_transform(const double complex *roots, size_t length, double complex *from, double complex *to)
{
    double complex *data = from, *spare = to;
    for (size_t ways = 1; ways < length;) {
        size_t rest = length / ways;
        ways = rest % 4 == 0   ? stage(spare, data, roots, length, ways, 4)
               : rest % 2 == 0 ? stage(spare, data, roots, length, ways, 2)
               : rest % 3 == 0 ? stage(spare, data, roots, length, ways, 3)
                               : stage(spare, data, roots, length, ways, 5);
        data = spare;
        spare = data == to ? from : to;
    }
    if (data != to)
        memcpy(to, data, length * sizeof *to);
}
