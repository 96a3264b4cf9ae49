/* A 16-bit floating type and its pair: see family.h. Both are trivial, so they may live in shared memory. */

#define __HEDDLE_FROM_NUMBER(type, bits)                              \
    __HEDDLE_ANYWHERE __HEDDLE_ONE(type number) : __x(__heddle::bits) \
    {                                                                 \
    }                                                                 \
    __HEDDLE_ANYWHERE __HEDDLE_ONE &operator=(type number)            \
    {                                                                 \
        return *this = __HEDDLE_ONE(number);                          \
    }
#define __HEDDLE_TO_INTEGER_TYPE(type)                \
    __HEDDLE_ANYWHERE operator type() const           \
    {                                                 \
        return __heddle::to_integer<type>(__value()); \
    }
#define __HEDDLE_TO_AND_FROM(type) \
    __HEDDLE_FROM_NUMBER(type, narrow_integer<__format>(number)) __HEDDLE_TO_INTEGER_TYPE(type)

struct __align__(2) __HEDDLE_ONE {
    typedef __HEDDLE_FORMAT __format;
    unsigned short __x;

    __HEDDLE_ONE() = default;
    __HEDDLE_ANYWHERE constexpr __HEDDLE_ONE(const __HEDDLE_ONE_RAW &raw) : __x(raw.x)
    {
    }

    /* From the other 16-bit type. */
    template <class Other, class = typename Other::__format>
    __HEDDLE_ANYWHERE explicit __HEDDLE_ONE(const Other &other) : __x(__format::nearest(other.__value()))
    {
    }

    static __HEDDLE_ANYWHERE constexpr __HEDDLE_ONE __of_bits(unsigned bits)
    {
        return __HEDDLE_ONE_RAW{(unsigned short)bits};
    }
    static __HEDDLE_ANYWHERE __HEDDLE_ONE __nearest(float x)
    {
        return __of_bits(__format::nearest(x));
    }
    __HEDDLE_ANYWHERE float __value() const
    {
        return __format::widen(__x);
    }

    /* Volatile objects are read and written by way of the raw type. */
    __HEDDLE_ANYWHERE operator __HEDDLE_ONE_RAW() const
    {
        return {__x};
    }
    __HEDDLE_ANYWHERE operator __HEDDLE_ONE_RAW() const volatile
    {
        return {__x};
    }
    __HEDDLE_ANYWHERE __HEDDLE_ONE &operator=(const __HEDDLE_ONE_RAW &raw)
    {
        return *this = __HEDDLE_ONE(raw);
    }
    __HEDDLE_ANYWHERE volatile __HEDDLE_ONE &operator=(const __HEDDLE_ONE_RAW &raw) volatile
    {
        __x = raw.x;
        return *this;
    }
    __HEDDLE_ANYWHERE volatile __HEDDLE_ONE &operator=(const volatile __HEDDLE_ONE_RAW &raw) volatile
    {
        __x = raw.x;
        return *this;
    }

#ifndef __HEDDLE_NO_CONVERSIONS
    __HEDDLE_ANYWHERE operator float() const
    {
        return __value();
    }
    __HEDDLE_ANYWHERE constexpr operator bool() const
    {
        return (__x & ~__heddle::narrow_sign) != 0;
    }

    __HEDDLE_FROM_NUMBER(float, narrow<__format>(number))
    __HEDDLE_FROM_NUMBER(double, narrow<__format>(__heddle::round_to_odd(number)))
    __HEDDLE_TO_INTEGER_TYPE(char)
    __HEDDLE_TO_INTEGER_TYPE(signed char)
    __HEDDLE_TO_INTEGER_TYPE(unsigned char)
    __HEDDLE_TO_AND_FROM(short)
    __HEDDLE_TO_AND_FROM(unsigned short)
    __HEDDLE_TO_AND_FROM(int)
    __HEDDLE_TO_AND_FROM(unsigned)
    __HEDDLE_TO_AND_FROM(long)
    __HEDDLE_TO_AND_FROM(unsigned long)
    __HEDDLE_TO_AND_FROM(long long)
    __HEDDLE_TO_AND_FROM(unsigned long long)
#endif
};

struct __align__(4) __HEDDLE_TWO {
    __HEDDLE_ONE x, y;

    __HEDDLE_TWO() = default;
    __HEDDLE_ANYWHERE constexpr __HEDDLE_TWO(const __HEDDLE_ONE &low, const __HEDDLE_ONE &high)
        : x(low), y(high)
    {
    }
    __HEDDLE_ANYWHERE constexpr __HEDDLE_TWO(const __HEDDLE_TWO_RAW &raw)
        : x(__HEDDLE_ONE::__of_bits(raw.x)), y(__HEDDLE_ONE::__of_bits(raw.y))
    {
    }
    __HEDDLE_ANYWHERE operator __HEDDLE_TWO_RAW() const
    {
        return {x.__x, y.__x};
    }
};
