/* The pieces of a float exponential, for the functions built on it: e^x = 2^n e^r, with r near 0. */
#ifndef HEDDLE_DEVICE_EXPONENTIAL_H
#define HEDDLE_DEVICE_EXPONENTIAL_H

#include "device/real.h"

/* 2^n is applied as two factors, so that results may be subnormal or overflow. At the lowest n both factors
 * are 0: very negative arguments, which softmax is full of, then raise no underflow, and some processors are
 * slow at that. */
enum { ONE_FACTOR_BIAS = 127, TWO_FACTOR_BIAS = 254 };
#define EXP_LOWEST -176.0f
#define EXP_HIGHEST 90.0f

struct reduced {
    float remainder;
    uint32_t biased; /* n plus the bias, in the low bits */
};

HELPER struct reduced reduce_by_ln2(float x, int bias)
{
    float rounder = FLOAT_ROUNDER + (float)bias;
    float rounded = fma(x, HIGH(LOG2_E), rounder), n = rounded - rounder;
    return (struct reduced){fma(n, -LOW(LN2), fma(n, -HIGH(LN2), x)), float_bits(rounded)};
}

HELPER struct reduced reduce_by_one(float x, int bias)
{
    float rounder = FLOAT_ROUNDER + (float)bias, rounded = x + rounder;
    return (struct reduced){x - (rounded - rounder), float_bits(rounded)};
}

HELPER float scale_by_two_factors(float x, uint32_t biased)
{
    return x * float_power(biased >> 1) * float_power(biased - (biased >> 1));
}

/* e^r for |r| <= ln(2)/2, to within one unit in the last place. */
HELPER float exp_near_zero(float r)
{
    return POLYNOMIAL(r, 1, 1, 0.49999994f, 0.166665226f, 0.0416681841f, 0.0083685331f, 0.00138276757f);
}

/* 2^r for |r| <= 1/2, to within one unit in the last place. */
HELPER float exp2_near_zero(float r)
{
    return POLYNOMIAL(r, 1, 0.693147182f, 0.240226507f, 0.0555036329f, 0.00961796753f, 0.00133891695f,
                      0.000154987632f);
}

#endif
