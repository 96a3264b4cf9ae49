/* The two functions that clang turns kernel<<<...>>>() into. It fixes their names, whatever the dialect. */
#ifndef HEDDLE_LAUNCH_H
#define HEDDLE_LAUNCH_H

#include <heddle/vector_types.h>
#include <stddef.h>

#ifndef HEDDLE_STREAM_SYMBOL
#define HEDDLE_STREAM_SYMBOL(name)
#endif

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                void *stream = 0)
    HEDDLE_STREAM_SYMBOL(__cudaPushCallConfiguration);

#ifndef __CUDA_RUNTIME_API_H__
extern "C" int cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                size_t shared_bytes, void *stream);
#endif

#endif
