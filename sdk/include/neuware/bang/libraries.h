/* The parts of Cambricon's maths library (__cn_) and of its vector registers (__vv_) whose meaning their
 * names and their use make plain. */
#ifndef HEDDLE_BANG_LIBRARIES_H
#define HEDDLE_BANG_LIBRARIES_H

#define __BANG_CN_OF_TYPE(name, suffix, type)                                                     \
    template <class T = type> __HEDDLE_DEVICE T __cn_scalar_##name##suffix(__bang::as_given<T> x) \
    {                                                                                             \
        return (T)name##f(x);                                                                     \
    }                                                                                             \
    template <class T>                                                                            \
    __BANG_INTRINSIC(__cn_vector_##name##suffix, (int n, T *d, const type *a),                    \
                     __bang::map<__bang::cn_##name>(d, n, a))
#define __BANG_CN(name)                            \
    __BANG_OPERATION(cn_##name, (W x), name##f(x)) \
    __BANG_CN_OF_TYPE(name, _f32, float)           \
    __BANG_CN_OF_TYPE(name, _f16, half)
__BANG_CN(sin)
__BANG_CN(cos)
__BANG_CN(tan)
__BANG_CN(tanh)
__BANG_CN(exp)
__BANG_CN(log)
__BANG_CN(sqrt)
__BANG_CN(erf)

__BANG_OPERATION(cn_hypot, (W x, W y), hypotf(x, y))
template <class T>
__BANG_INTRINSIC(__cn_vector_hypot_f32, (int n, T *d, const float *a, const float *b),
                 __bang::map<__bang::cn_hypot>(d, n, a, b))
template <class T>
__BANG_INTRINSIC(__cn_vector_cast_f32_to_s32, (int n, T *d, const float *a), __bang_float2int32_tz(d, a, n))
template <class T>
__BANG_INTRINSIC(__cn_vector_mod_scalar_u64, (int n, T *d, const uint64_t *a, uint64_t s),
                 __bang_rem(d, a, s, n))

namespace __bang
{
    enum { register_bytes = 128 };

    template <class T>
    using vector_register = T __attribute__((__ext_vector_type__(register_bytes / sizeof(T))));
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
