/* The maths functions are built a second time, with FLUSHES set, for callers that flush subnormal floats. In
 * that build each has another name, and the compiler makes its operations flush: see compiler/floats.h. */
#ifndef HEDDLE_DEVICE_TWINS_H
#define HEDDLE_DEVICE_TWINS_H

#include <heddle/device/math_primitives.h>

#ifndef FLUSHES
#define FLUSHES 0
#endif

#if FLUSHES
#define TWIN(name) __typeof__(__heddle_##name) __heddle_##name __asm__("__heddle_" #name "$ftz");
#define MATH(name, ...) TWIN(name) TWIN(name##f)
#define MATH_1(name) MATH(name, )
#include <heddle/math.def>
#undef MATH
#undef MATH_1
#define INTRINSIC(name, ...) TWIN(name)
#include <heddle/intrinsics.def>
#undef INTRINSIC

TWIN(fast_expf)
TWIN(fast_exp10f)
TWIN(fast_logf)
TWIN(fast_log2f)
TWIN(fast_log10f)
TWIN(fast_powf)
TWIN(fast_dividef)
TWIN(fast_sinf)
TWIN(fast_cosf)
TWIN(fast_tanf)
TWIN(fast_sincosf)
TWIN(fast_tanhf)
#endif

/* For a float that is passed on, or made from bits, and so meets no operation that would flush it. */
#define flushed(x) (FLUSHES ? _Generic((x), float: __builtin_elementwise_canonicalize(x), default: (x)) : (x))

#endif
