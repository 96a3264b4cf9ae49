/* Trigonometric functions of floats, and their inverses. */
#include "device/real.h"

/* Three floats of pi serve up to here. SLEEF takes the larger arguments, which are rare. */
#define REDUCIBLE 0x1p17f
#define PI_LOWEST -3.43024902e-15f

HELPER float subtract_multiple_of_pi(float x, float multiple)
{
    return fma(multiple, -PI_LOWEST, fma(multiple, -LOW(PI), fma(multiple, -HIGH(PI), x)));
}

/* Negates x if the integer in the low bits of `rounded` is odd. */
HELPER float negate_if_odd(float x, float rounded)
{
    return float_from_bits(float_bits(x) ^ float_bits(rounded) << 31);
}

/* sin r for |r| <= pi/2. */
HELPER float sine_near_zero(float r)
{
    float square = r * r;
    return fma(r * square,
               POLYNOMIAL(square, -0.166666582f, 0.00833303016f, -0.000198068534f, 2.59951912e-06f), r);
}

float __heddle_sinf(float x)
{
    float size = fabs(x);
    if (__builtin_expect(size > REDUCIBLE, 0))
        return __heddle_sleef_sinf(x);
    float rounded = fma(size, HIGH(1 / PI), FLOAT_ROUNDER);
    float sine =
        negate_if_odd(sine_near_zero(subtract_multiple_of_pi(size, rounded - FLOAT_ROUNDER)), rounded);
    return float_from_bits(float_bits(sine) ^ (float_bits(x) & 0x80000000));
}

/* cos x = (-1)^n sin(x - (n - 1/2) pi). */
float __heddle_cosf(float x)
{
    float size = fabs(x);
    if (__builtin_expect(size > REDUCIBLE, 0))
        return __heddle_sleef_cosf(x);
    float rounded = fma(size, HIGH(1 / PI), 0.5f) + FLOAT_ROUNDER;
    float r = subtract_multiple_of_pi(size, (rounded - FLOAT_ROUNDER) - 0.5f);
    return negate_if_odd(sine_near_zero(r), rounded);
}

void __heddle_sincosf(float x, float *sine, float *cosine)
{
    *sine = __heddle_sinf(x);
    *cosine = __heddle_cosf(x);
}

float __heddle_tanf(float x)
{
    if (__builtin_expect(fabs(x) > REDUCIBLE, 0))
        return __heddle_sleef_tanf(x);
    float rounded = fma(x, HIGH(2 / PI), FLOAT_ROUNDER);
    float r = subtract_multiple_of_pi(x, 0.5f * (rounded - FLOAT_ROUNDER)), square = r * r; /* |r| <= pi/4 */
    float tangent = fma(r * square,
                        POLYNOMIAL(square, 0.333331048f, 0.133401543f, 0.0532985404f, 0.0248338617f,
                                   0.00247108028f, 0.00976971537f),
                        r);
    return float_bits(rounded) & 1 ? -1 / tangent : x == 0 ? flushed(x) : tangent;
}

/* |x| / pi = n + r, with |r| <= 1/2. */
struct half_turns {
    float rounded, remainder; /* n plus FLOAT_ROUNDER, and r */
};

/* As on a GPU, the fast forms reduce with one multiplication, so their error grows with the argument. One too
 * large to have a fraction counts as whole turns, a subnormal one as zero, and infinity gives NaN. */
HELPER struct half_turns count_half_turns(float x)
{
    float count = at_most(fabs(x) * HIGH(1 / PI), 0x1p22f), rounded = count + FLOAT_ROUNDER;
    float vanishing = FLUSHES ? count : (count + 0x1p-100f) - 0x1p-100f;
    return (struct half_turns){rounded, fma(x, 0.0f, vanishing - (rounded - FLOAT_ROUNDER))};
}

float __heddle_fast_sinf(float x)
{
    struct half_turns turns = count_half_turns(x);
    float sine = negate_if_odd(sine_near_zero(HIGH(PI) * turns.remainder), turns.rounded);
    return float_from_bits(float_bits(sine) ^ (float_bits(x) & 0x80000000));
}

float __heddle_fast_cosf(float x)
{
    struct half_turns turns = count_half_turns(x);
    float r = turns.remainder;
    return negate_if_odd(POLYNOMIAL(r * r, 1, -4.93479538f, 4.05844736f, -1.33206189f, 0.220004484f),
                         turns.rounded);
}

void __heddle_fast_sincosf(float x, float *sine, float *cosine)
{
    *sine = __heddle_fast_sinf(x);
    *cosine = __heddle_fast_cosf(x);
}

float __heddle_fast_tanf(float x)
{
    return __heddle_fast_sinf(x) / __heddle_fast_cosf(x);
}

/* The arcsine of |x| if that is small, and otherwise half of its arccosine: asin sqrt((1 - |x|) / 2). */
#define ARCSINE_SMALL 0.56f
HELPER float arcsine_or_half_arccosine(float x)
{
    float size = fabs(x), square = size < ARCSINE_SMALL ? x * x : fma(size, -0.5f, 0.5f);
    float root = sqrt(square), r = size < ARCSINE_SMALL ? size : root;
    return fma(r * square,
               POLYNOMIAL(square, 0.16666995f, 0.0748578906f, 0.0466127843f, 0.0188254379f, 0.0507535562f),
               r);
}

float __heddle_asinf(float x)
{
    float part = arcsine_or_half_arccosine(x);
    float angle = fabs(x) < ARCSINE_SMALL ? part : fma(part, -2.0f, HIGH(PI / 2));
    return copysign(angle, x);
}

float __heddle_acosf(float x)
{
    float part = copysign(arcsine_or_half_arccosine(x), x);
    return fabs(x) < ARCSINE_SMALL ? HIGH(PI / 2) - part : fma(part, 2.0f, x < 0 ? HIGH(PI) : 0);
}

/* atan r for 0 <= r <= 1. */
HELPER float arctangent_to_one(float r)
{
    float square = r * r;
    return fma(r * square,
               POLYNOMIAL(square, -0.333331525f, 0.199937686f, -0.142110243f, 0.106658928f, -0.0755199343f,
                          0.0432094224f, -0.0163665116f, 0.00292035425f),
               r);
}

float __heddle_atanf(float x)
{
    float size = fabs(x), angle = arctangent_to_one(at_most(size, 1 / size));
    return copysign(size > 1 ? HIGH(PI / 2) - angle : angle, x);
}

float __heddle_atan2f(float y, float x)
{
    float rise = fabs(y), run = fabs(x);
    bool steep = rise > run;
    float ratio = (steep ? run : rise) / (steep ? rise : run);
    ratio = rise == run ? (run == 0 ? 0.0f : 1.0f) : ratio; /* two zeros or two infinities */
    float angle = arctangent_to_one(ratio);
    angle = steep ? HIGH(PI / 2) - angle : angle;
    return copysign(signbit(x) ? HIGH(PI) - angle : angle, y);
}
