/* Conversions between types, of vectors (__bang_float2half_rn) and of scalars (__float2half_rn). A
 * conversion to an integer saturates, and makes 0 of NaN. */
#ifndef HEDDLE_BANG_CONVERSIONS_H
#define HEDDLE_BANG_CONVERSIONS_H

namespace __bang
{
enum rounding { ties_to_even, ties_away, toward_zero, away_from_zero, upward, downward };

template <rounding Mode> __HEDDLE_DEVICE float round_to_whole(float x)
{
    switch (Mode) {
    case ties_to_even: return rintf(x);
    case ties_away: return roundf(x);
    case toward_zero: return truncf(x);
    case away_from_zero: return copysignf(ceilf(fabsf(x)), x);
    case upward: return ceilf(x);
    case downward: return floorf(x);
    }
}

template <class To> constexpr To greatest = (bits_of<To>)-1 >> __is_signed(To);
template <class To> constexpr To least = __is_signed(To) ? -greatest<To> - 1 : 0;

/* Heddle's casts to 32 bits and more saturate by themselves. */
template <class To> __HEDDLE_DEVICE To saturate(float whole)
{
    if constexpr (sizeof(To) < sizeof(int))
        return (To)min(max((int)whole, (int)least<To>), (int)greatest<To>);
    else
        return whole == whole ? (To)whole : 0;
}

/* Finds the two neighbours of x among the values of To, whose bits count up with their magnitude. */
template <class To, rounding Mode, class Exact> __HEDDLE_DEVICE To round_to_real(Exact x)
{
    To nearest = (To)x;
    if (Mode == ties_to_even)
        return nearest;
    bits_of<To> inner = to_bits(nearest) - (fabs((Exact)nearest) > fabs(x)), outer = inner + 1;
    Exact below = fabs(x) - fabs((Exact)from_bits<To>(inner)),
          above = fabs((Exact)from_bits<To>(outer)) - fabs(x);
    if (Mode == ties_away)
        return from_bits<To>(below == above ? outer : to_bits(nearest));
    bool goes_out = Mode == away_from_zero || (Mode == upward && x > 0) || (Mode == downward && x < 0);
    return from_bits<To>(goes_out && below > 0 ? outer : inner);
}

/* `scale` is the worth of an integer's lowest bit. */
template <class To, rounding Mode, class From> __HEDDLE_DEVICE To convert(From x, float scale = 1)
{
    if constexpr (is_real<From> && is_real<To>)
        return round_to_real<To, Mode>((float)x);
    else if constexpr (is_real<From>)
        return saturate<To>(round_to_whole<Mode>((float)x * (1 / scale)));
    else if constexpr (!is_real<To>)
        return (To)min(max((long)x, (long)least<To>), (long)greatest<To>);
    else if constexpr (is_narrow<To> || Mode == ties_to_even)
        return round_to_real<To, Mode>((float)x * scale);
    else
        return round_to_real<To, Mode>((double)x * scale);
}

template <rounding Mode> struct conversion {
    template <class To, class From> static __HEDDLE_DEVICE To apply(From x, float scale)
    {
        return convert<To, Mode>(x, scale);
    }
};

template <class To, class From, rounding Mode>
__HEDDLE_DEVICE void convert_all(void *d, const void *a, int n, int position = 0, int other_position = 0)
{
    require(is_real<To> || is_real<From> || (position | other_position) == 0,
            "Heddle does not support a conversion between integers with a position other than 0");
    map<conversion<Mode>>((To *)d, n, (const From *)a, from_bits<float>((127 + position) << 23));
}

/* There are `last + 1` pieces, and the strides are in bytes. */
template <class To, class From, rounding Mode>
__HEDDLE_DEVICE void convert_all(void *d, const void *a, int n, int position, long d_stride, long a_stride,
                                 int last)
{
    for (long i = 0; i <= last; i++)
        convert_all<To, From, Mode>((char *)d + i * d_stride, (const char *)a + i * a_stride, n, position);
}

template <class To, class From, rounding Mode>
__HEDDLE_DEVICE void convert_all(void *d, const void *a, int n, long d_stride, long a_stride, int last)
{
    convert_all<To, From, Mode>(d, a, n, 0, d_stride, a_stride, last);
}
} // namespace __bang

#define __BANG_CONVERSION(name, from, to, mode)                                   \
    template <class... Rest>                                                      \
    __BANG_INTRINSIC(__bang##name, (void *d, const void *a, int n, Rest... rest), \
                     __bang::convert_all<to, from, __bang::mode>(d, a, n, rest...))
#define __BANG_SCALAR_CONVERSION(name, from, to, mode)                                 \
    template <__bang::rounding Mode = __bang::mode> __HEDDLE_DEVICE to _##name(from x) \
    {                                                                                  \
        return __bang::convert<to, Mode>(x);                                           \
    }
#define __BANG_BOTH_CONVERSIONS(...) __BANG_CONVERSION(__VA_ARGS__) __BANG_SCALAR_CONVERSION(__VA_ARGS__)

#define __BANG_ROUNDED(name, from, to, plain)                    \
    __BANG_BOTH_CONVERSIONS(name, from, to, plain)               \
    __BANG_BOTH_CONVERSIONS(name##_rn, from, to, ties_to_even)   \
    __BANG_BOTH_CONVERSIONS(name##_rd, from, to, ties_away)      \
    __BANG_BOTH_CONVERSIONS(name##_rm, from, to, ties_away)      \
    __BANG_BOTH_CONVERSIONS(name##_tz, from, to, toward_zero)    \
    __BANG_BOTH_CONVERSIONS(name##_oz, from, to, away_from_zero) \
    __BANG_BOTH_CONVERSIONS(name##_up, from, to, upward)         \
    __BANG_BOTH_CONVERSIONS(name##_dn, from, to, downward)

#define __BANG_WITH_REALS(name, type)                          \
    __BANG_ROUNDED(_float2##name, float, type, toward_zero)    \
    __BANG_ROUNDED(_half2##name, half, type, toward_zero)      \
    __BANG_ROUNDED(_##name##2float, type, float, ties_to_even) \
    __BANG_ROUNDED(_##name##2half, type, half, ties_to_even)
#define __BANG_INTEGER(name, type)                                 \
    __BANG_WITH_REALS(name, type)                                  \
    __BANG_CONVERSION(_##name##2int8, type, int8_t, toward_zero)   \
    __BANG_CONVERSION(_##name##2uchar, type, uint8_t, toward_zero) \
    __BANG_CONVERSION(_##name##2int16, type, int16_t, toward_zero) \
    __BANG_CONVERSION(_##name##2int32, type, int32_t, toward_zero) \
    __BANG_CONVERSION(_##name##2int64, type, int64_t, toward_zero)

__BANG_ROUNDED(_half2float, half, float, ties_to_even)
__BANG_ROUNDED(_bfloat162float, bfloat16_t, float, ties_to_even)
__BANG_ROUNDED(_float2half, float, half, ties_to_even)
__BANG_ROUNDED(_float2bfloat16, float, bfloat16_t, ties_to_even)
__BANG_INTEGER(int8, int8_t)
__BANG_INTEGER(uchar, uint8_t)
__BANG_INTEGER(int16, int16_t)
__BANG_INTEGER(int32, int32_t)
__BANG_INTEGER(uint32, uint32_t)
__BANG_INTEGER(int64, int64_t)
__BANG_WITH_REALS(char, int8_t)
__BANG_WITH_REALS(short, short)
__BANG_WITH_REALS(ushort, uint16_t)
__BANG_WITH_REALS(int, int)
__BANG_WITH_REALS(uint, unsigned)
__BANG_CONVERSION(_fix82half, fix8, half, ties_to_even)
__BANG_CONVERSION(_char2short, int8_t, short, toward_zero)
__BANG_CONVERSION(_char2int, int8_t, int, toward_zero)
__BANG_CONVERSION(_short2char, short, int8_t, toward_zero)
__BANG_CONVERSION(_short2int, short, int, toward_zero)
__BANG_CONVERSION(_int2char, int, int8_t, toward_zero)
__BANG_CONVERSION(_int2short, int, short, toward_zero)

/* CUDA's functions of these names round down. */
#define __float2int_rd __float2int32_rd
#define __int2float_rd __int322float_rd
#define __float2uint_rd __float2uint32_rd
#define __uint2float_rd __uint322float_rd

#endif
