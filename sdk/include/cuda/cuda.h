/* The functions of the driver API, declared from tables/driver_calls.def. Their symbols are Heddle's own, so
 * that they never stand in for those of a real driver in the same process. Valid as C and as C++. */
#if defined __CLANG_CUDA_RUNTIME_WRAPPER_H__ && !defined __HEDDLE__
#include <heddle/editors.h>
#endif

#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include "cuda_driver_types.h"
#include "cuda_runtime_api.h"

#include <stdlib.h>

#define CUDA_VERSION 13000
#define cuGraphInstantiate cuGraphInstantiateWithFlags

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define HEDDLE_STREAM_SUFFIX "_ptsz"
#else
#define HEDDLE_STREAM_SUFFIX
#endif
#define HEDDLE_BLOCKING_SUFFIX HEDDLE_STREAM_SUFFIX
#define HEDDLE_LAUNCH_SUFFIX HEDDLE_STREAM_SUFFIX
#define HEDDLE_EARLY_SUFFIX
#define HEDDLE_PLAIN_SUFFIX
#define HEDDLE_DEVICE_SUFFIX
#define HEDDLE_CONTEXT_SUFFIX

#ifdef __cplusplus
extern "C" {
#endif

#pragma push_macro("FAMILY")
#pragma push_macro("CALL")
#pragma push_macro("FORM")
#undef FAMILY
#undef CALL
#undef FORM
#define FAMILY(title)
#define FORM(...)
#define CALL(kind, name, revision, since, parameters, ...) \
    CUresult cu##name parameters __asm__("cudaDriver_" #name HEDDLE_##kind##_SUFFIX);
#include "tables/driver_calls.def"
#pragma pop_macro("FAMILY")
#pragma pop_macro("CALL")
#pragma pop_macro("FORM")

#ifdef __cplusplus
}

/* Its form before release 13. */
inline CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device)
{
    return cuCtxCreate(context, (CUctxCreateParams *)0, flags, device);
}
#endif

#endif
