/* Logarithms and powers of floats, and log of doubles: log x = n log 2 + log(1 + f), with 1 + f between the
 * square roots of 1/2 and 2. */
#include "exponential.h"

struct split {
    float exponent, fraction; /* n and f */
};

/* For positive, finite x. */
HELPER struct split split(float x)
{
    bool subnormal = x < 0x1p-126f;
    uint32_t bits = float_bits(subnormal ? x * 0x1p23f : x);
    uint32_t exponent = (bits - float_bits(HIGH(SQRT_HALF))) & 0xff800000;
    return (struct split){fma((float)(int32_t)exponent, 0x1p-23f, subnormal ? -23.0f : 0.0f),
                          float_from_bits(bits - exponent) - 1};
}

/* Supplies the logarithms of zero, negative numbers, infinity and NaN. */
#define WITH_EDGES(x, logarithm) \
    ((x) > 0 ? ((x) < INFINITY ? (logarithm) : (x)) : ((x) == 0 ? -INFINITY : NAN))

/* (log(1 + f) - f) / f^2. */
HELPER float log_curvature(float f)
{
    return POLYNOMIAL(f, -0.499999911f, 0.333339304f, -0.250018954f, 0.199625164f, -0.16567336f, 0.14916794f,
                      -0.143236324f, 0.0873055384f);
}

HELPER float natural_log(struct split parts)
{
    float f = parts.fraction;
    return fma(parts.exponent, HIGH(LN2), fma(f * f, log_curvature(f), f));
}

float __heddle_logf(float x)
{
    float logarithm = natural_log(split(x));
    return WITH_EDGES(x, logarithm);
}

float __heddle_log2f(float x)
{
    struct split parts = split(x);
    float f = parts.fraction;
    float rest = POLYNOMIAL(f, LOW(LOG2_E), -0.721347332f, 0.480898201f, -0.36069867f, 0.288570881f,
                            -0.239567012f, 0.204515502f, -0.191434756f, 0.186793193f, -0.109655738f);
    float logarithm = parts.exponent + fma(f, HIGH(LOG2_E), f * rest);
    return WITH_EDGES(x, logarithm);
}

/* The low parts of the constants are kept, so that powers of ten give whole numbers. */
float __heddle_log10f(float x)
{
    const double log10_e = 0.43429448190325182765, log10_2 = 0.30102999566398119521;
    struct split parts = split(x);
    float f = parts.fraction;
    float rest =
        fma(f * f * log_curvature(f), HIGH(log10_e), fma(f, LOW(log10_e), parts.exponent * LOW(log10_2)));
    float logarithm = fma(parts.exponent, HIGH(log10_2), fma(f, HIGH(log10_e), rest));
    return WITH_EDGES(x, logarithm);
}

/* The rounded sum 1 + x chooses n alone; f = x / 2^n + (1 / 2^n - 1) keeps all of x. */
float __heddle_log1pf(float x)
{
    float sum = 1 + x;
    uint32_t exponent = (float_bits(sum) - float_bits(HIGH(SQRT_HALF))) & 0xff800000;
    float four_scales = float_from_bits(float_bits(4) - exponent);
    float scaled = float_from_bits(float_bits(x) - exponent), offset = fma(four_scales, 0.25f, -1.0f);
    float f = scaled + offset, lost = scaled - (f - offset),
          rest = fma(f * f, log_curvature(f), fma(lost, -f, lost));
    float logarithm = copysign(fma((float)(int32_t)exponent, HIGH(LN2) * 0x1p-23f, f + rest), x);
    return WITH_EDGES(sum, logarithm);
}

/* log2 x to about 30 bits, as the result plus *low, from the series in s = f / (2 + f). */
HELPER float extended_log2(float x, float *low)
{
    const double slope = 2 * LOG2_E;
    struct split parts = split(x);
    float f = parts.fraction, reciprocal = 1 / (2 + f);
    float s = f * reciprocal, s_low = reciprocal * fma(-s, f, fma(-2.0f, s, f)), square = s * s;

    float head = fma(s, HIGH(slope), parts.exponent);
    float tail = fma(s, LOW(slope), fma(s, HIGH(slope), parts.exponent - head));
    tail = fma(s_low, fma(square, HIGH(slope), HIGH(slope)), tail);
    tail = fma(s * square, POLYNOMIAL(square, 0.961796701f, 0.577078819f, 0.411927283f, 0.336489856f), tail);
    float sum = head + tail;
    *low = tail - (sum - head);
    return WITH_EDGES(x, sum);
}

/* |x|^y. */
HELPER float power_of_size(float x, float y)
{
    float low, high = extended_log2(fabs(x), &low);
    float exponent = y * high, exponent_low = fma(y, low, fma(y, high, -exponent));
    struct reduced parts = reduce_by_one(clamp(exponent, -TWO_FACTOR_BIAS, 129), TWO_FACTOR_BIAS);
    float remainder = parts.remainder + (fabs(exponent) < TWO_FACTOR_BIAS ? exponent_low : 0);
    return scale_by_two_factors(exp2_near_zero(remainder), parts.biased);
}

float __heddle_powf(float x, float y)
{
    if (y == 2)
        return x * x;
    float size = power_of_size(x, y);
    size = fabs(x) == 1 || y == 0 ? 1 : size;
    bool whole = trunc(y) == y, odd = whole && trunc(0.5f * y) != 0.5f * y;
    return x < 0 && x > -INFINITY && !whole ? NAN : odd ? copysign(size, x) : size;
}

/* A GPU takes the logarithm even for a square, so a negative number has none. */
float __heddle_fast_powf(float x, float y)
{
    return y == 2 ? (x < 0 ? NAN : x * x) : __heddle_exp2f(y * __heddle_log2f(x));
}

/* With s = f / (2 + f), log(1 + f) = 2s + s R(s^2) = f - s (f - R). */
double __heddle_log(double x)
{
    const double ln2_low = 2.3190468138462995584e-17;
    bool subnormal = x < 0x1p-1022;
    uint64_t bits = double_bits(subnormal ? x * 0x1p52 : x);
    uint64_t biased = (bits + (double_bits(1) - double_bits(SQRT_HALF))) >> 52;
    double n = double_from_bits(double_bits(0x1p52) | biased) - (subnormal ? 0x1p52 + 1075 : 0x1p52 + 1023);
    double f = double_from_bits(bits + double_bits(1) - (biased << 52)) - 1;

    double s = f / (2 + f), square = s * s;
    double rest =
        fma(-square,
            POLYNOMIAL(square, 0.6666666666666734, 0.3999999999941642, 0.2857142874202817,
                       0.22222198606262614, 0.18183562817848342, 0.15314083974522164, 0.14795662278006394),
            f);
    double logarithm = fma(n, LN2, f - fma(s, rest, n * -ln2_low));
    return WITH_EDGES(x, logarithm);
}
