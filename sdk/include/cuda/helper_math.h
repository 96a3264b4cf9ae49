/* Arithmetic on the short vectors, as in a shading language, for programs that follow the CUDA samples. */
#pragma GCC system_header

/* A project's own copy wins, wherever it is on the path. */
#if __has_include_next(<helper_math.h>)
#include_next <helper_math.h>
#elif !defined(HELPER_MATH_H)
#define HELPER_MATH_H

#include <cuda_runtime.h>
#include <math.h>

typedef unsigned int uint;
typedef unsigned short ushort;

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

#define __HELPER(result, signature, ...) \
    __HEDDLE_ANYWHERE result signature   \
    {                                    \
        return __VA_ARGS__;              \
    }

// clang-format off
#ifndef __HEDDLE__
__HELPER(int, min(int a, int b), a < b ? a : b)
__HELPER(int, max(int a, int b), a > b ? a : b)
__HELPER(float, rsqrtf(float x), 1 / sqrtf(x))
#endif

__HELPER(float, lerp(float a, float b, float t), a + t * (b - a))
__HELPER(float, clamp(float x, float low, float high), fmaxf(low, fminf(x, high)))
__HELPER(int, clamp(int x, int low, int high), x > high ? (high > low ? high : low) : x > low ? x : low)
__HELPER(uint, clamp(uint x, uint low, uint high), x > high ? (high > low ? high : low) : x > low ? x : low)
__HELPER(float, fracf(float x), x - floorf(x))
__HELPER(float, smoothstep(float a, float b, float x),
         (x = clamp((x - a) / (b - a), 0.0f, 1.0f), x * x * (3 - 2 * x)))

/* A function whose result has `FORM(member, detail)` in each member. */
#define __HELPER_2(FORM, detail) FORM(x, detail), FORM(y, detail)
#define __HELPER_3(FORM, detail) __HELPER_2(FORM, detail), FORM(z, detail)
#define __HELPER_4(FORM, detail) __HELPER_3(FORM, detail), FORM(w, detail)
#define __HELPER_EACH(T, n, signature, FORM, detail) __HELPER(T##n, signature, make_##T##n(__HELPER_##n(FORM, detail)))

#define __HELPER_SAME(m, s) s
#define __HELPER_OF_A(m, f) f(a.m)
#define __HELPER_OF_AB(m, f) f(a.m, b.m)
#define __HELPER_OF_ABC(m, f) f(a.m, b.m, c.m)
#define __HELPER_OF_A_SCALARS(m, f) f(a.m, b, c)
#define __HELPER_OF_AB_SCALAR(m, f) f(a.m, b.m, c)
#define __HELPER_BOTH(m, op) a.m op b.m
#define __HELPER_LEFT(m, op) a.m op b
#define __HELPER_RIGHT(m, op) a op b.m
#define __HELPER_LESSER(m, unused) a.m < b.m ? a.m : b.m
#define __HELPER_GREATER(m, unused) a.m > b.m ? a.m : b.m
#define __HELPER_SUM_2(v) v.x + v.y
#define __HELPER_SUM_3(v) v.x + v.y + v.z
#define __HELPER_SUM_4(v) v.x + v.y + v.z + v.w

#define __HELPER_OPERATOR(T, n, op)                                          \
    __HELPER_EACH(T, n, operator op(T##n a, T##n b), __HELPER_BOTH, op)      \
    __HELPER_EACH(T, n, operator op(T##n a, T b), __HELPER_LEFT, op)         \
    __HELPER_EACH(T, n, operator op(T a, T##n b), __HELPER_RIGHT, op)        \
    __HELPER(void, operator op##=(T##n &a, T##n b), (void)(a = a op b))      \
    __HELPER(void, operator op##=(T##n &a, T b), (void)(a = a op b))

#define __HELPER_COMMON(T, n)                                                     \
    __HELPER_EACH(T, n, make_##T##n(T s), __HELPER_SAME, s)                       \
    __HELPER_OPERATOR(T, n, +) __HELPER_OPERATOR(T, n, -) __HELPER_OPERATOR(T, n, *) \
    __HELPER_EACH(T, n, clamp(T##n a, T b, T c), __HELPER_OF_A_SCALARS, clamp)    \
    __HELPER_EACH(T, n, clamp(T##n a, T##n b, T##n c), __HELPER_OF_ABC, clamp)    \
    __HELPER(T, dot(T##n a, T##n b), (a *= b, __HELPER_SUM_##n(a)))

#define __HELPER_INTEGERS(T, n)                                    \
    __HELPER_COMMON(T, n)                                          \
    __HELPER_EACH(T, n, min(T##n a, T##n b), __HELPER_LESSER, )    \
    __HELPER_EACH(T, n, max(T##n a, T##n b), __HELPER_GREATER, )

#define __HELPER_SIZE(n)                                                                           \
    __HELPER_COMMON(float, n) __HELPER_INTEGERS(int, n) __HELPER_INTEGERS(uint, n)                 \
    __HELPER_OPERATOR(float, n, /)                                                                 \
    __HELPER_EACH(float, n, make_float##n(int##n a), __HELPER_OF_A, float)                         \
    __HELPER_EACH(float, n, make_float##n(uint##n a), __HELPER_OF_A, float)                        \
    __HELPER_EACH(int, n, make_int##n(float##n a), __HELPER_OF_A, int)                             \
    __HELPER_EACH(int, n, make_int##n(uint##n a), __HELPER_OF_A, int)                              \
    __HELPER_EACH(uint, n, make_uint##n(int##n a), __HELPER_OF_A, uint)                            \
    __HELPER_EACH(float, n, operator-(float##n a), __HELPER_OF_A, -)                               \
    __HELPER_EACH(int, n, operator-(int##n a), __HELPER_OF_A, -)                                   \
    __HELPER_EACH(int, n, abs(int##n a), __HELPER_OF_A, abs)                                       \
    __HELPER_EACH(float, n, fabs(float##n a), __HELPER_OF_A, fabsf)                                \
    __HELPER_EACH(float, n, floorf(float##n a), __HELPER_OF_A, floorf)                             \
    __HELPER_EACH(float, n, fracf(float##n a), __HELPER_OF_A, fracf)                               \
    __HELPER_EACH(float, n, fminf(float##n a, float##n b), __HELPER_OF_AB, fminf)                  \
    __HELPER_EACH(float, n, fmaxf(float##n a, float##n b), __HELPER_OF_AB, fmaxf)                  \
    __HELPER_EACH(float, n, fmodf(float##n a, float##n b), __HELPER_OF_AB, fmodf)                  \
    __HELPER_EACH(float, n, lerp(float##n a, float##n b, float c), __HELPER_OF_AB_SCALAR, lerp)    \
    __HELPER_EACH(float, n, smoothstep(float##n a, float##n b, float##n c), __HELPER_OF_ABC, smoothstep) \
    __HELPER(float, length(float##n a), sqrtf(dot(a, a)))                                          \
    __HELPER(float##n, normalize(float##n a), a * rsqrtf(dot(a, a)))
__HELPER_SIZE(2)
__HELPER_SIZE(3)
__HELPER_SIZE(4)

#define __HELPER_RESIZING(T)                                             \
    __HELPER(T##2, make_##T##2(T##3 a), make_##T##2(a.x, a.y))           \
    __HELPER(T##3, make_##T##3(T##2 a, T z = 0), make_##T##3(a.x, a.y, z)) \
    __HELPER(T##3, make_##T##3(T##4 a), make_##T##3(a.x, a.y, a.z))      \
    __HELPER(T##4, make_##T##4(T##3 a, T w = 0), make_##T##4(a.x, a.y, a.z, w))
__HELPER_RESIZING(float)
__HELPER_RESIZING(int)
__HELPER_RESIZING(uint)

__HELPER(float3, reflect(float3 ray, float3 normal), ray - 2.0f * normal * dot(normal, ray))
__HELPER(float3, cross(float3 a, float3 b),
         make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x))
// clang-format on

#endif
