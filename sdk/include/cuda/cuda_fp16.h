/* __half, IEEE 754's 16-bit floating type, and its pair __half2, for host and device. C gets the raw types.
 */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include "vector_types.h"

/* Programs rely on these to come with this header. */
#ifdef __cplusplus
#include "cuda_runtime_api.h"
#include "vector_functions.h"

#ifndef __HEDDLE_FREESTANDING__
#include <cstdlib>
#include <cstring>
#include <utility>
#endif
#endif

#define __HEDDLE_ONE __half
#define __HEDDLE_TWO __half2
#define __HEDDLE_ONE_RAW __half_raw
#define __HEDDLE_TWO_RAW __half2_raw
#define __HEDDLE_FORMAT __heddle::binary16
#define __HEDDLE_NAMED(before, after) before##half##after
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __HEDDLE_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __HEDDLE_NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __HEDDLE_NO_PAIR_OPERATORS
#endif
#include <heddle/narrow/family.h>

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

__HEDDLE_NARROW(__half2half2, __half2, (__half x), {x, x})

#ifndef CUDA_NO_HALF
typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#endif

#endif
