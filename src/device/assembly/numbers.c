/* What the compiler's own emitters call on: rounding to the narrow formats, their atomics, and copies. */
#include "device/assembly/instruction.h"

enum rounding { NEAREST, ZERO, UP, DOWN }; /* any other is to nearest, with ties away from zero */

/* Any later rounding to fewer bits treats the result as it would `x`. */
DEFINE(float, "round to odd", double x)
{
    float truncated = __heddle_double2float_rz(x);
    return BITS(float, BITS(u32, truncated) | (truncated != x));
}

/* a * b + c, rounded to odd. The product is exact, and the sum's error is found as Knuth does. */
DEFINE(double, "fuse to odd", float a, float b, float c)
{
    double product = (double)a * b, sum = product + c, part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    bool is_inexact = error < 0 || error > 0, grew = is_inexact && (error < 0) != (sum < 0);
    return BITS(double, (BITS(u64, sum) - grew) | is_inexact);
}

/* The nearest number is at most one step from the one wanted. */
HELPER u16 redirect(u16 bits, float nearest, float exact, enum rounding rounding)
{
    bool grew = __builtin_fabsf(nearest) > __builtin_fabsf(exact),
         shrank = __builtin_fabsf(nearest) < __builtin_fabsf(exact);
    bool outward = rounding == (bits >> 15 ? DOWN : UP);
    return rounding == NEAREST ? bits : outward ? bits + shrank : bits - grew;
}

/* A 16-bit number is updated within the word that holds it. */
#define FORMAT(format)                                                                                      \
    DEFINE(u16, "narrow to " #format, float x, enum rounding rounding)                                      \
    {                                                                                                       \
        return redirect(nearest_##format(x), widen_##format(nearest_##format(x)), x, rounding);             \
    }                                                                                                       \
    DEFINE(u32, "add " #format " atomically", char *address, u32 addends, u32 count)                        \
    {                                                                                                       \
        u32 skipped = (u64)address & 2, *word = (u32 *)(address - skipped), shift = 8 * skipped;            \
        u32 mask = count == 2 ? ~0U : 0xffffU << shift, old = __atomic_load_n(word, __ATOMIC_RELAXED);      \
        for (addends <<= shift;;) {                                                                         \
            u32 low = nearest_##format(widen_##format(old) + widen_##format(addends));                      \
            u32 high = nearest_##format(widen_##format(old >> 16) + widen_##format(addends >> 16));         \
            if (__atomic_compare_exchange_n(word, &old, (old & ~mask) | ((high << 16 | low) & mask), false, \
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))                            \
                return (old & mask) >> shift;                                                               \
        }                                                                                                   \
    }

FORMAT(f16)
FORMAT(bf16)

DEFINE(u32, "narrow to tf32", float x, enum rounding rounding)
{
    u32 bits = BITS(u32, x);
    u32 bias = rounding == ZERO ? 0 : rounding == NEAREST ? 0xfff + (bits >> 13 & 1) : 0x1000;
    return (x == x ? bits + bias : 0x7fffffff) & ~0x1fffU;
}

/* For ex2.approx.ftz, to within two units in the last place. With no subnormal result, the whole part of x is
 * simply added to the exponent. */
__attribute__((section("heddle.either_mode"))) DEFINE(float, "power of two", float x)
{
    float bounded = 128 < x ? 128 : x, rounded = bounded + 0x1.8p23F, r = bounded - (rounded - 0x1.8p23F);
    float power = 0.000154987632F;
    power = __builtin_fmaf(power, r, 0.00133891695F);
    power = __builtin_fmaf(power, r, 0.00961796753F);
    power = __builtin_fmaf(power, r, 0.0555036329F);
    power = __builtin_fmaf(power, r, 0.240226507F);
    power = __builtin_fmaf(power, r, 0.693147182F);
    power = __builtin_fmaf(power, r, 1);
    return x < -126 ? 0 : x == x ? BITS(float, BITS(u32, power) + (BITS(u32, rounded) << 23)) : x;
}

/* E5M2 is the upper byte of a half. E4M3 has a bias of 7, no infinity, and one NaN. */
DEFINE(float, "widen from 8 bits", u16 pair, u32 index, u32 is_e5m2)
{
    u32 bits = pair >> 8 * index & 0xff, size = bits & 0x7f;
    if (is_e5m2)
        return widen_f16(bits << 8);
    return size == 0x7f ? __builtin_nanf("") : widen_f16((bits & 0x80) << 8 | size << 7) * 0x1p8F;
}

/* To the nearest that is finite. A subnormal one is rounded by adding a number whose last place is its own.
 */
DEFINE(u16, "narrow to 8 bits", float x, u32 is_e5m2)
{
    u32 places = is_e5m2 ? 2 : 3, dropped = 23 - places, bias = is_e5m2 ? 15 : 7;
    float size = __builtin_fminf(__builtin_fabsf(x), is_e5m2 ? 57344 : 448);
    u32 bits = BITS(u32, size), least_normal = (128 - bias) << 23, aligner = least_normal + (dropped << 23);
    u32 normal = (bits - ((127 - bias) << 23) + (1U << dropped) / 2 - 1 + (bits >> dropped & 1)) >> dropped;
    u32 subnormal = BITS(u32, size + BITS(float, aligner)) - aligner;
    return x == x ? (bits < least_normal ? subnormal : normal) | (BITS(u32, x) >> 24 & 0x80) : 0x7f;
}

/* Of `size` bytes, the first `given` come from the source, and the rest are cleared. Nearly always that is
 * all or none, which the optimiser can see from the low bits. */
DEFINE(void, "copy", u32 *to, const u32 *from, u32 size, u32 given)
{
    u32 words[4] = {0};
    if (given >= size)
        UNROLLED
    for (u32 i = 0; i < 4; i++)
        words[i] = 4 * i < size ? from[i] : 0;
    UNROLLED
    for (u32 i = 0; i < 4; i++)
        if (4 * i < size)
            to[i] = words[i];
#pragma nounroll
    for (u32 byte = 0; byte < (given & (size - 1)); byte++)
        ((u8 *)to)[byte] = ((const u8 *)from)[byte];
}
