/* Arithmetic and conversions in each of IEEE 754's rounding modes, without touching the processor's own mode.
 *
 * Each operation finds the nearest result, then the side on which the exact one lies, and steps once if that
 * is needed. Two roundings in one direction equal one, so floats go by way of doubles. */
#include "math/pair.h"

enum direction { TOWARDS_ZERO, UP, DOWN };

/* `excess` has the sign of the exact result minus the nearest one. */
#define STEP(real, suffix)                                                                       \
    HELPER real step_##real(real nearest, double excess, enum direction direction)               \
    {                                                                                            \
        bool up = direction == UP || (direction == TOWARDS_ZERO && nearest < 0);                 \
        bool down = direction == DOWN || (direction == TOWARDS_ZERO && nearest > 0);             \
        bool moves = (up && excess > 0) || (down && excess < 0);                                 \
        return moves ? __heddle_nextafter##suffix(nearest, up ? INFINITY : -INFINITY) : nearest; \
    }
STEP(double, )
STEP(float, f)

HELPER float narrow(double x, enum direction direction)
{
    return step_float((float)x, x - (float)x, direction);
}

/* A number with the sign of a b + c - d, taken exactly, where d is infinite, or near a b + c, or zero. */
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
    return sign *
           step_double(nearest, residual(sign * a, b, sign * c, nearest), direction == DOWN ? UP : direction);
}

HELPER double add(double a, double b, enum direction direction)
{
    double sign = direction == DOWN ? -1 : 1;
    double large = sign * (fabs(a) > fabs(b) ? a : b), small = sign * (fabs(a) > fabs(b) ? b : a);
    double nearest = large + small;
    return sign * step_double(nearest, small - (nearest - large), direction == DOWN ? UP : direction);
}

HELPER double multiply(double a, double b, enum direction direction)
{
    return step_double(a * b, residual(a, b, 0, a * b), direction);
}

HELPER double divide(double a, double b, enum direction direction)
{
    double nearest = a / b;
    bool overflowed = isinf(nearest) && isfinite(a) && b != 0;
    return step_double(nearest, overflowed ? -nearest : copysign(1.0, b) * residual(-nearest, b, a, 0),
                       direction);
}

HELPER double root(double x, enum direction direction)
{
    return step_double(sqrt(x), residual(-sqrt(x), sqrt(x), x, 0), direction);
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
#define FUSED(name, real) \
    IN_EVERY_MODE(name, real, (real x, real y, real z), fma(x, y, z), fused(x, y, z, direction))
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
