/* What the library's arithmetic shares: exact operations, bit patterns and polynomials.
 *
 * The library is inlined into kernels and then vectorised across threads. So its common functions choose with
 * selects and not branches, read no tables, and never cast a float to an integer, which would saturate at
 * some cost. Nothing is fused unless it says fma, so every executor gets the same bits. */
#ifndef HEDDLE_DEVICE_REAL_H
#define HEDDLE_DEVICE_REAL_H

#include "device/flushing.h"

#include <stdbool.h>
#include <stdint.h>

#define HELPER static inline __attribute__((always_inline, unused))

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define PI 3.14159265358979323846
#define LN2 0.69314718055994530942
#define LOG2_E 1.44269504088896340736
#define SQRT_HALF 0.70710678118654752440
#define SQRT_PI 1.77245385090551602730

/* A constant as the nearest float, and what that leaves out. */
#define HIGH(constant) ((float)(constant))
#define LOW(constant) ((float)((constant) - (double)(float)(constant)))

/* For float and double alike. */
#define fma(...) __builtin_elementwise_fma(__VA_ARGS__)
#define fabs(...) __builtin_elementwise_abs(__VA_ARGS__)
#define sqrt(...) __builtin_elementwise_sqrt(__VA_ARGS__)
#define rint(...) __builtin_elementwise_rint(__VA_ARGS__)
#define trunc(...) __builtin_elementwise_trunc(__VA_ARGS__)
#define copysign(...) __builtin_elementwise_copysign(__VA_ARGS__)
#define isnan(...) __builtin_isnan(__VA_ARGS__)
#define isinf(...) __builtin_isinf(__VA_ARGS__)
#define isfinite(...) __builtin_isfinite(__VA_ARGS__)
#define signbit(...) __builtin_signbit(__VA_ARGS__)

#define SLEEF_1(type) (type)
#define SLEEF_2(type) (type, type)
#define SLEEF(name, arity, accuracy)                                           \
    __attribute__((const)) double __heddle_sleef_##name SLEEF_##arity(double); \
    __attribute__((const)) float __heddle_sleef_##name##f SLEEF_##arity(float);
#include "common/sleef.def"
#undef SLEEF

/* Adding one of these rounds a small number to an integer, which is then the low bits of the sum. */
#define FLOAT_ROUNDER 0x1.8p23f
#define DOUBLE_ROUNDER 0x1.8p52

#define REAL_HELPERS(real, word, fraction_bits)                                       \
    HELPER word real##_bits(real x)                                                   \
    {                                                                                 \
        return (union {                                                               \
                   real value;                                                        \
                   word bits;                                                         \
               }){.value = x}                                                         \
            .bits;                                                                    \
    }                                                                                 \
    HELPER real real##_from_bits(word bits)                                           \
    {                                                                                 \
        return (union {                                                               \
                   real value;                                                        \
                   word bits;                                                         \
               }){.bits = bits}                                                       \
            .value;                                                                   \
    }                                                                                 \
    /* The power of two whose exponent field is the low bits of `biased`. */          \
    HELPER real real##_power(word biased)                                             \
    {                                                                                 \
        return real##_from_bits(biased << (fraction_bits));                           \
    }                                                                                 \
    /* These let NaN through, and are one instruction each. */                        \
    HELPER real real##_at_most(real x, real limit)                                    \
    {                                                                                 \
        return limit < flushed(x) ? limit : flushed(x);                               \
    }                                                                                 \
    HELPER real real##_at_least(real x, real limit)                                   \
    {                                                                                 \
        return limit > flushed(x) ? limit : flushed(x);                               \
    }                                                                                 \
    HELPER real real##_horner(real x, const real *coefficients, int count)            \
    {                                                                                 \
        real sum = coefficients[count - 1];                                           \
        _Pragma("clang loop unroll(full)") for (int i = count - 2; i >= 0; i--) sum = \
            fma(sum, x, coefficients[i]);                                             \
        return sum;                                                                   \
    }

REAL_HELPERS(float, uint32_t, 23)
REAL_HELPERS(double, uint64_t, 52)

#define FOR_TYPE_OF(x, name) _Generic((x), float: float_##name, double: double_##name)
#define at_most(x, limit) FOR_TYPE_OF(x, at_most)(x, limit)
#define at_least(x, limit) FOR_TYPE_OF(x, at_least)(x, limit)
#define clamp(x, low, high) at_most(at_least(x, low), high)

/* c0 + c1 x + c2 x^2 + ... Unless a comment says otherwise, the coefficients come from a Remez exchange that
 * minimises the relative error of the caller's result over the stated interval. */
#define POLYNOMIAL(x, ...)                                          \
    FOR_TYPE_OF(x, horner)(x, (const __typeof__(x)[]){__VA_ARGS__}, \
                           sizeof((__typeof__(x)[]){__VA_ARGS__}) / sizeof(x))

#endif
