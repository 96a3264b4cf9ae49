/* The forward transform of complex doubles, for lengths whose only factors are 2, 3 and 5. Debian has no
 * permissively licensed FFT of doubles for C. */
#ifndef HEDDLE_FFT_STOCKHAM_H
#define HEDDLE_FFT_STOCKHAM_H

#include <complex.h>
#include <stddef.h>

/* Real and imaginary parts lie apart, so that SIMD code needs no shuffles. */
struct split {
    double *re, *im;
};

/* Lines that are transformed together. Element i of line j is at i * count + j. */
struct bundle {
    struct split data, spare; /* which a transform may swap */
    size_t count;
};

static inline double complex split_get(struct split split, size_t i)
{
    return __builtin_complex(split.re[i], split.im[i]);
}

static inline void split_set(struct split split, size_t i, double complex value)
{
    split.re[i] = creal(value);
    split.im[i] = cimag(value);
}

/* The roots of unity, clockwise, in memory from `malloc`; or null if there is too little. */
double complex *stockham_roots(size_t length);

void stockham_transform(const double complex *roots, size_t length, struct bundle *lines);

#endif
