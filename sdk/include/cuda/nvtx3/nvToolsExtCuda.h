/* NVTX's names for the driver's objects. The timeline shows those of streams. */
#ifndef HEDDLE_NVTOOLSEXTCUDA_H
#define HEDDLE_NVTOOLSEXTCUDA_H

#include "../cuda.h"
#include "nvToolsExt.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;
struct CUevent_st;
struct CUstream_st;

/* clang-format off */
__NVTX_WITH_TEXT(void, nvtxNameCuStream, (void), HEDDLE_NAME_STREAM, stream, struct CUstream_st *stream, )
__NVTX_IGNORED_NAME(nvtxNameCuDevice, __NVTX_UNUSED int device)
__NVTX_IGNORED_NAME(nvtxNameCuContext, __NVTX_UNUSED struct CUctx_st *context)
__NVTX_IGNORED_NAME(nvtxNameCuEvent, __NVTX_UNUSED struct CUevent_st *event)
/* clang-format on */

#define nvtxNameCuStream __NVTX_SPELLED(nvtxNameCuStream)
#define nvtxNameCuDevice __NVTX_SPELLED(nvtxNameCuDevice)
#define nvtxNameCuContext __NVTX_SPELLED(nvtxNameCuContext)
#define nvtxNameCuEvent __NVTX_SPELLED(nvtxNameCuEvent)

#ifdef __cplusplus
}
#endif

#endif
