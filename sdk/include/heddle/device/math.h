/* The maths library of device code: C's names, and C++'s overloads for float and for integers. */
#ifndef HEDDLE_DEVICE_MATH_H
#define HEDDLE_DEVICE_MATH_H

#include <heddle/device/math_primitives.h>

#ifdef __HEDDLE_FAST_MATH__
#define __heddle_expf __heddle_fast_expf
#define __heddle_exp10f __heddle_fast_exp10f
#define __heddle_logf __heddle_fast_logf
#define __heddle_log2f __heddle_fast_log2f
#define __heddle_log10f __heddle_fast_log10f
#define __heddle_powf __heddle_fast_powf
#define __heddle_sinf __heddle_fast_sinf
#define __heddle_cosf __heddle_fast_cosf
#define __heddle_tanf __heddle_fast_tanf
#define __heddle_sincosf __heddle_fast_sincosf
#define __heddle_tanhf __heddle_fast_tanhf
#endif

namespace __heddle
{
template <bool Condition, class Type = void> struct only_if {
};
template <class Type> struct only_if<true, Type> {
    typedef Type type;
};
template <class Type> using as_given = typename only_if<true, Type>::type; /* takes no part in deduction */
template <class Type> using decayed = __decay(Type);
} // namespace __heddle

#define __HEDDLE_FUNCTION(name, result, parameters, value) \
    static __HEDDLE_DEVICE result name parameters          \
    {                                                      \
        return value;                                      \
    }

/* Without this, libstdc++ would answer sqrt(2) with a built-in that bypasses the target's library. */
#define __HEDDLE_OF_INTEGER(name, result)                                                                   \
    template <class Integer>                                                                                \
    static __HEDDLE_DEVICE typename __heddle::only_if<__is_integral(Integer), result>::type name(Integer x) \
    {                                                                                                       \
        return name((double)x);                                                                             \
    }

#define REAL double
#define MATH(name, result, parameters, arguments) \
    __HEDDLE_FUNCTION(name, result, parameters, __heddle_##name arguments)
#define MATH_1(name) MATH(name, double, (double x), (x)) __HEDDLE_OF_INTEGER(name, double)
#include <heddle/math.def>
#undef REAL
#undef MATH
#undef MATH_1

#define REAL float
#define MATH(name, result, parameters, arguments)                                \
    __HEDDLE_FUNCTION(name##f, result, parameters, __heddle_##name##f arguments) \
    __HEDDLE_FUNCTION(name, result, parameters, __heddle_##name##f arguments)
#define MATH_1(name) MATH(name, float, (float x), (x))
#include <heddle/math.def>
#undef REAL
#undef MATH
#undef MATH_1

/* Functions that are one expression, the same for both types. `parameters` is a macro of the type. */
#define __HEDDLE_EXACT(name, parameters, result, value)                \
    __HEDDLE_FUNCTION(name, result(double), parameters(double), value) \
    __HEDDLE_FUNCTION(name, result(float), parameters(float), value)   \
    __HEDDLE_FUNCTION(name##f, result(float), parameters(float), value)
#define __HEDDLE_X(real) (real x)
#define __HEDDLE_XY(real) (real x, real y)
#define __HEDDLE_XYZ(real) (real x, real y, real z)
#define __HEDDLE_XN(real) (real x, int n)
#define __HEDDLE_REAL(real) real
#define __HEDDLE_LONG(real) long
#define __HEDDLE_LONG_LONG(real) long long

__HEDDLE_EXACT(sqrt, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_sqrt(x))
__HEDDLE_EXACT(fabs, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_abs(x))
__HEDDLE_EXACT(floor, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_floor(x))
__HEDDLE_EXACT(ceil, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_ceil(x))
__HEDDLE_EXACT(trunc, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_trunc(x))
__HEDDLE_EXACT(round, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_round(x))
__HEDDLE_EXACT(rint, __HEDDLE_X, __HEDDLE_REAL, __builtin_elementwise_rint(x))
__HEDDLE_EXACT(nearbyint, __HEDDLE_X, __HEDDLE_REAL, rint(x))
__HEDDLE_EXACT(lrint, __HEDDLE_X, __HEDDLE_LONG, (long)rint(x))
__HEDDLE_EXACT(lround, __HEDDLE_X, __HEDDLE_LONG, (long)round(x))
__HEDDLE_EXACT(llrint, __HEDDLE_X, __HEDDLE_LONG_LONG, lrint(x))
__HEDDLE_EXACT(llround, __HEDDLE_X, __HEDDLE_LONG_LONG, lround(x))
__HEDDLE_EXACT(fmin, __HEDDLE_XY, __HEDDLE_REAL, __builtin_elementwise_minnum(x, y))
__HEDDLE_EXACT(fmax, __HEDDLE_XY, __HEDDLE_REAL, __builtin_elementwise_maxnum(x, y))
__HEDDLE_EXACT(copysign, __HEDDLE_XY, __HEDDLE_REAL, __builtin_elementwise_copysign(x, y))
__HEDDLE_EXACT(fma, __HEDDLE_XYZ, __HEDDLE_REAL, __builtin_elementwise_fma(x, y, z))
__HEDDLE_EXACT(scalbn, __HEDDLE_XN, __HEDDLE_REAL, ldexp(x, n))

__HEDDLE_OF_INTEGER(ilogb, int)
__HEDDLE_OF_INTEGER(lrint, long)
__HEDDLE_OF_INTEGER(lround, long)
__HEDDLE_OF_INTEGER(llrint, long long)
__HEDDLE_OF_INTEGER(llround, long long)

template <class Integer>
static __HEDDLE_DEVICE typename __heddle::only_if<__is_integral(Integer), double>::type ldexp(Integer x,
                                                                                              int n)
{
    return ldexp((double)x, n);
}

__HEDDLE_FUNCTION(nan, double, (const char *), __builtin_nan(""))
__HEDDLE_FUNCTION(nanf, float, (const char *), __builtin_nanf(""))
__HEDDLE_FUNCTION(fdivide, double, (double x, double y), x / y)
__HEDDLE_FUNCTION(fdividef, float, (float x, float y), x / y)

/* Faster and less exact. glibc declares these names for the host too. */
__HEDDLE_FUNCTION(__expf, float, (float x), __heddle_fast_expf(x))
__HEDDLE_FUNCTION(__exp10f, float, (float x), __heddle_fast_exp10f(x))
__HEDDLE_FUNCTION(__logf, float, (float x), __heddle_fast_logf(x))
__HEDDLE_FUNCTION(__log2f, float, (float x), __heddle_fast_log2f(x))
__HEDDLE_FUNCTION(__log10f, float, (float x), __heddle_fast_log10f(x))
__HEDDLE_FUNCTION(__powf, float, (float x, float y), __heddle_fast_powf(x, y))
__HEDDLE_FUNCTION(__sinf, float, (float x), __heddle_fast_sinf(x))
__HEDDLE_FUNCTION(__cosf, float, (float x), __heddle_fast_cosf(x))
__HEDDLE_FUNCTION(__tanf, float, (float x), __heddle_fast_tanf(x))
__HEDDLE_FUNCTION(__sincosf, void, (float x, float *sine, float *cosine),
                  __heddle_fast_sincosf(x, sine, cosine))
__HEDDLE_FUNCTION(__tanhf, float, (float x), __heddle_fast_tanhf(x))

/* libstdc++'s isnan, isinf and isfinite serve the device as they are. These are the C library's inner names
 * for them.
 */
__HEDDLE_FUNCTION(__isnan, int, (double x), __builtin_isnan(x))
__HEDDLE_FUNCTION(__isnanf, int, (float x), __builtin_isnan(x))
__HEDDLE_FUNCTION(__isinf, int, (double x), __builtin_isinf(x))
__HEDDLE_FUNCTION(__isinff, int, (float x), __builtin_isinf(x))
__HEDDLE_FUNCTION(__finite, int, (double x), __builtin_isfinite(x))
__HEDDLE_FUNCTION(__finitef, int, (float x), __builtin_isfinite(x))
__HEDDLE_FUNCTION(__signbit, int, (double x), __builtin_signbit(x))
__HEDDLE_FUNCTION(__signbitf, int, (float x), __builtin_signbit(x))

#endif
