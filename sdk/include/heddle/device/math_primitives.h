/* Declares the maths that each target supplies. Also read as C, by the targets' own libraries. */
#ifndef HEDDLE_DEVICE_MATH_PRIMITIVES_H
#define HEDDLE_DEVICE_MATH_PRIMITIVES_H

#include <heddle/qualifiers.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MATH_1(name) MATH(name, REAL, (REAL x), (x))
#define REAL double
#define MATH(name, result, parameters, arguments) __device__ result __heddle_##name parameters;
#include <heddle/math.def>
#undef REAL
#undef MATH
#define REAL float
#define MATH(name, result, parameters, arguments) __device__ result __heddle_##name##f parameters;
#include <heddle/math.def>
#undef REAL
#undef MATH
#undef MATH_1

#define INTRINSIC(name, result, parameters, arguments) __device__ result __heddle_##name parameters;
#include <heddle/intrinsics.def>
#undef INTRINSIC

/* Behind __expf, __sinf and the other fast intrinsics. */
__device__ float __heddle_fast_expf(float x);
__device__ float __heddle_fast_exp10f(float x);
__device__ float __heddle_fast_logf(float x);
__device__ float __heddle_fast_log2f(float x);
__device__ float __heddle_fast_log10f(float x);
__device__ float __heddle_fast_powf(float x, float y);
__device__ float __heddle_fast_dividef(float x, float y);
__device__ float __heddle_fast_sinf(float x);
__device__ float __heddle_fast_cosf(float x);
__device__ float __heddle_fast_tanf(float x);
__device__ void __heddle_fast_sincosf(float x, float *sine, float *cosine);
__device__ float __heddle_fast_tanhf(float x);

#ifdef __cplusplus
}
#endif

#endif
