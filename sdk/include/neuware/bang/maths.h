/* Cambricon's maths library, whose names begin with __cn_: the rows of maths.def, arithmetic in each mode of
 * rounding, casts and atomics. Each function is a template, and so is compiled only if it is called. */
#ifndef HEDDLE_BANG_MATHS_H
#define HEDDLE_BANG_MATHS_H

namespace __bang
{
template <class T> using flag = either<is_narrow<T>, short, int>;

template <class T> __HEDDLE_DEVICE T power(T x, T y)
{
    if constexpr (is_real<T>) {
        return powf(x, y);
    } else {
        uint64_t product = 1, square = x;
        for (bits_of<T> left = y; left; left >>= 1, square *= square)
            product *= left & 1 ? square : 1;
        return y >= 0 || magnitude(x) == 1 ? product : 0;
    }
}

template <class T> __HEDDLE_DEVICE T high_product(T x, T y)
{
    if constexpr (sizeof(T) < sizeof(long))
        return (either<__is_signed(T), int64_t, uint64_t>)x * y >> 8 * sizeof(T);
    else
        return __is_signed(T) ? __mul64hi(x, y) : __umul64hi(x, y);
}

/* Unlike the intrinsics' conversions, these wrap between integers, and take NaN to the end on its side. */
template <rounding Mode> struct cast {
    template <class To, class From> static __HEDDLE_DEVICE To apply(From x)
    {
        if constexpr (is_real<From> && !is_real<To>)
            return x == x ? convert<To, Mode>(x) : __builtin_signbit(x) ? least<To> : greatest<To>;
        else if constexpr (!is_real<To>)
            return (To)x;
        else if constexpr (!is_real<From> && Mode == toward_zero)
            return convert<To, Mode>(__is_signed(From) ? __ll2float_rz(x) : __ull2float_rz(x));
        else
            return convert<To, Mode>(x);
    }
};
} // namespace __bang

// clang-format off
#define __BANG_CN_REALS(FORM, ...) \
    FORM(_f32, float, __VA_ARGS__) FORM(_f16, half, __VA_ARGS__) FORM(_bf16, bfloat16_t, __VA_ARGS__)
#define __BANG_CN_WIDTH(FORM, bits, ...) \
    FORM(_s##bits, int##bits##_t, __VA_ARGS__) FORM(_u##bits, uint##bits##_t, __VA_ARGS__)
#define __BANG_CN_INTEGERS(FORM, ...)                                            \
    __BANG_CN_WIDTH(FORM, 8, __VA_ARGS__) __BANG_CN_WIDTH(FORM, 16, __VA_ARGS__) \
    __BANG_CN_WIDTH(FORM, 32, __VA_ARGS__) __BANG_CN_WIDTH(FORM, 64, __VA_ARGS__)
#define __BANG_CN_NUMBERS(...) __BANG_CN_REALS(__VA_ARGS__) __BANG_CN_INTEGERS(__VA_ARGS__)
#define __BANG_CN_BITS(FORM, ...) __BANG_CN_INTEGERS(FORM, __VA_ARGS__) FORM(_bool, bool, __VA_ARGS__)

#define __BANG_CN_SCALAR(name, type, result, operation, parameters, ...)       \
    template <class T = type> __HEDDLE_DEVICE result name parameters           \
    {                                                                          \
        using W = __bang::wide<T>;                                             \
        return (result)__bang::operation::template apply<result>(__VA_ARGS__); \
    }
#define __BANG_CN_VECTOR(name, operation, parameters, ...) \
    template <class D> __BANG_INTRINSIC(name, parameters, __bang::map<__bang::operation>(d, n, __VA_ARGS__))

/* A name is a stem, the type's suffix, and perhaps that of a mode. */
#define __BANG_CN_UNARY(suffix, type, stem, mode, result, operation)                           \
    __BANG_CN_SCALAR(__cn_scalar##stem##suffix##mode, type, result, operation, (type x), W(x)) \
    __BANG_CN_VECTOR(__cn_vector##stem##suffix##mode, operation, (int n, D *d, const type *a), a)
#define __BANG_CN_BINARY(suffix, type, stem, mode, result, operation)                                        \
    __BANG_CN_SCALAR(__cn_scalar##stem##suffix##mode, type, result, operation, (type x, type y), W(x), W(y)) \
    __BANG_CN_VECTOR(__cn_vector##stem##suffix##mode, operation,                                             \
                     (int n, D *d, const type *a, const type *b), a, b)                                      \
    __BANG_CN_VECTOR(__cn_vector##stem##_scalar##suffix##mode, operation,                                    \
                     (int n, D *d, const type *a, type y), a, y)                                             \
    __BANG_CN_VECTOR(__cn_scalar##stem##_vector##suffix##mode, operation,                                    \
                     (int n, D *d, type x, const type *b), x, b)

#define __BANG_CN_1(name, group, result, value) \
    __BANG_OPERATION(cn_##name, (W x), value) __BANG_CN_##group(__BANG_CN_UNARY, _##name, , result, cn_##name)
#define __BANG_CN_2(name, group, result, value)    \
    __BANG_OPERATION(cn_##name, (W x, W y), value) \
    __BANG_CN_##group(__BANG_CN_BINARY, _##name, , result, cn_##name)
#define __BANG_CN_LIBM_1(name) __BANG_CN_1(name, REALS, T, name##f(x))
#define __BANG_CN_LIBM_2(name) __BANG_CN_2(name, REALS, T, name##f(x, y))
#include <bang/maths.def>

#define __BANG_CN_OTHERS(suffix, type, ...)                                                                  \
    __BANG_CN_SCALAR(__cn_scalar_scalbn##suffix, type, T, cn_scalbn, (type x, int y), W(x), y)               \
    __BANG_CN_VECTOR(__cn_vector_scalbn##suffix, cn_scalbn, (int n, D *d, const type *a, const int *b), a, b) \
    __BANG_CN_SCALAR(__cn_scalar_fma##suffix, type, T, cn_fma, (type x, type y, type z), W(x), W(y), W(z))   \
    __BANG_CN_VECTOR(__cn_vector_fma##suffix, cn_fma,                                                        \
                     (int n, D *d, const type *a, const type *b, const type *c), a, b, c)
__BANG_OPERATION(cn_scalbn, (W x, int y), scalbnf(x, y))
__BANG_OPERATION(cn_fma, (W x, W y, W z), fmaf(x, y, z))
__BANG_CN_REALS(__BANG_CN_OTHERS, )

/* Rounding to a float and then to a narrower type, both in one direction, is the same as rounding once. */
#define __BANG_CN_ROUNDED(FORM, name, parameters, arguments, mode, cuda_mode, rounding)      \
    __BANG_OPERATION(cn_##name##mode, parameters,                                            \
                     (round_to_real<D, rounding>(__f##name##cuda_mode arguments)))           \
    __BANG_CN_REALS(FORM, _##name, mode, T, cn_##name##mode)
#define __BANG_CN_ARITHMETIC(...)                          \
    __BANG_CN_ROUNDED(__VA_ARGS__, _rn, _rn, ties_to_even) \
    __BANG_CN_ROUNDED(__VA_ARGS__, _tz, _rz, toward_zero)  \
    __BANG_CN_ROUNDED(__VA_ARGS__, _up, _ru, upward)       \
    __BANG_CN_ROUNDED(__VA_ARGS__, _dn, _rd, downward)
__BANG_CN_ARITHMETIC(__BANG_CN_BINARY, add, (W x, W y), (x, y))
__BANG_CN_ARITHMETIC(__BANG_CN_BINARY, sub, (W x, W y), (x, y))
__BANG_CN_ARITHMETIC(__BANG_CN_BINARY, mul, (W x, W y), (x, y))
__BANG_CN_ARITHMETIC(__BANG_CN_BINARY, div, (W x, W y), (x, y))
__BANG_CN_ARITHMETIC(__BANG_CN_UNARY, rcp, (W x), (x))
__BANG_CN_REALS(__BANG_CN_BINARY, _fast_div, _rn, T, cn_div_rn)

#define __BANG_CN_CAST(to_suffix, to, from_suffix, from, mode, rounding) \
    __BANG_CN_UNARY(from_suffix, from, _cast, _to##to_suffix##mode, to, cast<__bang::rounding>)
#define __BANG_CN_CASTS(suffix, type)                                   \
    __BANG_CN_INTEGERS(__BANG_CN_CAST, suffix, type, , toward_zero)     \
    __BANG_CN_REALS(__BANG_CN_CAST, suffix, type, , ties_to_even)       \
    __BANG_CN_REALS(__BANG_CN_CAST, suffix, type, _rn, ties_to_even)    \
    __BANG_CN_REALS(__BANG_CN_CAST, suffix, type, _tz, toward_zero)
#define __BANG_CN_CASTS_OF_REAL(suffix, type)                           \
    __BANG_CN_CASTS(suffix, type)                                       \
    __BANG_CN_INTEGERS(__BANG_CN_CAST, suffix, type, _rn, ties_to_even) \
    __BANG_CN_INTEGERS(__BANG_CN_CAST, suffix, type, _tz, toward_zero)  \
    __BANG_CN_INTEGERS(__BANG_CN_CAST, suffix, type, _up, upward)       \
    __BANG_CN_INTEGERS(__BANG_CN_CAST, suffix, type, _dn, downward)
__BANG_CN_CASTS_OF_REAL(_f32, float)
__BANG_CN_CASTS_OF_REAL(_f16, half)
__BANG_CN_CASTS(_bf16, bfloat16_t)
__BANG_CN_CASTS(_s8, int8_t)
__BANG_CN_CASTS(_u8, uint8_t)
__BANG_CN_CASTS(_s16, int16_t)
__BANG_CN_CASTS(_u16, uint16_t)
__BANG_CN_CASTS(_s32, int32_t)
__BANG_CN_CASTS(_u32, uint32_t)
__BANG_CN_CASTS(_s64, int64_t)
__BANG_CN_CASTS(_u64, uint64_t)

/* Each returns the old value. */
#define __BANG_CN_ATOMIC(suffix, type, name, parameters, ...)                                \
    template <class T = type> __HEDDLE_DEVICE T __cn_scalar_atomic##name##suffix parameters  \
    {                                                                                        \
        T old;                                                                               \
        return __bang_atomic##name(&old, target, __VA_ARGS__);                               \
    }
#define __BANG_CN_UPDATE(suffix, type, name) __BANG_CN_ATOMIC(suffix, type, name, (type *target, type x), x)
#define __BANG_CN_ATOMICS(suffix, type, ...)                                  \
    __BANG_CN_UPDATE(suffix, type, _add) __BANG_CN_UPDATE(suffix, type, _exch) \
    __BANG_CN_UPDATE(suffix, type, _max) __BANG_CN_UPDATE(suffix, type, _min)
#define __BANG_CN_INTEGER_ATOMICS(suffix, type, ...)                          \
    __BANG_CN_ATOMICS(suffix, type, )    __BANG_CN_UPDATE(suffix, type, _and) \
    __BANG_CN_UPDATE(suffix, type, _or)  __BANG_CN_UPDATE(suffix, type, _xor) \
    __BANG_CN_UPDATE(suffix, type, _inc) __BANG_CN_UPDATE(suffix, type, _dec) \
    __BANG_CN_ATOMIC(suffix, type, _cas, (type *target, type expected, type x), expected, x)
__BANG_CN_REALS(__BANG_CN_ATOMICS, )
__BANG_CN_WIDTH(__BANG_CN_INTEGER_ATOMICS, 16, )
__BANG_CN_WIDTH(__BANG_CN_INTEGER_ATOMICS, 32, )
// clang-format on

#endif
