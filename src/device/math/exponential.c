/* Exponentials and hyperbolic functions of floats, and exp of doubles. */
#include "exponential.h"

float __heddle_expf(float x)
{
    struct reduced parts = reduce_by_ln2(clamp(x, EXP_LOWEST, EXP_HIGHEST), TWO_FACTOR_BIAS);
    return scale_by_two_factors(exp_near_zero(parts.remainder), parts.biased);
}

float __heddle_exp2f(float x)
{
    struct reduced parts = reduce_by_one(clamp(x, -TWO_FACTOR_BIAS, 129), TWO_FACTOR_BIAS);
    return scale_by_two_factors(exp2_near_zero(parts.remainder), parts.biased);
}

float __heddle_exp10f(float x)
{
    const double log2_10 = 3.32192809488736234787;
    x = clamp(x, -76.4f, 39);
    float rounder = FLOAT_ROUNDER + TWO_FACTOR_BIAS;
    float rounded = fma(x, HIGH(log2_10), rounder);
    float remainder = fma(x, LOW(log2_10), fma(x, HIGH(log2_10), rounder - rounded));
    return scale_by_two_factors(exp2_near_zero(remainder), float_bits(rounded));
}

/* e^r - 1 for |r| <= 0.41. */
HELPER float expm1_near_zero(float r)
{
    return fma(
        r * r,
        POLYNOMIAL(r, 0.5f, 0.166666657f, 0.0416660719f, 0.00833344366f, 0.00139611762f, 0.000198473936f), r);
}

float __heddle_expm1f(float x)
{
    /* Half of the result is computed, so that the largest scale is finite. */
    struct reduced parts = reduce_by_ln2(clamp(x, -20, 89), ONE_FACTOR_BIAS - 1);
    bool small = fabs(x) < 0.41f;
    float near = expm1_near_zero(small ? x : parts.remainder), scale = float_power(parts.biased);
    return copysign(small ? near : 2 * fma(near, scale, scale - 0.5f), x);
}

/* e^x / 2 for x >= 0, which is finite for some x where e^x is not. */
HELPER float half_exp(float x)
{
    struct reduced parts = reduce_by_ln2(at_most(x, EXP_HIGHEST), TWO_FACTOR_BIAS - 1);
    return scale_by_two_factors(exp_near_zero(parts.remainder), parts.biased);
}

float __heddle_coshf(float x)
{
    float half = half_exp(fabs(x));
    return half + 0.25f / half;
}

float __heddle_sinhf(float x)
{
    float size = fabs(x), square = x * x, half = half_exp(size);
    float below_one =
        fma(size * square, POLYNOMIAL(square, 0.166667163f, 0.00833027065f, 0.000203733391f), size);
    return copysign(size < 1 ? below_one : half - 0.25f / half, x);
}

/* tanh |x| = -t / (t + 2), where t = e^(-2|x|) - 1. */
float __heddle_tanhf(float x)
{
    struct reduced parts = reduce_by_ln2(-2 * at_most(fabs(x), 10), ONE_FACTOR_BIAS);
    float near = expm1_near_zero(parts.remainder), scale = float_power(parts.biased);
    return copysign(fma(near, scale, scale - 1) / fma(near, scale, scale + 1), x);
}

double __heddle_exp(double x)
{
    const double rounder = DOUBLE_ROUNDER + 2046, ln2_low = 2.3190468138462995584e-17;
    x = clamp(x, -1418.0, 710.0);
    double rounded = fma(x, LOG2_E, rounder), n = rounded - rounder;
    double r = fma(n, -ln2_low, fma(n, -LN2, x)); /* |r| <= ln(2)/2 */
    double power =
        POLYNOMIAL(r, 1, 1, 0.5000000000000011, 0.16666666666666408, 0.0416666666665295, 0.008333333333497076,
                   0.001388888894384509, 0.00019841269501401845, 2.4801492836917013e-05,
                   2.755759039926482e-06, 2.7630354212438863e-07, 2.4999003623729213e-08);
    uint64_t biased = double_bits(rounded);
    return power * double_power(biased >> 1) * double_power(biased - (biased >> 1));
}
