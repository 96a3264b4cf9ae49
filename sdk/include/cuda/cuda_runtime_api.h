/* The functions of the runtime API, declared from tables/calls.def. Valid as C and as C++. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "builtin_types.h"
#include "channel_descriptor.h"
#include "cudart_version.h"
#include "driver_types.h"

#define CUDART_VERSION 13000 /* again, as build systems read this file as text */

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define HEDDLE_STREAM_SYMBOL(name) __asm__(#name "_ptsz")
#else
#define HEDDLE_STREAM_SYMBOL(name)
#endif
#define HEDDLE_EARLY_SYMBOL(name)
#define HEDDLE_PLAIN_SYMBOL(name)
#define HEDDLE_DEVICE_SYMBOL(name)
#define HEDDLE_REFUSED_SYMBOL(name)

#ifdef __cplusplus
#define HEDDLE_DEFAULT(value) = value
extern "C" {
#else
#define HEDDLE_DEFAULT(value)
#endif

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t status);
const char *cudaGetErrorString(cudaError_t status);

#pragma push_macro("FAMILY")
#pragma push_macro("CALL")
#undef FAMILY
#undef CALL
#define FAMILY(title)
#define CALL(kind, name, parameters, arguments) \
    cudaError_t cuda##name parameters HEDDLE_##kind##_SYMBOL(cuda##name);
#include "tables/calls.def"
#pragma pop_macro("FAMILY")
#pragma pop_macro("CALL")

#ifdef __cplusplus
}

#if defined __has_attribute && __cplusplus >= 201103L
#if __has_attribute(unavailable)
#pragma push_macro("MISSING")
#undef MISSING
#define MISSING(feature, ...) \
    __attribute__((unavailable("Heddle does not support " feature))) cudaError_t __VA_ARGS__;
#include "tables/missing.def"
#pragma pop_macro("MISSING")
#endif
#endif
#endif

#endif
