/* Everything that device code can call without an #include, in any dialect. Empty in plain C and C++. */
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#include <heddle/qualifiers.h>
#include <heddle/vector_types.h>

#ifdef __HEDDLE__
#pragma clang system_header

/* The tables use these plain words, which the command line may have defined: -DREAL=double. */
#pragma push_macro("REAL")
#pragma push_macro("MATH")
#pragma push_macro("MATH_1")
#pragma push_macro("MATH_2")
#pragma push_macro("PRIMITIVE")
#pragma push_macro("INTRINSIC")
#pragma push_macro("UNARY")
#pragma push_macro("BINARY")
#pragma push_macro("TERNARY")
#pragma push_macro("ROUNDED")
#undef REAL
#undef MATH
#undef MATH_1
#undef MATH_2
#undef PRIMITIVE
#undef INTRINSIC
#undef UNARY
#undef BINARY
#undef TERNARY
#undef ROUNDED

#include <heddle/device/primitives.h>
#include <heddle/device/thread.h>

/* These two come before the C++ library, which then takes their overloads into namespace std, and leaves its
 * own constexpr functions of the same signature to the host. */
#include <heddle/device/libc.h>
#include <heddle/device/math.h>

#ifdef __HEDDLE_FREESTANDING__
#include <heddle/device/freestanding.h>
#else
/* Programs rely on the vendors' compilers to include these. Clang's <new> adds the device's new and delete.
 */
#include <assert.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

#include <heddle/device/host_math.h>
#endif

#include <heddle/device/atomics.h>
#include <heddle/device/dynamic_programming.h>
#include <heddle/device/intrinsics.h>
#include <heddle/device/memory.h>
#include <heddle/device/min_max.h>
#ifndef __BANG__
#include <heddle/device/warp.h>
#endif
#if defined __NVCC__ || defined __HEDDLE_FREESTANDING__
#include <heddle/device/ordered_atomics.h>
#include <heddle/device/plain_names.h>
#endif
#ifdef __MUSACC__
#include <heddle/device/musa.h>
#endif

#pragma pop_macro("REAL")
#pragma pop_macro("MATH")
#pragma pop_macro("MATH_1")
#pragma pop_macro("MATH_2")
#pragma pop_macro("PRIMITIVE")
#pragma pop_macro("INTRINSIC")
#pragma pop_macro("UNARY")
#pragma pop_macro("BINARY")
#pragma pop_macro("TERNARY")
#pragma pop_macro("ROUNDED")
#endif

#endif
