/* The part of cuFFT's extended API that names data types, for one device. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *sizes, long long *input_sizes,
                                long long input_stride, long long input_distance, cudaDataType input_type,
                                long long *output_sizes, long long output_stride, long long output_distance,
                                cudaDataType output_type, long long batch, size_t *work_bytes,
                                cudaDataType execution_type);
cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction);

#ifdef __cplusplus
}

__HEDDLE_UNSUPPORTED("transforms across devices")
cufftResult cufftXtSetGPUs(...), cufftXtMalloc(...), cufftXtMemcpy(...), cufftXtFree(...);
__HEDDLE_UNSUPPORTED("callbacks in transforms")
cufftResult cufftXtSetCallback(...), cufftXtSetJITCallback(...);
#endif

#endif
