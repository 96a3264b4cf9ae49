/* Arithmetic and conversions in each of IEEE 754's rounding modes, without touching the processor's own mode.
 *
 * Each operation finds the nearest result, then the side on which the exact one lies, and steps once if that
 * is needed. Two roundings in one direction equal one, so floats go by way of doubles. */
#include "device/pair.h"

enum direction { TOWARDS_ZERO, UP, DOWN };

/* What to add to the nearest result's bits. `excess` has the sign of the exact result minus the nearest one,
 * or is NaN if that is exact. */
HELPER int correction(bool negative, double excess, enum direction direction)
{
    double outwards = negative ? -excess : excess;
    return direction == (negative ? DOWN : UP) ? outwards > 0 : -(outwards < 0);
}

HELPER double step(double nearest, double excess, enum direction direction)
{
    return double_from_bits(double_bits(nearest) + correction(signbit(nearest), excess, direction));
}

/* A result is flushed once it is rounded to all its digits, so a small one is scaled up meanwhile. */
HELPER float narrow(double x, enum direction direction)
{
    bool scales = FLUSHES && fabs(x) < 0x1p-100;
    x = scales ? x * 0x1p32 : x;
    float result = float_from_bits(float_bits((float)x) + correction(signbit(x), x - (float)x, direction));
    return scales ? result * 0x1p-32f : result;
}

/* A number with the sign of a b + c - d, taken exactly, where d is the double nearest to a b + c. */
static double residual(double a, double b, double c, double d)
{
    if (!isfinite(a) || !isfinite(b) || !isfinite(c))
        return 0;
    if (isinf(d) || a == 0 || b == 0)
        return c - d;

    /* Scale the product to near 1, where its low half cannot underflow. Far from it, only a sign matters. */
    int exponent_a, exponent_b;
    struct pair product = exact_product(__heddle_frexp(a, &exponent_a), __heddle_frexp(b, &exponent_b));
    int shift = -exponent_a - exponent_b;
    double addend = __heddle_ldexp(c, shift);
    if (fabs(addend) > 0x1p200)
        return c == d ? product.high : c - d;
    if (c != 0 && fabs(addend) < 0x1p-200)
        addend = copysign(0x1p-200, c);

    /* The sum as four parts that do not overlap, of which the largest has its sign (Shewchuk, 1997). */
    struct pair first = exact_sum(addend, product.low), second = exact_sum(first.high, product.high);
    struct pair low = exact_sum(-__heddle_ldexp(d, shift), first.low);
    struct pair middle = exact_sum(low.high, second.low), high = exact_sum(middle.high, second.high);
    return high.high != 0 ? high.high : middle.low != 0 ? middle.low : low.low;
}

/* A sum that is exactly zero is +0 in every mode but DOWN, which is therefore UP mirrored. */
HELPER double fused(double a, double b, double c, enum direction direction)
{
    double sign = direction == DOWN ? -1 : 1, nearest = fma(sign * a, b, sign * c);
    return sign * step(nearest, residual(sign * a, b, sign * c, nearest), direction == DOWN ? UP : direction);
}

HELPER double add(double a, double b, enum direction direction)
{
    double sign = direction == DOWN ? -1 : 1;
    double large = sign * (fabs(a) > fabs(b) ? a : b), small = sign * (fabs(a) > fabs(b) ? b : a);
    double nearest = large + small;
    return sign * step(nearest, small - (nearest - large), direction == DOWN ? UP : direction);
}

/* A number with the sign of a b - near. Small ones are scaled, or the difference would underflow. */
HELPER double product_excess(double a, double b, double near)
{
    double scale = fabs(near) < 0x1p-900 ? 0x1p200 : 1;
    return fma(a * scale, b, -near * scale);
}

HELPER double multiply(double a, double b, enum direction direction)
{
    double nearest = a * b, excess = product_excess(a, b, nearest);
    bool vanished = nearest == 0 && a != 0 && b != 0;
    return step(nearest, vanished ? copysign(1.0, nearest) : excess, direction);
}

HELPER double divide(double a, double b, enum direction direction)
{
    return step(a / b, -copysign(1.0, b) * product_excess(a / b, b, a), direction);
}

HELPER double root(double x, enum direction direction)
{
    return step(sqrt(x), -product_excess(sqrt(x), sqrt(x), x), direction);
}

/* Both halves of a 64-bit integer are exact as doubles. */
#define WIDEN(x, direction) add((double)((x) >> 32) * 0x1p32, (double)(uint32_t)(x), direction)

/* `directed` is a double, and may use the variable `direction`. */
#define IN_DIRECTION(name, result, parameters, directed, which)                     \
    result __heddle_##name parameters                                               \
    {                                                                               \
        const enum direction direction = which;                                     \
        double value = directed;                                                    \
        return _Generic((result)0, float: narrow(value, direction), double: value); \
    }
#define IN_EVERY_MODE(name, result, parameters, nearest, directed)      \
    result __heddle_##name##_rn parameters                              \
    {                                                                   \
        return nearest;                                                 \
    }                                                                   \
    IN_DIRECTION(name##_rz, result, parameters, directed, TOWARDS_ZERO) \
    IN_DIRECTION(name##_ru, result, parameters, directed, UP)           \
    IN_DIRECTION(name##_rd, result, parameters, directed, DOWN)

#define ARITHMETIC(prefix, real)                                                           \
    IN_EVERY_MODE(prefix##add, real, (real x, real y), x + y, add(x, y, direction))        \
    IN_EVERY_MODE(prefix##sub, real, (real x, real y), x - y, add(x, -y, direction))       \
    IN_EVERY_MODE(prefix##mul, real, (real x, real y), (x * y), multiply(x, y, direction)) \
    IN_EVERY_MODE(prefix##div, real, (real x, real y), x / y, divide(x, y, direction))     \
    IN_EVERY_MODE(prefix##rcp, real, (real x), 1 / x, divide(1, x, direction))             \
    IN_EVERY_MODE(prefix##sqrt, real, (real x), sqrt(x), root(x, direction))
/* A product of floats is exact as a double. */
#define FUSED(name, real)                                                          \
    IN_EVERY_MODE(name, real, (real x, real y, real z), fma(x, y, z),              \
                  sizeof(real) < sizeof(double) ? add((double)x * y, z, direction) \
                                                : fused(x, y, z, direction))
#define CONVERSION(name, to, from, directed) IN_EVERY_MODE(name, to, (from x), (to)x, directed)

ARITHMETIC(f, float)
ARITHMETIC(d, double)
FUSED(fmaf, float)
FUSED(fmaf_ieee, float)
FUSED(fma, double)
CONVERSION(double2float, float, double, x)
CONVERSION(int2float, float, int, x)
CONVERSION(uint2float, float, unsigned, x)
CONVERSION(ll2float, float, long long, WIDEN(x, direction))
CONVERSION(ull2float, float, unsigned long long, WIDEN(x, direction))
CONVERSION(ll2double, double, long long, WIDEN(x, direction))
CONVERSION(ull2double, double, unsigned long long, WIDEN(x, direction))

float __heddle_frsqrt_rn(float x)
{
    return (float)(1 / sqrt((double)x));
}
