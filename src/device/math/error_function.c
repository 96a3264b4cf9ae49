/* The error function's family: erf, erfc, erfcx, the normal distribution, and their inverses. */
#include "exponential.h"

float __heddle_erff(float x)
{
    float size = fabs(x), square = x * x;
    float below_one = fma(size,
                          POLYNOMIAL(square, 0.128379166f, -0.37612626f, 0.112835787f, -0.0268533472f,
                                     0.0051871622f, -0.000799785252f, 7.80689661e-05f),
                          size);
    /* log2 erfc on [1, 4], which is as far as erf differs from 1. */
    float logarithm = POLYNOMIAL(at_most(size, 4) - 1, -2.66841674f, -3.80722141f, -1.21640122f,
                                 -0.0597037859f, 0.0139620621f, -0.00239602034f, 0.000203106698f);
    struct reduced parts = reduce_by_one(logarithm, ONE_FACTOR_BIAS);
    float above_one = fma(-exp2_near_zero(parts.remainder), float_power(parts.biased), 1.0f);
    return copysign(size < 1 ? below_one : above_one, x);
}

/* erfc(a) / 2^halvings for 0 <= a <= 10.5, given a^2 = u v exactly: rounding the square would cost 50 units.
 * (1 + 2a) e^(a^2) erfc(a) is a flat function of (a - 2) / (a + 2) (Shepherd and Laframboise, 1981). */
HELPER float gaussian_tail(float a, float u, float v, int halvings)
{
    float excess = POLYNOMIAL((a - 2) / (a + 2), 0.276978403f, -0.092763871f, -0.166031525f, 0.164054155f,
                              -0.0542038567f, -0.00805588439f, 0.00863068737f, 0.00130827515f,
                              -0.00122858118f, -0.000397545169f);
    float square = u * v;
    struct reduced parts = reduce_by_ln2(-square, TWO_FACTOR_BIAS - halvings);
    float power = exp_near_zero(parts.remainder - fma(u, v, -square));
    return scale_by_two_factors(fma(power, excess, power) / fma(2.0f, a, 1.0f), parts.biased);
}

float __heddle_erfcf(float x)
{
    float size = at_most(fabs(x), 10.5f), tail = gaussian_tail(size, size, size, 0);
    return x < 0 ? 2 - tail : tail;
}

float __heddle_normcdff(float x)
{
    float size = at_most(fabs(x), 14.8f), tail = gaussian_tail(size * HIGH(SQRT_HALF), size, 0.5f * size, 1);
    return x > 0 ? 1 - tail : tail;
}

double __heddle_erfcx(double x)
{
    if (x > 26) { /* erfc is about to underflow, and the asymptotic series has become short */
        double t = -0.5 / (x * x);
        return POLYNOMIAL(t, 1, 1, 3, 15, 105, 945, 10395, 135135) * (1 / SQRT_PI) / x;
    }
    x = at_least(x, -27.0);
    double square = x * x, power = __heddle_exp(square), tail = __heddle_erfc(x);
    return isinf(power) ? power : fma(power, tail, power * fma(x, x, -square) * tail);
}

float __heddle_erfcxf(float x)
{
    return (float)__heddle_erfcx(x);
}

/* erfc(a + d) is about erfc(a) (1 - 2 a d) where d matters. */
double __heddle_normcdf(double x)
{
    const double sqrt_half_low = -4.8336466567264565e-17;
    x = clamp(x, -40.0, 40.0);
    double a = -x * SQRT_HALF, d = fma(-x, sqrt_half_low, fma(-x, SQRT_HALF, -a));
    double tail = 0.5 * __heddle_erfc(a);
    return a > 1 ? fma(tail, -2 * a * d, tail) : tail;
}

/* The inverse of erf at y, to eight digits. The caller also gives 1 - |y|, and either may be the exact one.
 * The result over y is a smooth function of w = -log(1 - y^2) (Giles, 2010). */
HELPER double estimate_inverse(double y, double complement)
{
    double w = -__heddle_log(complement * (2 - complement));
    if (w < 6.25)
        return y * POLYNOMIAL(w - 3.125, 1.6536545671915739, 0.24015816677747862, -0.006033705881523866,
                              -0.0007406669552787743, 0.00018677793157808846, -1.3906015784363336e-05,
                              -1.3852725669850285e-06, 4.302437239435645e-07, -2.5033940858066162e-08,
                              -5.087269999264321e-09, 6.730494340721415e-10, 1.8168937153999314e-11);
    double root = sqrt(w), u = 1 / sqrt(root); /* interpolated at Chebyshev nodes, up to w = 746 */
    return y * root *
           POLYNOMIAL(u - 0.4, 0.9779654827475389, -0.15698236007850166, -0.27398983678169286,
                      0.3137521624605585, 1.058794784921282, -0.08322051302203771, -0.6927682550236414,
                      15.657814751335033, -35.609877614889015, -1345.2849656861088, 618.8707795197015,
                      61141.40144195195, 73532.83392394062, -1142852.9037140664, -1601989.22305257,
                      10827227.18549665, 9779046.255805973, -44584373.86546939);
}

/* One step of Halley's method triples the digits. */
HELPER double inverse(double y, double complement)
{
    double x = fabs(estimate_inverse(y, complement));
    if (!(x < INFINITY))
        return y * x;
    double step;
    if (complement > 0.5) {
        step = (fabs(y) - __heddle_erf(x)) * __heddle_exp(x * x);
    } else {
        double root = __heddle_exp(0.5 * x * x); /* its square may overflow */
        step = __heddle_erfcx(x) - complement * root * root;
    }
    step *= SQRT_PI / 2;
    return copysign(x + step / fma(-x, step, 1.0), y);
}

HELPER double distance_from_ends(double y)
{
    return at_most(y, 2 - y);
}

double __heddle_erfinv(double y)
{
    return inverse(y, 1 - fabs(y));
}

double __heddle_erfcinv(double y)
{
    return inverse(1 - y, distance_from_ends(y));
}

double __heddle_normcdfinv(double p)
{
    return 2 * SQRT_HALF * inverse(2 * p - 1, distance_from_ends(2 * p));
}

float __heddle_erfinvf(float y)
{
    return (float)estimate_inverse(y, 1.0 - fabs(y));
}

float __heddle_erfcinvf(float y)
{
    return (float)estimate_inverse(1.0 - y, distance_from_ends(y));
}

float __heddle_normcdfinvf(float p)
{
    return (float)(2 * SQRT_HALF * estimate_inverse(2.0 * p - 1, distance_from_ends(2.0 * p)));
}
