/* The part of the runtime API that kernels can call. It exists only in relocatable device code, so that
 * elsewhere these names are not overloaded. */
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include "cuda_runtime.h"

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

#if defined __HEDDLE__ && defined __CUDACC_RDC__
#include <heddle/device/requests.h>

#define __HEDDLE_CALL __HEDDLE_DEVICE cudaError_t
#define __HEDDLE_ASK(kind, ...) return (cudaError_t)__heddle::ask(__HEDDLE_##kind, ##__VA_ARGS__)
#define __HEDDLE_ASK_FOR(kind, ...) return (cudaError_t)__heddle::ask_for(__HEDDLE_##kind, __VA_ARGS__)

extern "C" {

/* clang-format off */
__HEDDLE_CALL cudaGetLastError() { __HEDDLE_ASK(TAKE_ERROR); }
__HEDDLE_CALL cudaPeekAtLastError() { __HEDDLE_ASK(PEEK_ERROR); }

__HEDDLE_CALL cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) { __HEDDLE_ASK_FOR(CREATE_STREAM, stream, flags); }
__HEDDLE_CALL cudaStreamDestroy(cudaStream_t stream) { __HEDDLE_ASK(DESTROY_STREAM, (size_t)stream); }
__HEDDLE_CALL cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) { __HEDDLE_ASK_FOR(CREATE_EVENT, event, flags); }
__HEDDLE_CALL cudaEventDestroy(cudaEvent_t event) { __HEDDLE_ASK(DESTROY_EVENT, (size_t)event); }
__HEDDLE_CALL cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) { __HEDDLE_ASK(RECORD_EVENT, (size_t)stream, (size_t)event); }
__HEDDLE_CALL cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = 0, unsigned = 0) { return cudaEventRecord(event, stream); }
__HEDDLE_CALL cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) { __HEDDLE_ASK(FOLLOW_EVENT, (size_t)stream, (size_t)event); }
__HEDDLE_CALL cudaDeviceSynchronize() { return (cudaError_t)__heddle_await_children(__heddle::thread_number()); }

__HEDDLE_CALL cudaGetDevice(int *device) { __HEDDLE_ASK_FOR(DEVICE_NUMBER, device); }
__HEDDLE_CALL cudaGetDeviceCount(int *count) { __HEDDLE_ASK_FOR(DEVICE_COUNT, count); }
__HEDDLE_CALL cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) { __HEDDLE_ASK_FOR(GET_ATTRIBUTE, value, attribute, device); }
__HEDDLE_CALL cudaDeviceGetLimit(size_t *value, cudaLimit limit) { __HEDDLE_ASK_FOR(GET_LIMIT, value, limit); }
__HEDDLE_CALL cudaRuntimeGetVersion(int *version) { *version = CUDART_VERSION; return cudaSuccess; }
/* clang-format on */

__HEDDLE_CALL cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                            size_t shared_bytes)
{
    __HEDDLE_ASK_FOR(OCCUPANCY, blocks, (size_t)kernel, threads, shared_bytes);
}

/* These two are malloc and free. */
__HEDDLE_CALL cudaMalloc(void **pointer, size_t bytes)
{
    if ((*pointer = malloc(bytes)))
        return cudaSuccess;
    __HEDDLE_ASK(FAIL, cudaErrorMemoryAllocation);
}

__HEDDLE_CALL cudaFree(void *pointer)
{
    free(pointer);
    return cudaSuccess;
}

/* Copies and fills are launches of a kernel. */
__HEDDLE_CALL cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                size_t height, cudaMemcpyKind kind, cudaStream_t stream = 0)
{
    if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        __HEDDLE_ASK(FAIL, cudaErrorInvalidMemcpyDirection);
    if (width > to_pitch || width > from_pitch)
        __HEDDLE_ASK(FAIL, cudaErrorInvalidPitchValue);
    return (cudaError_t)__heddle::transfer(
        {(char *)to, (const char *)from, to_pitch, from_pitch, width, height, 0}, stream);
}

__HEDDLE_CALL cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                              cudaStream_t stream = 0)
{
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

__HEDDLE_CALL cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                                cudaStream_t stream = 0)
{
    if (width > pitch)
        __HEDDLE_ASK(FAIL, cudaErrorInvalidValue);
    return (cudaError_t)__heddle::transfer({(char *)to, nullptr, pitch, 0, width, height, (char)value},
                                           stream);
}

__HEDDLE_CALL cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream = 0)
{
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

#pragma push_macro("STATUS")
#undef STATUS

__HEDDLE_DEVICE const char *cudaGetErrorName(cudaError_t status)
{
    switch ((int)status) {
    case cudaSuccess: return "cudaSuccess";
#define STATUS(name, code, text) \
    case code: return "cudaError" #name;
#include "tables/statuses.def"
#undef STATUS
    default: return "unrecognized error code";
    }
}

__HEDDLE_DEVICE const char *cudaGetErrorString(cudaError_t status)
{
    switch ((int)status) {
    case cudaSuccess: return "no error";
#define STATUS(name, code, text) \
    case code: return text;
#include "tables/statuses.def"
#undef STATUS
    default: return "unrecognized error code";
    }
}

#pragma pop_macro("STATUS")
}

template <class Element> __HEDDLE_CALL cudaMalloc(Element **pointer, size_t bytes)
{
    return cudaMalloc((void **)pointer, bytes);
}

template <class Kernel>
__HEDDLE_CALL cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel kernel, int threads,
                                                            size_t shared_bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared_bytes);
}

#undef __HEDDLE_CALL
#undef __HEDDLE_ASK
#undef __HEDDLE_ASK_FOR
#endif

#endif
