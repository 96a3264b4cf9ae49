/* Conversions to and from a 16-bit floating type, and the ways to build and split its pair: see family.h. */

#define __HEDDLE_NARROW(name, result, parameters, ...) \
    __HEDDLE_ANYWHERE result name parameters           \
    {                                                  \
        return __VA_ARGS__;                            \
    }

#define __HEDDLE_IN_EACH_MODE(DEFINE, ...) \
    DEFINE(_rn, __VA_ARGS__) DEFINE(_rz, __VA_ARGS__) DEFINE(_ru, __VA_ARGS__) DEFINE(_rd, __VA_ARGS__)
#define __HEDDLE_NARROWING(mode, name, type, narrow)                           \
    __HEDDLE_NARROW(__HEDDLE_NAMED(__##name##2, mode), __HEDDLE_ONE, (type x), \
                    __HEDDLE_ONE::__of_bits(__heddle::narrow<__HEDDLE_FORMAT>(x, __heddle::round##mode)))
#define __HEDDLE_TO_WHOLE(mode, name, type)                                    \
    __HEDDLE_NARROW(__HEDDLE_NAMED(__, 2##name##mode), type, (__HEDDLE_ONE x), \
                    __heddle::to_integer<type>(x.__value(), __heddle::round##mode))
#define __HEDDLE_BOTH_WAYS(name, type)                                    \
    __HEDDLE_IN_EACH_MODE(__HEDDLE_NARROWING, name, type, narrow_integer) \
    __HEDDLE_IN_EACH_MODE(__HEDDLE_TO_WHOLE, name, type)

__HEDDLE_NARROW(__HEDDLE_NAMED(__, 2float), float, (__HEDDLE_ONE x), x.__value())
__HEDDLE_NARROW(__HEDDLE_NAMED(__float2, ), __HEDDLE_ONE, (float x), __HEDDLE_ONE::__nearest(x))
__HEDDLE_NARROW(__HEDDLE_NAMED(__double2, ), __HEDDLE_ONE, (double x),
                __HEDDLE_ONE::__nearest(__heddle::round_to_odd(x)))
__HEDDLE_IN_EACH_MODE(__HEDDLE_NARROWING, float, float, narrow)

__HEDDLE_TO_WHOLE(_rz, char, signed char)
__HEDDLE_TO_WHOLE(_rz, uchar, unsigned char)
__HEDDLE_BOTH_WAYS(short, short)
__HEDDLE_BOTH_WAYS(ushort, unsigned short)
__HEDDLE_BOTH_WAYS(int, int)
__HEDDLE_BOTH_WAYS(uint, unsigned)
__HEDDLE_BOTH_WAYS(ll, long long)
__HEDDLE_BOTH_WAYS(ull, unsigned long long)

/* The same bits as another type. */
__HEDDLE_NARROW(__HEDDLE_NAMED(__, _as_short), short, (__HEDDLE_ONE x), (short)x.__x)
__HEDDLE_NARROW(__HEDDLE_NAMED(__, _as_ushort), unsigned short, (__HEDDLE_ONE x), x.__x)
__HEDDLE_NARROW(__HEDDLE_NAMED(__short_as_, ), __HEDDLE_ONE, (short x),
                __HEDDLE_ONE::__of_bits((unsigned short)x))
__HEDDLE_NARROW(__HEDDLE_NAMED(__ushort_as_, ), __HEDDLE_ONE, (unsigned short x), __HEDDLE_ONE::__of_bits(x))

/* Pairs and floats. */
__HEDDLE_NARROW(__HEDDLE_NAMED(__floats2, 2_rn), __HEDDLE_TWO, (float low, float high),
                {__HEDDLE_ONE::__nearest(low), __HEDDLE_ONE::__nearest(high)})
__HEDDLE_NARROW(__HEDDLE_NAMED(__float2, 2_rn), __HEDDLE_TWO, (float x),
                __HEDDLE_NAMED(__floats2, 2_rn)(x, x))
__HEDDLE_NARROW(__HEDDLE_NAMED(__float22, 2_rn), __HEDDLE_TWO, (float2 a),
                __HEDDLE_NAMED(__floats2, 2_rn)(a.x, a.y))
__HEDDLE_NARROW(__HEDDLE_NAMED(__, 22float2), float2, (__HEDDLE_TWO a), {a.x.__value(), a.y.__value()})
__HEDDLE_NARROW(__low2float, float, (__HEDDLE_TWO a), a.x.__value())
__HEDDLE_NARROW(__high2float, float, (__HEDDLE_TWO a), a.y.__value())

/* Pairs and their elements. */
__HEDDLE_NARROW(__HEDDLE_NAMED(make_, 2), __HEDDLE_TWO, (__HEDDLE_ONE low, __HEDDLE_ONE high), {low, high})
__HEDDLE_NARROW(__HEDDLE_NAMED(__halves2, 2), __HEDDLE_TWO, (__HEDDLE_ONE low, __HEDDLE_ONE high),
                {low, high})
__HEDDLE_NARROW(__HEDDLE_NAMED(__low2, ), __HEDDLE_ONE, (__HEDDLE_TWO a), a.x)
__HEDDLE_NARROW(__HEDDLE_NAMED(__high2, ), __HEDDLE_ONE, (__HEDDLE_TWO a), a.y)
__HEDDLE_NARROW(__HEDDLE_NAMED(__low2, 2), __HEDDLE_TWO, (__HEDDLE_TWO a), {a.x, a.x})
__HEDDLE_NARROW(__HEDDLE_NAMED(__high2, 2), __HEDDLE_TWO, (__HEDDLE_TWO a), {a.y, a.y})
__HEDDLE_NARROW(__HEDDLE_NAMED(__lows2, 2), __HEDDLE_TWO, (__HEDDLE_TWO a, __HEDDLE_TWO b), {a.x, b.x})
__HEDDLE_NARROW(__HEDDLE_NAMED(__highs2, 2), __HEDDLE_TWO, (__HEDDLE_TWO a, __HEDDLE_TWO b), {a.y, b.y})
__HEDDLE_NARROW(__lowhigh2highlow, __HEDDLE_TWO, (__HEDDLE_TWO a), {a.y, a.x})
