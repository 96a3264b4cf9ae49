/* The words that say where a function runs and where a variable lives. In plain C and C++ they mean nothing,
 * so that a header can be shared with files that the system's compiler builds. */
#ifndef HEDDLE_QUALIFIERS_H
#define HEDDLE_QUALIFIERS_H

#ifdef __HEDDLE__
#define __HEDDLE_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#else
#define __HEDDLE_ATTRIBUTE(...)
#endif

#define __host__ __HEDDLE_ATTRIBUTE(__host__)
#define __device__ __HEDDLE_ATTRIBUTE(__device__)
#define __global__ __HEDDLE_ATTRIBUTE(__global__)
#define __shared__ __HEDDLE_ATTRIBUTE(__shared__)
#define __constant__ __HEDDLE_ATTRIBUTE(__constant__, __annotate__("heddle.constant"))
#define __managed__ __device__ __HEDDLE_ATTRIBUTE(__annotate__("heddle.managed"))
#define __grid_constant__ __HEDDLE_ATTRIBUTE(grid_constant)
#define __launch_bounds__(...) __HEDDLE_ATTRIBUTE(__launch_bounds__(__VA_ARGS__))
#define __maxnreg__(count)

/* __noinline__ is a keyword of clang's device languages. A macro would break libstdc++'s own attributes. */
#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define __nv_pure__ __attribute__((__pure__))
#define __cluster_dims__(...) __HEDDLE_UNSUPPORTED("clusters")

/* How Heddle's headers define functions. They have no source lines, so reports name the caller's line. */
#define __HEDDLE_INLINE __forceinline__ __HEDDLE_ATTRIBUTE(__nodebug__)
#define __HEDDLE_DEVICE __device__ __HEDDLE_INLINE
#define __HEDDLE_ANYWHERE __host__ __device__ __HEDDLE_INLINE

/* Makes a function give way to one that the program defines with the same signature, as programs do for what
 * older cards lacked. The parameter is no type, so that a call such as max<long>(a, b) passes it by. */
#define __HEDDLE_YIELDING template <int = 0>

/* Clang drops the scope of an atomic operation or a fence, so the function that holds it names it again. */
#define __HEDDLE_IN_SCOPE(scope) __HEDDLE_ATTRIBUTE(__section__("heddle.scope." scope))

/* In the functions between these two, floats stand for another type, which the flags for floats do not
 * concern. They must use built-ins and __heddle_ functions, as the C library's, such as fabsf, follow the
 * flags. */
#ifdef __HEDDLE__
#define __HEDDLE_BEGIN_EXACT_FLOATS \
    _Pragma("clang attribute push(__attribute__((section(\"heddle.exact_floats\"))), apply_to = function)")
#define __HEDDLE_END_EXACT_FLOATS _Pragma("clang attribute pop")
#else
#define __HEDDLE_BEGIN_EXACT_FLOATS
#define __HEDDLE_END_EXACT_FLOATS
#endif

#define __HEDDLE_UNSUPPORTED(what) __attribute__((__unavailable__("Heddle does not support " what)))

#endif
