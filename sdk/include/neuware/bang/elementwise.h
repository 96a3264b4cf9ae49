/* The intrinsics of operations.def, and the fills. */
#ifndef HEDDLE_BANG_ELEMENTWISE_H
#define HEDDLE_BANG_ELEMENTWISE_H

namespace __bang
{
/* Of a number and a NaN, both give the number. */
template <class T> __HEDDLE_DEVICE T greater(T x, T y)
{
    return x > y || y != y ? x : y;
}

template <class T> __HEDDLE_DEVICE T lesser(T x, T y)
{
    return x < y || y != y ? x : y;
}

template <class T> __HEDDLE_DEVICE T magnitude(T x)
{
    if constexpr (is_real<T>)
        return fabs(x);
    else
        return x < 0 ? 0 - to_bits(x) : x;
}

template <class T> __HEDDLE_DEVICE T remainder_of(T x, T y)
{
    if constexpr (is_real<T>)
        return fmod(x, y);
    else
        return x % y;
}

template <class T> __HEDDLE_DEVICE bits_of<T> *as_bits(T *vector)
{
    return (bits_of<T> *)vector;
}

template <class T> __HEDDLE_DEVICE const bits_of<T> *as_bits(const T *vector)
{
    return (const bits_of<T> *)vector;
}

/* Bit i % 8 of byte i / 8 is the comparison of the elements i. */
template <class Comparison, class T>
__BANG_BULK void compare_to_bits(uint8_t *d, const T *a, const T *b, long n)
{
    uint8_t *truths = room<uint8_t>(0, n + sizeof(uint64_t));
    stream<Comparison>(truths, n, a, b);
    __builtin_memset(truths + max(n, 0L), 0, sizeof(uint64_t));
    __BANG_EACH(i, (n + 7) / 8)
    d[i] = ((const uint64_t *)truths)[i] * 0x0102040810204080 >> 56;
}

template <class T> __BANG_BULK void fill(T *d, long n, T value)
{
    __BANG_EACH(i, n)
    d[i] = value;
}

/* A fill's type is its pointer's, unless that is only a pointer to raw memory. */
template <class T, class Value>
using filling = either<__is_void(T) || (sizeof(either<__is_void(T), char, T>) == 1 && is_real<Value>),
                       either<__is_same(Value, double), float, Value>, T>;

template <class T, class Value> __HEDDLE_DEVICE void fill_with(T *d, long n, Value value)
{
    fill(as_bits((filling<T, Value> *)d), n, to_bits((filling<T, Value>)value));
}

template <class T> __HEDDLE_DEVICE const T *operand(source<T> vector)
{
    return vector;
}

template <class T, class Scalar> __HEDDLE_DEVICE only_if<!__is_pointer(Scalar), T> operand(Scalar scalar)
{
    return (T)scalar;
}
} // namespace __bang

#define __BANG_OPERATION(name, parameters, value)                                   \
    namespace __bang                                                                \
    {                                                                               \
    struct name {                                                                   \
        template <class D, class W> static __HEDDLE_DEVICE wide<D> apply parameters \
        {                                                                           \
            return value;                                                           \
        }                                                                           \
    };                                                                              \
    }

#define __BANG_OF_VECTOR(name, operation) \
    template <class T>                    \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, int n), __bang::map<__bang::operation>(d, n, a))

/* `vector` and `scalar` say how the operation wants its operands. */
#define __BANG_OF_SCALAR(name, operation, vector, scalar)                  \
    template <class T, class S, class = __bang::only_if<!__is_pointer(S)>> \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, S s, int n),       \
                     __bang::map<__bang::operation>(vector(d), n, vector(a), scalar((T)s)))
#define __BANG_OF_PAIR(name, cycling_name, operation, vector, scalar)                               \
    template <class T>                                                                              \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, __bang::source<T> b, int n),                \
                     __bang::map<__bang::operation>(vector(d), n, vector(a), vector(b)))            \
    template <class T>                                                                              \
    __BANG_INTRINSIC(cycling_name, (T * d, __bang::source<T> a, __bang::source<T> b, int n, int k), \
                     __bang::map_cycling<__bang::operation>(vector(d), n, k, vector(a), vector(b))) \
    __BANG_OF_SCALAR(name, operation, vector, scalar)                                               \
        __BANG_OF_SCALAR(name##_scalar, operation, vector, scalar)                                  \
            __BANG_OF_SCALAR(name##_const, operation, vector, scalar)

/* A row's name is only ever pasted: it may be a macro of the program's, or an operator such as `and`. */
#define __BANG_UNARY(name, value) \
    __BANG_OPERATION(name##_operation, (W x), value) __BANG_OF_VECTOR(__bang_##name, name##_operation)
#define __BANG_ACTIVATION(name, value)                       \
    __BANG_OPERATION(name##_operation, (W x), value)         \
    __BANG_OF_VECTOR(__bang_##name, name##_operation)        \
    __BANG_OF_VECTOR(__bang_active_##name, name##_operation) \
    __BANG_OF_VECTOR(__bang_active_##name##hp, name##_operation)
#define __BANG_BINARY(name, value)                        \
    __BANG_OPERATION(name##_operation, (W x, W y), value) \
    __BANG_OF_PAIR(__bang_##name, __bang_cycle_##name, name##_operation, , )
#define __BANG_BITWISE(name, value)                       \
    __BANG_OPERATION(name##_operation, (W x, W y), value) \
    __BANG_OF_PAIR(__bang_##name, __bang_cycle_##name, name##_operation, __bang::as_bits, __bang::to_bits)
#define __BANG_COMPARISON(name, value)                                                            \
    __BANG_BINARY(name, value)                                                                    \
    template <class T>                                                                            \
    __BANG_INTRINSIC(__bang_##name##_bitindex, (void *d, const T *a, __bang::source<T> b, int n), \
                     __bang::compare_to_bits<__bang::name##_operation>((uint8_t *)d, a, b, n))
#define __BANG_FUSION(name, value) __BANG_OPERATION(name##_operation, (W x, W y, W z), value)
#include <bang/operations.def>
#undef __BANG_UNARY
#undef __BANG_ACTIVATION
#undef __BANG_BINARY
#undef __BANG_BITWISE
#undef __BANG_COMPARISON
#undef __BANG_FUSION
#define __BANG_UNARY(name, value)
#define __BANG_ACTIVATION(name, value)
#define __BANG_BINARY(name, value)
#define __BANG_BITWISE(name, value)
#define __BANG_COMPARISON(name, value)

enum mluFusionOpCode_t {
#define __BANG_FUSION(name, value) FUSION_##name,
#include <bang/operations.def>
#undef __BANG_FUSION
};
typedef mluFusionOpCode_t mluFusionOpCode;

template <class T, class B, class C>
__HEDDLE_DEVICE void __bang_fusion(mluFusionOpCode_t code, T *d, __bang::source<T> a, B b, C c, int n,
                                   int k = 0)
{
    if (__bang::on_memory_core())
        return;
    switch (code) {
#define __BANG_FUSION(name, value)                                                                      \
    case FUSION_##name:                                                                                 \
        return __bang::map_cycling<__bang::name##_operation>(d, n, k ? k : n, a, __bang::operand<T>(b), \
                                                             __bang::operand<T>(c));
#include <bang/operations.def>
#undef __BANG_FUSION
    }
}

template <class T>
__BANG_INTRINSIC(__bang_bnot, (T * d, __bang::source<T> a, int n),
                 __bang_bxor_scalar(__bang::as_bits(d), __bang::as_bits(a), -1, n))

/* On a card, `scratch` is room for the reciprocals. */
template <class T>
__BANG_INTRINSIC(__bang_div, (T * d, __bang::source<T> a, __bang::source<T> b, void * /* scratch */, int n),
                 __bang_div(d, a, b, n))

// clang-format off
/* So are the two spare operands of these series. */
#define __BANG_SERIES(name, operation)                                          \
    template <class T>                                                          \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, void *, void *, int n), \
                     __bang::map<__bang::operation>(d, n, a))
#define __BANG_TAYLOR(name) \
    __BANG_SERIES(__bang_taylor3_##name, name##_operation) __BANG_SERIES(__bang_taylor4_##name, name##_operation)
__BANG_OPERATION(softplus_operation, (W x), fmaxf(x, 0) + log1pf(expf(-fabsf(x))))
__BANG_TAYLOR(sin)
__BANG_TAYLOR(cos)
__BANG_TAYLOR(tanh)
__BANG_TAYLOR(sigmoid)
__BANG_TAYLOR(softplus)

__BANG_OPERATION(relun_operation, (W x, W most), x < 0 ? 0 : x > most ? most : x)
template <class T>
__BANG_INTRINSIC(__bang_relun, (T * d, __bang::source<T> a, int n, __bang::as_given<T> most),
                 __bang::map<__bang::relun_operation>(d, n, a, most))

/* On the older cards this form compares elements that lie a distance apart, in a unit that is not published. */
#if defined __BANG_ARCH__ && __BANG_ARCH__ < 300
__device__ void __bang_maximum(half *, half *, int, int) __HEDDLE_UNSUPPORTED("__bang_maximum with a distance");
__device__ void __bang_minimum(half *, half *, int, int) __HEDDLE_UNSUPPORTED("__bang_minimum with a distance");
#endif

/* A fill may have `last + 1` pieces, `stride` bytes apart. */
#define __BANG_FILL(name)                                                             \
    template <class T, class Value>                                                   \
    __BANG_INTRINSIC(name, (T * d, int n, Value value, int stride = 0, int last = 0), \
                     for (long i = 0; i <= last; i++)                                 \
                         __bang::fill_with((T *)((char *)d + i * stride), n, value))
__BANG_FILL(__bang_write_value)
__BANG_FILL(__nramset)
__BANG_FILL(__nramset_async)
__BANG_FILL(__memset_nram)
__BANG_FILL(__memset_nram_async)
__BANG_FILL(__ldramset)

#define __BANG_FILL_OF(name, type)                     \
    template <class T>                                 \
    __BANG_INTRINSIC(name, (T * d, int n, type value), \
                     __bang::fill_with((__bang::either<true, type, T> *)d, n, value))
__BANG_FILL_OF(__nramset_half, half)
__BANG_FILL_OF(__nramset_float, float)
__BANG_FILL_OF(__nramset_short, short)
__BANG_FILL_OF(__nramset_int, int)
__BANG_FILL_OF(__nramset_unsigned_short, unsigned short)
__BANG_FILL_OF(__nramset_unsigned_int, unsigned)

template <class T>
__BANG_INTRINSIC(__bang_write_zero, (T * d, int n), __bang::fill_with(d, n, '\0'))

/* Any core may fill these memories. */
#define __BANG_SHARED_FILL(name, condition)                                              \
    template <class T, class Value> __HEDDLE_DEVICE void name(T *d, long n, Value value) \
    {                                                                                    \
        if (condition)                                                                   \
            __bang::fill_with(d, n, value);                                              \
    }
__BANG_SHARED_FILL(__gdramset, true)
__BANG_SHARED_FILL(__gdramset_async, true)
__BANG_SHARED_FILL(__sramset, __bang::claims(d, nullptr, n))
__BANG_SHARED_FILL(__sramset_async, __bang::claims(d, nullptr, n))
// clang-format on

#endif
