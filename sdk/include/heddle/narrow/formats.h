/* The two 16-bit floating formats, as bit patterns.
 *
 * Their arithmetic is done in float, which has more than twice their precision, so that rounding a sum,
 * product, quotient or root a second time changes nothing. Other results go through a float that is rounded
 * to odd, which any later rounding to fewer bits treats as it would the exact value (Boldo and Melquiond,
 * 2008). On the device, everything is straight-line code that vectorises. */
#ifndef HEDDLE_NARROW_FORMATS_H
#define HEDDLE_NARROW_FORMATS_H

#include <heddle/bfloat16.h>
#include <heddle/vector_types.h>
#ifndef __HEDDLE_FREESTANDING__
#include <math.h>
#endif

namespace __heddle
{

template <class To, class From> __HEDDLE_ANYWHERE To same_bits(From from)
{
    To to;
    __builtin_memcpy((void *)&to, (const void *)&from, sizeof to);
    return to;
}

enum { narrow_sign = 0x8000, narrow_nan = 0x7fff }; /* a GPU makes no other NaN */

struct binary16 {
    enum { infinity = 0x7c00, one = 0x3c00, overflows_before_float_rounds = true };

    /* Not overloads for each side, which NVRTC's -default-device would make into one. */
#if defined __HEDDLE__ && (defined __CUDA_ARCH__ || defined __MUSA_ARCH__ || defined __BANG_ARCH__)
    static __HEDDLE_ANYWHERE float widen(unsigned short bits)
    {
        return (float)__builtin_bit_cast(_Float16, bits);
    }

    static __HEDDLE_ANYWHERE unsigned short nearest(float x)
    {
#pragma clang fp contract(off) /* or LLVM merges this with an earlier rounding from double */
        unsigned short bits = __builtin_bit_cast(unsigned short, (_Float16)x);
        return x == x ? bits : (unsigned short)narrow_nan;
    }
#else
    /* The host's compiler may have no such type. */
    static __HEDDLE_ANYWHERE float widen(unsigned short bits)
    {
        unsigned size = bits & narrow_nan, rebias = size >= infinity ? 255 - 31 : 127 - 15;
        float x = size < 0x400 ? (float)size / (1 << 24) : same_bits<float>((size << 13) + (rebias << 23));
        return bits & narrow_sign ? -x : x;
    }

    static __HEDDLE_ANYWHERE unsigned short nearest(float x)
    {
        unsigned bits = same_bits<unsigned>(x), size = bits & 0x7fffffff, sign = bits >> 16 & narrow_sign;
        if (size > 0x7f800000)
            return narrow_nan;
        if (fabsf(x) >= 65520)
            return (unsigned short)(sign | infinity);
        if (fabsf(x) < 1.0f / (1 << 14)) /* subnormal: the sum's last place is the format's */
            return (unsigned short)(sign | same_bits<unsigned>(fabsf(x) + 0.5f));
        return (unsigned short)(sign | (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13);
    }
#endif
};

__HEDDLE_BEGIN_EXACT_FLOATS

struct brain16 {
    enum { infinity = 0x7f80, one = 0x3f80, overflows_before_float_rounds = false };

    static __HEDDLE_ANYWHERE float widen(unsigned short bits)
    {
        return same_bits<float>((unsigned)bits << 16);
    }

    static __HEDDLE_ANYWHERE unsigned short nearest(float x)
    {
        unsigned bits = same_bits<unsigned>(x), rounded = __HEDDLE_NEAREST_BFLOAT16(bits);
        return (unsigned short)(x == x ? rounded : (unsigned)narrow_nan);
    }
};

enum rounding { round_rn, round_rz, round_ru, round_rd };

/* A directed result is the nearest one, or its neighbour if that lies on the wrong side. */
template <class Format> __HEDDLE_ANYWHERE unsigned short narrow(float x, rounding mode = round_rn)
{
    unsigned short bits = Format::nearest(x);
    if (mode == round_rn)
        return bits;
    float size = __builtin_fabsf(Format::widen(bits));
    bool outwards = mode == (x < 0 ? round_rd : round_ru);
    return (unsigned short)(outwards ? bits + (size < __builtin_fabsf(x))
                                     : bits - (size > __builtin_fabsf(x)));
}

/* `excess` has the sign of the exact value minus the nearest float. NaN counts as none. */
template <class Real> __HEDDLE_ANYWHERE float round_to_odd(float nearest, Real excess)
{
    unsigned bits = same_bits<unsigned>(nearest);
    unsigned truncated = bits - ((excess < 0) != (bool)(bits >> 31));
    return same_bits<float>(excess < 0 || excess > 0 ? truncated | 1 : bits);
}

__HEDDLE_ANYWHERE float round_to_odd(double x)
{
    return round_to_odd((float)x, x - (double)(float)x);
}

template <class Format, class Integer>
__HEDDLE_ANYWHERE unsigned short narrow_integer(Integer x, rounding mode = round_rn)
{
    if (sizeof x < 4 || Format::overflows_before_float_rounds)
        return narrow<Format>((float)x, mode);
    const Integer dropped = (Integer)0x7ff; /* what a double may have no room for */
    if (fabs((double)x) >= (double)(1LL << 53) && (x & dropped))
        x = (Integer)((x & ~dropped) | (dropped + 1));
    return narrow<Format>(round_to_odd((double)x), mode);
}

/* Saturates, on the host as on the device. NaN gives 0, or the top bit of 64. */
template <class Integer> __HEDDLE_ANYWHERE Integer to_integer(float x, rounding mode = round_rz)
{
    const bool is_signed = (Integer)-1 < (Integer)1;
    const unsigned long long greatest = ~0ULL >> (64 - 8 * sizeof(Integer) + is_signed);
    const float limit = 2 * (float)(greatest / 2 + 1), least = is_signed ? -limit : 0;
    x = mode == round_rn   ? __builtin_rintf(x)
        : mode == round_ru ? __builtin_ceilf(x)
        : mode == round_rd ? __builtin_floorf(x)
                           : x;
    if (x != x)
        return (Integer)(1ULL << 63);
    return x >= limit ? (Integer)greatest : (Integer)(x > least ? x : least);
}

/* a b + c, rounded to odd. The product of two narrow numbers is exact, and Knuth's sum finds what the
 * addition loses. */
__HEDDLE_ANYWHERE float fused_to_odd(float a, float b, float c)
{
    float product = a * b, sum = __builtin_fmaf(a, b, c), part_of_c = sum - product;
    return round_to_odd(sum, (product - (sum - part_of_c)) + (c - part_of_c));
}

/* Correctly rounded, whatever the flags say of floats. */
__HEDDLE_ANYWHERE float quotient(float a, float b)
{
    return a / b;
}

__HEDDLE_ANYWHERE float saturate(float x)
{
    return x > 0 ? (x < 1 ? x : 1.0f) : 0.0f;
}

__HEDDLE_END_EXACT_FLOATS

} // namespace __heddle

#endif
