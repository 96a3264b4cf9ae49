/* The forward transform of complex doubles, for lengths whose only factors are 2, 3 and 5. Debian has no
 * permissively licensed FFT of doubles for C. */
#ifndef HEDDLE_FFT_STOCKHAM_H
#define HEDDLE_FFT_STOCKHAM_H

#include <complex.h>
#include <stddef.h>

/* The roots of unity, clockwise, in memory from `malloc`; or null if there is too little. */
double complex *stockham_roots(size_t length);

/* It spoils `from`. */
void stockham_transform(const double complex *roots, size_t length, double complex *from, double complex *to);

#endif
