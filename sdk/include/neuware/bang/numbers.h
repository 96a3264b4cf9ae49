/* BANG C's types of numbers, and the scalar maths of the narrow ones. */
#ifndef HEDDLE_BANG_NUMBERS_H
#define HEDDLE_BANG_NUMBERS_H

#include <heddle/bfloat16.h>

typedef __fp16 half; /* unlike _Float16, it becomes a double when it is passed to printf */
typedef int8_t int8, fix8;
typedef int16_t int16;

/* 2.5h. The condition makes it a better match than std::chrono's hours. */
__host__ __device__ constexpr half operator""h(long double value) __attribute__((__enable_if__(true, "")))
{
    return (double)value;
}

/* The upper half of a float. It computes as a float, and rounds to nearest when it is given one. */
struct bfloat16_t {
    uint16_t __bits;

    bfloat16_t() = default;
    template <class T, class = decltype((float)T())> __HEDDLE_ANYWHERE bfloat16_t(T value)
    {
        float real = (float)value;
        uint32_t bits = __builtin_bit_cast(uint32_t, real);
        __bits = real != real ? bits >> 16 | 0x40 : __HEDDLE_NEAREST_BFLOAT16(bits);
    }
    __HEDDLE_ANYWHERE operator float() const
    {
        return __builtin_bit_cast(float, (uint32_t)__bits << 16);
    }

#define __BANG_ASSIGNMENT(operation)                                   \
    __HEDDLE_ANYWHERE bfloat16_t &operator operation## = (float other) \
    {                                                                  \
        return *this = (float)*this operation other;                   \
    }
    __BANG_ASSIGNMENT(+)
    __BANG_ASSIGNMENT(-)
    __BANG_ASSIGNMENT(*)
    __BANG_ASSIGNMENT(/)
};

namespace __bang
{
using __heddle::as_given;

template <bool Condition, class T = void> using only_if = typename std::enable_if<Condition, T>::type;
template <bool Condition, class A, class B> using either = typename std::conditional<Condition, A, B>::type;

template <class T> constexpr bool is_narrow = __is_same(T, half) || __is_same(T, bfloat16_t);
template <class T> constexpr bool is_real = is_narrow<T> || __is_floating_point(T);

/* The type in which arithmetic on T is done. A float has enough bits that rounding twice does no harm. */
template <class T> using wide = either<is_narrow<T>, float, T>;

template <class T>
using bits_of = either<sizeof(T) == 1, uint8_t,
                       either<sizeof(T) == 2, uint16_t, either<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <class T> __HEDDLE_ANYWHERE bits_of<T> to_bits(T value)
{
    return __builtin_bit_cast(bits_of<T>, value);
}

template <class T> __HEDDLE_ANYWHERE T from_bits(bits_of<T> bits)
{
    return __builtin_bit_cast(T, bits);
}
} // namespace __bang

/* A half converts equally well to a float and a double, so each function needs a form that chooses. */
#define __BANG_OF_HALF(name)                                                               \
    template <class T> __HEDDLE_DEVICE __bang::only_if<__is_same(T, half), half> name(T x) \
    {                                                                                      \
        return (half)name((float)x);                                                       \
    }
#define __BANG_OF_HALVES(name)                                                                             \
    template <class T, __bang::only_if<__is_same(T, half), int> = 0> __HEDDLE_ANYWHERE half name(T x, T y) \
    {                                                                                                      \
        return (half)name((float)x, (float)y);                                                             \
    }
__BANG_OF_HALF(abs)
__BANG_OF_HALF(fabs)
__BANG_OF_HALF(floor)
__BANG_OF_HALF(ceil)
__BANG_OF_HALF(round)
__BANG_OF_HALF(trunc)
__BANG_OF_HALF(sqrt)
__BANG_OF_HALF(exp)
__BANG_OF_HALF(log)
__BANG_OF_HALF(log2)
__BANG_OF_HALF(sin)
__BANG_OF_HALF(cos)
__BANG_OF_HALF(tanh)
__BANG_OF_HALVES(min)
__BANG_OF_HALVES(max)
__BANG_OF_HALVES(fmin)
__BANG_OF_HALVES(fmax)
__BANG_OF_HALVES(pow)

namespace std
{
template <class T> __HEDDLE_ANYWHERE __bang::only_if<__is_same(T, half), bool> isnan(T x)
{
    return x != x;
}

template <class T> __HEDDLE_ANYWHERE __bang::only_if<__is_same(T, half), bool> isinf(T x)
{
    return __builtin_isinf((float)x);
}

using ::abs;
using ::ceil;
using ::cos;
using ::exp;
using ::fabs;
using ::floor;
using ::fmax;
using ::fmin;
using ::log;
using ::log2;
using ::pow;
using ::round;
using ::sin;
using ::sqrt;
using ::tanh;
using ::trunc;

/* Programs use these, which libstdc++ lacks. */
using ::ceilf;
using ::expf;
using ::fabsf;
using ::floorf;
using ::logf;
using ::powf;
using ::sqrtf;
} // namespace std

using std::isinf;
using std::isnan;

#endif
