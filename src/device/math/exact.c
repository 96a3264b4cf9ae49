/* The functions that take a number apart or find a remainder. Their results are exact, or rounded once. */
#include "device/real.h"

#include <limits.h>

double __heddle_frexp(double x, int *exponent)
{
    bool subnormal = fabs(x) < 0x1p-1022, ordinary = x != 0 && isfinite(x);
    uint64_t bits = double_bits(subnormal ? x * 0x1p54 : x), field = bits & double_bits(INFINITY);
    *exponent = ordinary ? (int)(field >> 52) - (subnormal ? 1076 : 1022) : 0;
    return ordinary ? double_from_bits(bits - field + double_bits(0.5)) : x;
}

/* Only the second of the two multiplications can round. */
double __heddle_scalbln(double x, long exponent)
{
    int own;
    double mantissa = __heddle_frexp(x, &own);
    long total = exponent < -1100L - own ? -1100 : exponent > 1100L - own ? 1100 : exponent + own;
    return mantissa * double_power(1023 + total / 2) * double_power(1023 + total - total / 2);
}

float __heddle_scalblnf(float x, long exponent)
{
    return (float)(x * double_power(1023 + (exponent < -300 ? -300 : exponent > 300 ? 300 : exponent)));
}

int __heddle_ilogb(double x)
{
    int exponent;
    __heddle_frexp(x, &exponent);
    return isinf(x) ? INT_MAX : x == 0 || isnan(x) ? INT_MIN : exponent - 1;
}

double __heddle_logb(double x)
{
    return x == 0 ? -INFINITY : isfinite(x) ? __heddle_ilogb(x) : fabs(x);
}

/* x mod y for positive, finite operands whose quotient is below 2^52. The rounded quotient may be one too
 * large. */
HELPER double reduce_once(double x, double y, double *quotient)
{
    double guess = trunc(x / y), rest = fma(-guess, y, x);
    *quotient = rest < 0 ? guess - 1 : guess;
    return rest < 0 ? rest + y : rest;
}

double __heddle_fmod(double x, double y)
{
    double rest = fabs(x), divisor = fabs(y), quotient;
    if (!(rest < INFINITY && divisor > 0))
        return NAN;
    while (rest > divisor * 0x1p51) {
        int shift = __heddle_ilogb(rest) - __heddle_ilogb(divisor) - 50;
        rest = reduce_once(rest, __heddle_scalbln(divisor, shift), &quotient);
    }
    return rest < divisor ? copysign(rest, x) : copysign(reduce_once(rest, divisor, &quotient), x);
}

/* As in CUDA, the quotient has three bits and a sign. */
double __heddle_remquo(double x, double y, int *quotient)
{
    double divisor = fabs(y), rest = __heddle_fmod(fabs(x), 8 * divisor), whole = 0;
    if (rest >= divisor)
        rest = reduce_once(rest, divisor, &whole);
    int count = (int)whole;
    if (rest > divisor - rest || (rest == divisor - rest && count & 1)) {
        rest -= divisor;
        count++;
    }
    *quotient = signbit(x) != signbit(y) ? -(count & 7) : count & 7;
    return signbit(x) ? -rest : rest;
}

double __heddle_remainder(double x, double y)
{
    int quotient;
    return __heddle_remquo(x, y, &quotient);
}

#define FOR_EITHER_TYPE(real, suffix)                                                          \
    real __heddle_ldexp##suffix(real x, int exponent)                                          \
    {                                                                                          \
        return __heddle_scalbln##suffix(x, exponent);                                          \
    }                                                                                          \
    real __heddle_fdim##suffix(real x, real y)                                                 \
    {                                                                                          \
        return x <= y ? 0 : x - y;                                                             \
    }                                                                                          \
    real __heddle_modf##suffix(real x, real *whole)                                            \
    {                                                                                          \
        *whole = trunc(x);                                                                     \
        return copysign(isinf(x) ? 0 : x - trunc(x), x);                                       \
    }                                                                                          \
    real __heddle_nextafter##suffix(real x, real y)                                            \
    {                                                                                          \
        if (FLUSHES && sizeof x == sizeof(float) && x == 0 && fabs(y) > 0)                     \
            return (real)copysign(0x1p-126f, (float)y);                                        \
        real from = x == 0 ? copysign(x, y) : x;                                               \
        real next = real##_from_bits(real##_bits(from) + ((x < y) != signbit(from) ? 1 : -1)); \
        return flushed(x == y ? y : isnan(x) || isnan(y) ? NAN : next);                        \
    }

FOR_EITHER_TYPE(double, )
FOR_EITHER_TYPE(float, f)

float __heddle_frexpf(float x, int *exponent)
{
    return flushed((float)__heddle_frexp(x, exponent));
}

int __heddle_ilogbf(float x)
{
    return __heddle_ilogb(x);
}

float __heddle_logbf(float x)
{
    return (float)__heddle_logb(x);
}

/* The usual quotient is small enough for one step in float. */
float __heddle_fmodf(float x, float y)
{
    float size = fabs(x), divisor = fabs(y);
    if (__builtin_expect(!(size < divisor * 0x1p22f && divisor < INFINITY), 0))
        return (float)__heddle_fmod(x, y);
    float rest = fma(-trunc(size / divisor), divisor, size);
    return copysign(rest < 0 ? rest + divisor : rest, x);
}

float __heddle_remquof(float x, float y, int *quotient)
{
    return (float)__heddle_remquo(x, y, quotient);
}

float __heddle_remainderf(float x, float y)
{
    return (float)__heddle_remainder(x, y);
}
