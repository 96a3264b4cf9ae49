/* What only the device does with a 16-bit floating type: maths functions, shuffles and atomics. See family.h.
 */

#define __HEDDLE_NARROW_MATH(name, value)                 \
    __HEDDLE_DEVICE __HEDDLE_ONE h##name(__HEDDLE_ONE a)  \
    {                                                     \
        float x = a.__value();                            \
        return a.__nearest(value);                        \
    }                                                     \
    __HEDDLE_DEVICE __HEDDLE_TWO h2##name(__HEDDLE_TWO a) \
    {                                                     \
        return {h##name(a.x), h##name(a.y)};              \
    }

__HEDDLE_NARROW_MATH(ceil, ceilf(x))
__HEDDLE_NARROW_MATH(floor, floorf(x))
__HEDDLE_NARROW_MATH(rint, rintf(x))
__HEDDLE_NARROW_MATH(trunc, truncf(x))
__HEDDLE_NARROW_MATH(rcp, 1 / x)
__HEDDLE_NARROW_MATH(sqrt, sqrtf(x))
__HEDDLE_NARROW_MATH(rsqrt, rsqrtf(x))
__HEDDLE_NARROW_MATH(exp, expf(x))
__HEDDLE_NARROW_MATH(exp2, exp2f(x))
__HEDDLE_NARROW_MATH(exp10, exp10f(x))
__HEDDLE_NARROW_MATH(log, logf(x))
__HEDDLE_NARROW_MATH(log2, log2f(x))
__HEDDLE_NARROW_MATH(log10, log10f(x))
__HEDDLE_NARROW_MATH(sin, sinf(x))
__HEDDLE_NARROW_MATH(cos, cosf(x))
__HEDDLE_NARROW_MATH(tanh, tanhf(x))
__HEDDLE_NARROW_MATH(tanh_approx, tanhf(x))

__HEDDLE_SHUFFLES(__HEDDLE_ONE)
__HEDDLE_SHUFFLES(__HEDDLE_TWO)

#define __HEDDLE_NARROW_ATOMIC(name, scope, scope_name, type, word, add)                                \
    __HEDDLE_YIELDING __HEDDLE_DEVICE __HEDDLE_IN_SCOPE(scope_name)                                     \
    type name(type *address, type value)                                                                \
    {                                                                                                   \
        word old = __scoped_atomic_load_n((word *)address, __ATOMIC_RELAXED, scope), sum;               \
        do                                                                                              \
            sum = __builtin_bit_cast(word, add(__builtin_bit_cast(type, old), value));                  \
        while (!__scoped_atomic_compare_exchange_n((word *)address, &old, sum, false, __ATOMIC_RELAXED, \
                                                   __ATOMIC_RELAXED, scope));                           \
        return __builtin_bit_cast(type, old);                                                           \
    }

__HEDDLE_IN_EACH_SCOPE(__HEDDLE_NARROW_ATOMIC, atomicAdd, __HEDDLE_ONE, unsigned short, __hadd)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_NARROW_ATOMIC, atomicAdd, __HEDDLE_TWO, unsigned, __hadd2)
