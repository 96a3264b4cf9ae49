/* cudaProfilerStart and cudaProfilerStop, which are declared with the other calls. */
#ifndef __CUDA_PROFILER_API_H__
#define __CUDA_PROFILER_API_H__

#include "cuda_runtime_api.h"

#endif
