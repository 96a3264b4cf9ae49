/* The C++ face of the runtime API: typed pointers, kernels and symbols by name, and optional arguments. */
#ifndef __CUDA_RUNTIME_OVERLOADS_H__
#define __CUDA_RUNTIME_OVERLOADS_H__

#include "cuda_runtime_api.h"

extern "C++" {

/* Memory */

template <class T> inline cudaError_t cudaMalloc(T **pointer, size_t bytes)
{
    return ::cudaMalloc((void **)pointer, bytes);
}

template <class T>
inline cudaError_t cudaMallocManaged(T **pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal)
{
    return ::cudaMallocManaged((void **)pointer, bytes, flags);
}

template <class T> inline cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    return ::cudaMallocPitch((void **)pointer, pitch, width, height);
}

template <class T> inline cudaError_t cudaHostAlloc(T **pointer, size_t bytes, unsigned flags)
{
    return ::cudaHostAlloc((void **)pointer, bytes, flags);
}

template <class T> inline cudaError_t cudaMallocHost(T **pointer, size_t bytes, unsigned flags = 0)
{
    return ::cudaHostAlloc((void **)pointer, bytes, flags);
}

template <class T> inline cudaError_t cudaHostGetDevicePointer(T **mapped, void *pointer, unsigned flags)
{
    return ::cudaHostGetDevicePointer((void **)mapped, pointer, flags);
}

template <class T> static inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream)
{
    return ::cudaMallocAsync((void **)pointer, bytes, stream);
}

template <class T>
static inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream);
}

template <class T>
static inline cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t bytes, cudaMemPool_t pool,
                                                  cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream);
}

template <class T, class U>
static inline cudaError_t cudaMemcpyBatchAsync(T *const *to, U *const *from, const size_t *bytes,
                                               size_t count, cudaMemcpyAttributes attributes,
                                               cudaStream_t stream)
{
    size_t first = 0;
    return ::cudaMemcpyBatchAsync((void *const *)to, (const void *const *)from, bytes, count, &attributes,
                                  &first, 1, stream);
}

template <class T>
static inline cudaError_t cudaMemPrefetchBatchAsync(T **pointers, size_t *bytes, size_t count,
                                                    cudaMemLocation *locations, size_t *firsts,
                                                    size_t location_count, unsigned long long flags,
                                                    cudaStream_t stream)
{
    return ::cudaMemPrefetchBatchAsync((void **)pointers, bytes, count, locations, firsts, location_count,
                                       flags, stream);
}

template <class T>
static inline cudaError_t cudaMemPrefetchBatchAsync(T **pointers, size_t *bytes, size_t count,
                                                    cudaMemLocation location, unsigned long long flags,
                                                    cudaStream_t stream)
{
    size_t first = 0;
    return ::cudaMemPrefetchBatchAsync((void **)pointers, bytes, count, &location, &first, 1, flags, stream);
}

/* Earlier releases named a device where these now take a location. */

static inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                               cudaStream_t stream = 0)
{
    return ::cudaMemPrefetchAsync_v1(pointer, bytes, device, stream);
}

inline cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int device)
{
    return ::cudaMemAdvise_v1(pointer, bytes, advice, device);
}

/* Symbols. Whatever uses the default stream is static, as two files may mean different streams by it. */

template <class T>
static inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes,
                                             size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return ::cudaMemcpyToSymbol((const void *)&symbol, from, bytes, offset, kind);
}

template <class T>
static inline cudaError_t
cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                        cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{
    return ::cudaMemcpyToSymbolAsync((const void *)&symbol, from, bytes, offset, kind, stream);
}

template <class T>
static inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                               cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return ::cudaMemcpyFromSymbol(to, (const void *)&symbol, bytes, offset, kind);
}

template <class T>
static inline cudaError_t
cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
{
    return ::cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, bytes, offset, kind, stream);
}

template <class T> inline cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol)
{
    return ::cudaGetSymbolAddress(pointer, (const void *)&symbol);
}

template <class T> inline cudaError_t cudaGetSymbolSize(size_t *bytes, const T &symbol)
{
    return ::cudaGetSymbolSize(bytes, (const void *)&symbol);
}

/* Events */

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return ::cudaEventCreateWithFlags(event, flags);
}

/* Kernels */

template <class T>
static inline cudaError_t cudaLaunchKernel(T *function, dim3 grid, dim3 block, void **arguments,
                                           size_t shared_bytes = 0, cudaStream_t stream = 0)
{
    return ::cudaLaunchKernel((const void *)function, grid, block, arguments, shared_bytes, stream);
}

template <class T>
inline cudaError_t cudaLaunchCooperativeKernel(T *function, dim3 grid, dim3 block, void **arguments,
                                               size_t shared_bytes = 0, cudaStream_t stream = 0)
{
    return ::cudaLaunchCooperativeKernel((const void *)function, grid, block, arguments, shared_bytes,
                                         stream);
}

template <class T> inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *function)
{
    return ::cudaFuncGetAttributes(attributes, (const void *)function);
}

template <class T>
inline cudaError_t cudaFuncSetAttribute(T *function, cudaFuncAttribute attribute, int value)
{
    return ::cudaFuncSetAttribute((const void *)function, attribute, value);
}

template <class T> inline cudaError_t cudaFuncGetName(const char **name, T *function)
{
    return ::cudaFuncGetName(name, (const void *)function);
}

template <class T> inline cudaError_t cudaGetKernel(cudaKernel_t *kernel, T *function)
{
    return ::cudaGetKernel(kernel, (const void *)function);
}

template <class T> inline cudaError_t cudaFuncSetCacheConfig(T *function, cudaFuncCache preference)
{
    return ::cudaFuncSetCacheConfig((const void *)function, preference);
}

template <class T> inline cudaError_t cudaFuncSetSharedMemConfig(T *function, cudaSharedMemConfig banks)
{
    return ::cudaFuncSetSharedMemConfig((const void *)function, banks);
}

/* Occupancy */

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T function, int threads,
                                                                 size_t shared_bytes)
{
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)function, threads,
                                                           shared_bytes);
}

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T function,
                                                                          int threads, size_t shared_bytes,
                                                                          unsigned flags)
{
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)function, threads,
                                                                    shared_bytes, flags);
}

template <class T>
inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, T *function, int blocks,
                                                             int threads)
{
    return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void *)function, blocks, threads);
}

/* Finds the largest block, up to `limit` threads, that keeps the most threads on a processor. */
template <class SharedBytes, class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid, int *block, T function,
                                                                           SharedBytes shared_bytes,
                                                                           int limit = 0, unsigned flags = 0)
{
    cudaFuncAttributes attributes;
    int device = 0, processors = 0;
    cudaError_t status =
        grid && block ? ::cudaFuncGetAttributes(&attributes, (const void *)function) : cudaErrorInvalidValue;
    if (status != cudaSuccess)
        return status;
    ::cudaGetDevice(&device);
    ::cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    if (limit <= 0 || limit > attributes.maxThreadsPerBlock)
        limit = attributes.maxThreadsPerBlock;

    int most = *grid = *block = 0;
    for (int threads = limit; threads > 0 && status == cudaSuccess; threads = (threads - 1) / 32 * 32) {
        int blocks = 0;
        status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            &blocks, (const void *)function, threads, shared_bytes(threads), flags);
        if (blocks * threads > most) {
            most = blocks * threads;
            *grid = blocks * processors;
            *block = threads;
        }
    }
    return status;
}

template <class SharedBytes, class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T function,
                                                                  SharedBytes shared_bytes, int limit = 0)
{
    return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, function, shared_bytes,
                                                                     limit);
}

struct __heddle_fixed_bytes {
    size_t bytes;
    size_t operator()(int) const
    {
        return bytes;
    }
};

template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, T function,
                                                               size_t shared_bytes = 0, int limit = 0,
                                                               unsigned flags = 0)
{
    __heddle_fixed_bytes fixed = {shared_bytes};
    return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, function, fixed, limit,
                                                                     flags);
}

template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T function,
                                                      size_t shared_bytes = 0, int limit = 0)
{
    return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared_bytes, limit);
}
}

#endif
