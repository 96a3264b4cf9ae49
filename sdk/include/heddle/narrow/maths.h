/* The maths functions of a 16-bit floating type, which only the device has. See family.h. */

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

__HEDDLE_NARROW_MATH(ceil, __builtin_elementwise_ceil(x))
__HEDDLE_NARROW_MATH(floor, __builtin_elementwise_floor(x))
__HEDDLE_NARROW_MATH(rint, __builtin_elementwise_rint(x))
__HEDDLE_NARROW_MATH(trunc, __builtin_elementwise_trunc(x))
__HEDDLE_NARROW_MATH(rcp, 1 / x)
__HEDDLE_NARROW_MATH(sqrt, __builtin_elementwise_sqrt(x))
__HEDDLE_NARROW_MATH(rsqrt, __heddle_rsqrtf(x))
__HEDDLE_NARROW_MATH(exp, __heddle_expf(x))
__HEDDLE_NARROW_MATH(exp2, __heddle_exp2f(x))
__HEDDLE_NARROW_MATH(exp10, __heddle_exp10f(x))
__HEDDLE_NARROW_MATH(log, __heddle_logf(x))
__HEDDLE_NARROW_MATH(log2, __heddle_log2f(x))
__HEDDLE_NARROW_MATH(log10, __heddle_log10f(x))
/* With fast maths, the sine of a small number would lose its digits. */
__HEDDLE_NARROW_MATH(sin, __builtin_elementwise_abs(x) < 1.0f / 4096 ? x : __heddle_sinf(x))
__HEDDLE_NARROW_MATH(cos, __heddle_cosf(x))
__HEDDLE_NARROW_MATH(tanh, __heddle_tanhf(x))
__HEDDLE_NARROW_MATH(tanh_approx, __heddle_tanhf(x))
