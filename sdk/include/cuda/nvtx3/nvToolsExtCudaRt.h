/* NVTX's names for the runtime's objects. The timeline shows those of streams. */
#ifndef HEDDLE_NVTOOLSEXTCUDART_H
#define HEDDLE_NVTOOLSEXTCUDART_H

#include "../driver_types.h"
#include "nvToolsExt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
__NVTX_WITH_TEXT(void, nvtxNameCudaStream, (void), HEDDLE_NAME_STREAM, stream, cudaStream_t stream, )
__NVTX_IGNORED_NAME(nvtxNameCudaDevice, __NVTX_UNUSED int device)
__NVTX_IGNORED_NAME(nvtxNameCudaEvent, __NVTX_UNUSED cudaEvent_t event)
/* clang-format on */

#define nvtxNameCudaStream __NVTX_SPELLED(nvtxNameCudaStream)
#define nvtxNameCudaDevice __NVTX_SPELLED(nvtxNameCudaDevice)
#define nvtxNameCudaEvent __NVTX_SPELLED(nvtxNameCudaEvent)

#ifdef __cplusplus
}
#endif

#endif
