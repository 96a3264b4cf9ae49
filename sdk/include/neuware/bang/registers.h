/* The part of Cambricon's vector registers (__vv_) whose meaning their names and their use make plain. */
#ifndef HEDDLE_BANG_REGISTERS_H
#define HEDDLE_BANG_REGISTERS_H

namespace __bang
{
enum { register_bytes = 128 };

template <class T> using vector_register = T __attribute__((__ext_vector_type__(register_bytes / sizeof(T))));
template <class Register> using lane_of = __remove_cvref(decltype(Register()[0]));

template <class Register, class Value> __HEDDLE_DEVICE Register in_each_lane(Value value)
{
    if constexpr (__is_same(Register, Value))
        return value;
    else
        return (lane_of<Register>)value;
}
} // namespace __bang

#define __mlu_vector__ __device__

typedef __bang::vector_register<float> vv_float;
typedef __bang::vector_register<half> vv_half;
typedef __bang::vector_register<int32_t> vv_int32;
typedef __bang::vector_register<uint32_t> vv_uint32;
typedef __bang::vector_register<int16_t> vv_int16;
typedef __bang::vector_register<uint16_t> vv_uint16;

__HEDDLE_DEVICE int __vv_get_length()
{
    return __bang::register_bytes;
}

template <class R, class A> __HEDDLE_DEVICE void __vv_move(R &d, A a)
{
    d = __bang::in_each_lane<R>(a);
}

#define __BANG_VV(name, operation)                                        \
    template <class R, class B> __HEDDLE_DEVICE void name(R &d, R a, B b) \
    {                                                                     \
        d = a operation __bang::in_each_lane<R>(b);                       \
    }
__BANG_VV(__vv_add, +)
__BANG_VV(__vv_sub, -)
__BANG_VV(__vv_mul, *)
__BANG_VV(__vv_xor, ^)

template <class R, class A, class B> __HEDDLE_DEVICE void __vv_index(R &d, A start, B step)
{
    for (int i = 0; i < __builtin_vectorelements(R); i++)
        d[i] = start + i * step;
}

template <class R, class T>
__BANG_INTRINSIC(__vv_load, (R & d, const T *a, int n = __builtin_vectorelements(R)),
                 __builtin_memcpy(&d, a, n * sizeof(T)))
template <class T, class R>
__BANG_INTRINSIC(__vv_store, (T * d, R a, int n = __builtin_vectorelements(R)),
                 __builtin_memcpy(d, &a, n * sizeof(T)))

#endif
