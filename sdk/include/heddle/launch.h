/* The functions that clang turns kernel<<<...>>>() into. It fixes their names, whatever the dialect. */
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

#ifndef __BANG__
namespace __heddle
{

#ifdef __MUSACC__
typedef musaError_t status;
#else
typedef cudaError_t status;
#endif

/* Tells the threads of a grid apart. */
__HEDDLE_DEVICE size_t thread_number()
{
    size_t block = ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * 1024 + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

} // namespace __heddle

/* The same in device code. */
extern "C" __device__ void *cudaGetParameterBuffer(size_t alignment,
                                                   size_t bytes) __asm__("__heddle_parameter_buffer");

extern "C" __HEDDLE_DEVICE __heddle::status cudaLaunchDevice(void *kernel, void *parameters, dim3 grid,
                                                             dim3 block, unsigned shared_bytes, void *stream)
{
    return (__heddle::status)__heddle_launch(__heddle::thread_number(), kernel, parameters, grid.x, grid.y,
                                             grid.z, block.x, block.y, block.z, shared_bytes, stream);
}
#endif

#endif
