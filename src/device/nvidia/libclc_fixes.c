/* The functions for which libclc falls short of CUDA's bounds or of C's special cases. */
#include "device/pair.h"

#define KEEPING_ZEROS(name)                           \
    double __heddle_##name(double x)                  \
    {                                                 \
        return x == 0 ? x : __heddle_sleef_##name(x); \
    }

KEEPING_ZEROS(expm1)
KEEPING_ZEROS(sin)
KEEPING_ZEROS(asin)
KEEPING_ZEROS(atan)
KEEPING_ZEROS(erf)

float __heddle_lgammaf(float x)
{
    return isinf(x) ? INFINITY : (float)__heddle_sleef_lgamma(x);
}

/* Beyond 2^64, every exponent gives the same result, and libclc's own products overflow. */
double __heddle_pow(double x, double y)
{
    return y == 2 ? x * x : __heddle_sleef_pow(x, clamp(y, -0x1p64, 0x1p64));
}

/* libclc takes the exponential of lgamma, which is accurate only where that is small. So the argument is
 * brought to between 1 and 2 by gamma(x + 1) = x gamma(x). */
double __heddle_tgamma(double x)
{
    if (x == 0 || isnan(x))
        return 1 / x;
    if (x < 0 && x == trunc(x))
        return NAN;
    if (fabs(x) > 190)
        return x > 0 ? INFINITY : copysign(0.0, x - 2 * rint(x / 2));

    int steps = (int)__builtin_floor(x) - 1;
    double scale = fabs(x) > 100 ? 0x1p-300 : 1;
    struct pair product = pair_of(scale);
#pragma nounroll
    for (int k = 0; k < __builtin_abs(steps); k++)
        product = pair_multiply(product, exact_sum(x, steps > 0 ? -1 - k : k));
    double reduced = __heddle_exp(__heddle_sleef_lgamma(x - steps));
    return steps > 0 ? reduced * product.high / scale : reduced / product.high * scale;
}

/* The common library's forms of these two have libclc's inlined. */
float __heddle_tgammaf(float x)
{
    return (float)__heddle_tgamma(x);
}

void __heddle_sincos(double x, double *sine, double *cosine)
{
    *sine = __heddle_sin(x);
    *cosine = __heddle_cos(x);
}
