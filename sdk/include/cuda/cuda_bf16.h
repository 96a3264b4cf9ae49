/* __nv_bfloat16, the top 16 bits of a float, and its pair, for host and device. C gets the raw types. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

#define __HEDDLE_ONE __nv_bfloat16
#define __HEDDLE_TWO __nv_bfloat162
#define __HEDDLE_ONE_RAW __nv_bfloat16_raw
#define __HEDDLE_TWO_RAW __nv_bfloat162_raw
#define __HEDDLE_FORMAT __heddle::brain16
#define __HEDDLE_NAMED(before, after) before##bfloat16##after
#define __HEDDLE_AS_SMALL_AS_FLOAT
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __HEDDLE_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __HEDDLE_NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __HEDDLE_NO_PAIR_OPERATORS
#endif
#include <heddle/narrow/family.h>

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__

__HEDDLE_NARROW(__bfloat162bfloat162, __nv_bfloat162, (__nv_bfloat16 x), {x, x})

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#ifdef __MUSACC__
struct __align__(8) __nv_bfloat164 {
    __nv_bfloat16 x, y, z, w;
};
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#endif

#endif
