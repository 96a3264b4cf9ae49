/* The float functions that start from the GPU's special-function unit. */
#include "device/real.h"

#define LOG2_10 3.32192809488736234787

#define APPROXIMATE(operation, ...) \
    (FLUSHES ? __nvvm_##operation##_approx_ftz_f(__VA_ARGS__) : __nvvm_##operation##_approx_f(__VA_ARGS__))

float __heddle_rsqrtf(float x)
{
    return APPROXIMATE(rsqrt, x);
}

double __heddle_rsqrt(double x)
{
    return __nvvm_rsqrt_approx_d(x);
}

float __heddle_exp2f(float x)
{
    return APPROXIMATE(ex2, x);
}

/* 2^(x slope) = 2^n 2^r. Where 2^n would not be a normal float, r takes the excess. */
HELPER float exponential(float x, double slope)
{
    const float rounder = FLOAT_ROUNDER + 127;
    float rounded = fma(x, HIGH(slope), rounder);
    rounded = __builtin_fminf(__builtin_fmaxf(rounded, rounder - 126), rounder + 127);
    float r = fma(x, LOW(slope), fma(x, HIGH(slope), rounder - rounded));
    return __nvvm_ex2_approx_ftz_f(r) * float_power(float_bits(rounded));
}

float __heddle_expf(float x)
{
    return exponential(x, LOG2_E);
}

float __heddle_exp10f(float x)
{
    return exponential(x, LOG2_10);
}

/* The polynomial is a least-squares fit of the relative error, for |x| < 0.6. */
float __heddle_tanhf(float x)
{
    float size = fabs(x), square = x * x;
    float near =
        fma(size * square,
            POLYNOMIAL(square, -0.333332961f, 0.133318782f, -0.0537801969f, 0.0207844034f, -0.00588229904f),
            size);
    float far =
        fma(__nvvm_rcp_approx_ftz_f(__nvvm_ex2_approx_ftz_f(size * HIGH(2 * LOG2_E)) + 1), -2.0f, 1.0f);
    return copysign(size < 0.6f ? near : far, x);
}

float __heddle_fast_expf(float x)
{
    return APPROXIMATE(ex2, x * HIGH(LOG2_E));
}

float __heddle_fast_exp10f(float x)
{
    return APPROXIMATE(ex2, x * HIGH(LOG2_10));
}

float __heddle_fast_log2f(float x)
{
    return APPROXIMATE(lg2, x);
}

float __heddle_fast_logf(float x)
{
    return APPROXIMATE(lg2, x) * HIGH(LN2);
}

float __heddle_fast_log10f(float x)
{
    return APPROXIMATE(lg2, x) * HIGH(1 / LOG2_10);
}

float __heddle_fast_powf(float x, float y)
{
    return y == 2 ? (x < 0 ? NAN : x * x) : __heddle_exp2f(y * APPROXIMATE(lg2, x));
}

float __heddle_fast_sinf(float x)
{
    return APPROXIMATE(sin, x);
}

float __heddle_fast_cosf(float x)
{
    return APPROXIMATE(cos, x);
}

void __heddle_fast_sincosf(float x, float *sine, float *cosine)
{
    *sine = APPROXIMATE(sin, x);
    *cosine = APPROXIMATE(cos, x);
}

float __heddle_fast_dividef(float x, float y)
{
    return APPROXIMATE(div, x, y);
}

float __heddle_fast_tanf(float x)
{
    return __heddle_fast_dividef(APPROXIMATE(sin, x), APPROXIMATE(cos, x));
}

float __heddle_fast_tanhf(float x)
{
    float result;
    __asm__("tanh.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}
