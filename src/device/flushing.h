/* The maths functions are built a second time, with FLUSHES set, for callers that flush subnormal floats. In
 * that build each has another name, and the compiler makes its operations flush: see compiler/core/floats.h.
 */
#ifndef HEDDLE_DEVICE_FLUSHING_H
#define HEDDLE_DEVICE_FLUSHING_H

#include <heddle/device/math_primitives.h>

#ifndef FLUSHES
#define FLUSHES 0
#endif

#if FLUSHES
#define FLUSHING_VARIANT(name) __typeof__(__heddle_##name) __heddle_##name __asm__("__heddle_" #name "$ftz");
#define MATH(name, ...) FLUSHING_VARIANT(name) FLUSHING_VARIANT(name##f)
#define MATH_1(name) MATH(name, )
#include <heddle/math.def>
#undef MATH
#undef MATH_1
#define INTRINSIC(name, ...) FLUSHING_VARIANT(name)
#include <heddle/intrinsics.def>
#undef INTRINSIC

FLUSHING_VARIANT(fast_expf)
FLUSHING_VARIANT(fast_exp10f)
FLUSHING_VARIANT(fast_logf)
FLUSHING_VARIANT(fast_log2f)
FLUSHING_VARIANT(fast_log10f)
FLUSHING_VARIANT(fast_powf)
FLUSHING_VARIANT(fast_dividef)
FLUSHING_VARIANT(fast_sinf)
FLUSHING_VARIANT(fast_cosf)
FLUSHING_VARIANT(fast_tanf)
FLUSHING_VARIANT(fast_sincosf)
FLUSHING_VARIANT(fast_tanhf)
#endif

/* For a float that is passed on, or made from bits, and so meets no operation that would flush it. */
#define flushed(x) (FLUSHES ? _Generic((x), float: __builtin_elementwise_canonicalize(x), default: (x)) : (x))

#endif
