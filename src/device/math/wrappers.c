/* The functions that another one computes: SLEEF's, with the ends of their ranges corrected where SLEEF gives
 * up early, and the fast intrinsics whose accurate versions are as fast already. */
#include "device/pair.h"

#define SAME_AS(name, real, other)                    \
    real __heddle_##name(real x)                      \
    {                                                 \
        return flushed(__heddle_##other(flushed(x))); \
    }
#define DOUBLE_FROM_SLEEF(name) SAME_AS(name, double, sleef_##name)
#define BOTH_FROM_SLEEF(name) DOUBLE_FROM_SLEEF(name) SAME_AS(name##f, float, sleef_##name##f)

SAME_AS(fast_expf, float, expf)
SAME_AS(fast_exp10f, float, exp10f)
SAME_AS(fast_logf, float, logf)
SAME_AS(fast_log2f, float, log2f)
SAME_AS(fast_log10f, float, log10f)

/* The GPU's instruction has no form that flushes. */
float __heddle_fast_tanhf(float x)
{
    return FLUSHES && x == 0 ? x : __heddle_tanhf(x);
}

DOUBLE_FROM_SLEEF(exp2)
DOUBLE_FROM_SLEEF(exp10)
DOUBLE_FROM_SLEEF(expm1)
DOUBLE_FROM_SLEEF(log2)
DOUBLE_FROM_SLEEF(log10)
DOUBLE_FROM_SLEEF(sin)
DOUBLE_FROM_SLEEF(cos)
DOUBLE_FROM_SLEEF(asin)
DOUBLE_FROM_SLEEF(acos)
DOUBLE_FROM_SLEEF(atan)
DOUBLE_FROM_SLEEF(tanh)
DOUBLE_FROM_SLEEF(erf)
DOUBLE_FROM_SLEEF(erfc)
BOTH_FROM_SLEEF(cbrt)
BOTH_FROM_SLEEF(lgamma)

/* For the functions whose slope at zero is 1. SLEEF halves the argument, and so loses the smallest ones. */
#define UNLESS_TINY(x, value) (fabs(x) < 0x1p-60f ? flushed(x) : (value))

double __heddle_tan(double x)
{
    return UNLESS_TINY(x, __heddle_sleef_tan(x));
}

double __heddle_pow(double x, double y)
{
    if (y == 2)
        return x * x;
    double power = __heddle_sleef_pow(x, y);
    if (__builtin_expect(!isinf(power) || fabs(y) < 0.5, 1))
        return power;
    double root = __heddle_sleef_pow(fabs(x), y / 2); /* SLEEF overflows a little too soon */
    return copysign(root * root, power);
}

/* gamma(x) = gamma(x + n) / (x (x + 1) ... (x + n - 1)). */
HELPER double gamma_from_above(double x, int n)
{
    struct pair product = pair_of(1);
#pragma nounroll
    for (int k = 0; k < n; k++)
        product = pair_multiply(product, pair_of(x + k));
    return __heddle_sleef_tgamma(x + n) / product.high;
}

/* SLEEF loses digits as the result nears underflow, and then its sign. */
double __heddle_tgamma(double x)
{
    double value =
        __builtin_expect(x < -170 && x > -190, 0) ? gamma_from_above(x, 24) : __heddle_sleef_tgamma(x);
    return value == 0 ? copysign(value, x - 2 * rint(x / 2)) : value;
}

float __heddle_tgammaf(float x)
{
    return (float)__heddle_tgamma(x);
}

double __heddle_atan2(double y, double x)
{
    return __heddle_sleef_atan2(y, x);
}

void __heddle_sincos(double x, double *sine, double *cosine)
{
    *sine = __heddle_sin(x);
    *cosine = __heddle_cos(x);
}

double __heddle_log1p(double x)
{
    return x > 0x1p60 ? __heddle_log(x) : UNLESS_TINY(x, __heddle_sleef_log1p(x));
}

/* e^x / 2 for x near the end of the range. The shift is exact there, and e^shift is all but exactly a double.
 */
HELPER double half_exp(double x)
{
    return __heddle_sleef_cosh(x - 2.4765625) * 11.900286792057758;
}

double __heddle_sinh(double x)
{
    return fabs(x) > 709 ? copysign(half_exp(fabs(x)), x) : __heddle_sleef_sinh(x);
}

double __heddle_cosh(double x)
{
    return fabs(x) > 709 ? half_exp(fabs(x)) : __heddle_sleef_cosh(x);
}

/* SLEEF squares the argument of asinh and acosh, and reduces that of sinpi and cospi through an int. */
#define WITH_FULL_RANGE(real, suffix)                                                               \
    real __heddle_asinh##suffix(real x)                                                             \
    {                                                                                               \
        return fabs(x) > 0x1p40f ? copysign(__heddle_log##suffix(fabs(x)) + (real)LN2, x)           \
                                 : UNLESS_TINY(x, __heddle_sleef_asinh##suffix(x));                 \
    }                                                                                               \
    real __heddle_acosh##suffix(real x)                                                             \
    {                                                                                               \
        return x > 0x1p40f ? __heddle_log##suffix(x) + (real)LN2 : __heddle_sleef_acosh##suffix(x); \
    }                                                                                               \
    real __heddle_atanh##suffix(real x)                                                             \
    {                                                                                               \
        return UNLESS_TINY(x, __heddle_sleef_atanh##suffix(x));                                     \
    }                                                                                               \
    real __heddle_sinpi##suffix(real x)                                                             \
    {                                                                                               \
        return x == trunc(x) ? 0 * x : __heddle_sleef_sinpi##suffix(x - 2 * rint(x / 2));           \
    }                                                                                               \
    real __heddle_cospi##suffix(real x)                                                             \
    {                                                                                               \
        return __heddle_sleef_cospi##suffix(x - 2 * rint(x / 2)) + 0;                               \
    }                                                                                               \
    void __heddle_sincospi##suffix(real x, real *sine, real *cosine)                                \
    {                                                                                               \
        *sine = __heddle_sinpi##suffix(x);                                                          \
        *cosine = __heddle_cospi##suffix(x);                                                        \
    }

WITH_FULL_RANGE(double, )
WITH_FULL_RANGE(float, f)
