/* From random bits to the distributions. Uniform numbers exclude 0 and include 1. Valid as C and as C++. */
#ifndef CURAND_REALS_H_
#define CURAND_REALS_H_

#include "../vector_types.h"
#ifndef __HEDDLE_FREESTANDING__
#include <math.h>
#endif

#define CURAND_2POW32 4294967296.0f
#define CURAND_2POW32_DOUBLE 4294967296.0
#define CURAND_2POW32_INV (1 / CURAND_2POW32)
#define CURAND_2POW32_INV_DOUBLE (1 / CURAND_2POW32_DOUBLE)
#define CURAND_2POW53_INV_DOUBLE (1 / 9007199254740992.0)
#define CURAND_PI_DOUBLE 3.141592653589793
#define CURAND_2PI_DOUBLE (2 * CURAND_PI_DOUBLE)
#define CURAND_2PI ((float)CURAND_2PI_DOUBLE)

static __HEDDLE_ANYWHERE float __heddle_uniform(unsigned bits)
{
    return (float)bits * CURAND_2POW32_INV + CURAND_2POW32_INV / 2;
}

static __HEDDLE_ANYWHERE double __heddle_uniform_of_32(unsigned bits)
{
    return (bits + 1.0) * CURAND_2POW32_INV_DOUBLE;
}

static __HEDDLE_ANYWHERE double __heddle_uniform_of_53(unsigned long long bits)
{
    return (double)(long long)bits * CURAND_2POW53_INV_DOUBLE + CURAND_2POW53_INV_DOUBLE / 2;
}

static __HEDDLE_ANYWHERE double __heddle_uniform_of_two(unsigned first, unsigned second)
{
    return __heddle_uniform_of_53(first ^ (unsigned long long)second << 21);
}

/* Box and Muller's two normal numbers from two uniform ones. */
static __HEDDLE_ANYWHERE float2 __heddle_normal_pair(float first, float second)
{
    float radius = sqrtf(-2 * logf(first)), angle = second * CURAND_2PI;
    return make_float2(radius * sinf(angle), radius * cosf(angle));
}

static __HEDDLE_ANYWHERE double2 __heddle_normal_pair_double(double first, double second)
{
    double radius = sqrt(-2 * log(first)), angle = second * CURAND_2PI_DOUBLE;
    return make_double2(radius * sin(angle), radius * cos(angle));
}

/* The normal number that has `tail` of the distribution below it, which is at most about a half. The guess is
 * Abramowitz and Stegun's 26.2.23, and Halley's method refines it. */
static __HEDDLE_ANYWHERE double __heddle_normal_quantile(double tail)
{
    double t = sqrt(-2 * log(tail));
    double x =
        (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
    for (int i = 0; i < 2; i++) {
        double step = (erfc(-x * sqrt(0.5)) / 2 - tail) * sqrt(CURAND_2PI_DOUBLE) * exp(x * x / 2);
        x -= step / (1 + x * step / 2);
    }
    return x;
}

/* One normal number from the top `width` of 64 bits, which it grows with. */
static __HEDDLE_ANYWHERE double __heddle_normal_of_bits(unsigned long long bits, int width)
{
    long long whole = 1LL << width, place = (long long)(bits >> (64 - width));
    int is_upper = place > whole / 2;
    double x =
        __heddle_normal_quantile(((double)(is_upper ? whole - 1 - place : place) + 0.5) / (double)whole);
    return is_upper ? -x : x;
}

enum { __heddle_poisson_is_normal = 4000 };

/* Takes the outcomes' probabilities from one uniform number, from the likeliest outwards. */
static __HEDDLE_ANYWHERE unsigned __heddle_poisson(double uniform, double lambda)
{
    if (uniform >= 1) /* by rounding, which happens far more often than the end of the tail should */
        uniform = 1 - 1.0 / (1 << 26);
    if (lambda > (double)__heddle_poisson_is_normal) {
        double tail = __heddle_normal_quantile(fmax(fmin(uniform, 1 - uniform), CURAND_2POW53_INV_DOUBLE));
        return (unsigned)(lambda + sqrt(lambda) * (uniform > 0.5 ? -tail : tail) + 0.5);
    }
    double low = floor(lambda), high = low;
    double of_low = exp(low * log(lambda) - lambda - lgamma(low + 1)), of_high = of_low;
    for (uniform -= of_low; uniform > 0 && of_low + of_high > CURAND_2POW53_INV_DOUBLE;) {
        of_low *= low / lambda;
        low -= low > 0;
        uniform -= of_low;
        if (uniform <= 0)
            return (unsigned)low;
        of_high *= lambda / ++high;
        uniform -= of_high;
    }
    return (unsigned)high;
}

#endif
