/* Stockham's ordering: each stage goes from one buffer to the other, and no digits are left to reverse.
 * Before a stage the data is `ways` interleaved problems; it splits each into `radix` shorter ones. A bundle
 * starts as a problem for each line. SIMD lanes run across the problems, which all use the same roots. */
#include "libraries/fft/stockham.h"

#include "common/processor.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_RADIX = 5 };

/* With a constant radix and no loops left, a butterfly stays in registers. */
#define UNROLLED _Pragma("GCC unroll 5")
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

double complex *stockham_roots(size_t length)
{
    double complex *roots = malloc(length * sizeof *roots);
    for (size_t i = 0; roots && i < length; i++) {
        double angle = 2 * M_PI * (double)i / (double)length;
        roots[i] = 2 * i > length ? conj(roots[length - i]) : cos(angle) - sin(angle) * I;
    }
    return roots;
}

/* The compiler vectorises pairs of doubles, and not C's complex type. */
struct number {
    double re, im;
};

ALWAYS_INLINE struct number plus(struct number a, double sign, struct number b)
{
    return (struct number){a.re + sign * b.re, a.im + sign * b.im};
}

ALWAYS_INLINE struct number times(struct number a, struct number b)
{
    return (struct number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* `roots` are those of the order `radix`. */
ALWAYS_INLINE void butterfly(struct number *out, const struct number *in, const struct number *roots,
                             size_t radix)
{
    if (radix == 4) {
        struct number even = plus(in[0], 1, in[2]), odd = plus(in[1], 1, in[3]);
        struct number across = plus(in[0], -1, in[2]), turned = {in[3].im - in[1].im, in[1].re - in[3].re};
        out[0] = plus(even, 1, odd);
        out[1] = plus(across, -1, turned);
        out[2] = plus(even, -1, odd);
        out[3] = plus(across, 1, turned);
        return;
    }
    UNROLLED
    for (size_t i = 0; i < radix; i++) {
        out[i] = in[0];
        UNROLLED
        for (size_t j = 1; j < radix; j++)
            out[i] = radix == 2 ? plus(out[i], i ? -1 : 1, in[j])
                                : plus(out[i], 1, i ? times(in[j], roots[i * j % radix]) : in[j]);
    }
}

/* Every `step`th root, from the first. */
ALWAYS_INLINE void pick_roots(struct number *picked, const double complex *roots, size_t step, size_t radix)
{
    UNROLLED
    for (size_t i = 0; i < radix; i++)
        picked[i] = (struct number){creal(roots[i * step]), cimag(roots[i * step])};
}

/* Each line is `done` problems so far. Returns how many it is then. */
ALWAYS_INLINE size_t stage(const struct bundle *lines, const double complex *roots, size_t length,
                           size_t done, size_t radix)
{
    size_t ways = done * lines->count, gap = length / radix * lines->count;
    struct number unit[MAX_RADIX], twiddles[MAX_RADIX];
    pick_roots(unit, roots, length / radix, radix);
    for (size_t turn = 0, first = 0; first < gap; turn += done, first += ways) {
        const struct split from = {lines->data.re + first, lines->data.im + first},
                           to = {lines->spare.re + first * radix, lines->spare.im + first * radix};
        pick_roots(twiddles, roots, turn, radix);
        INDEPENDENT
        for (size_t way = 0; way < ways; way++) {
            struct number in[MAX_RADIX], out[MAX_RADIX];
            UNROLLED
            for (size_t i = 0; i < radix; i++)
                in[i] = (struct number){from.re[i * gap + way], from.im[i * gap + way]};
            butterfly(out, in, unit, radix);
            UNROLLED
            for (size_t i = 0; i < radix; i++) {
                struct number result = i ? times(out[i], twiddles[i]) : out[0];
                to.re[i * ways + way] = result.re;
                to.im[i * ways + way] = result.im;
            }
        }
    }
    return done * radix;
}

PROCESSOR_WIDEST_SIMD static void run_stages(const double complex *roots, size_t length, struct bundle *lines)
{
    for (size_t done = 1; done < length;) {
        size_t rest = length / done;
        done = rest % 4 == 0   ? stage(lines, roots, length, done, 4)
               : rest % 2 == 0 ? stage(lines, roots, length, done, 2)
               : rest % 3 == 0 ? stage(lines, roots, length, done, 3)
                               : stage(lines, roots, length, done, 5);
        *lines = (struct bundle){lines->spare, lines->data, lines->count};
    }
}

void stockham_transform(const double complex *roots, size_t length, struct bundle *lines)
{
    run_stages(roots, length, lines);
}
