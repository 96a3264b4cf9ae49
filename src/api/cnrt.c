/* Cambricon's runtime API. Queues are streams and notifiers are events, so most calls are CUDA's with their
 * arguments in another order. */
#include "api/api.h"
#include "common/log.h"
#include "runtime/launch.h"

#include <neuware/cnrt.h>

enum { THREADS_PER_TASK = 256, MAX_PARAMETERS = 1024 };

struct cnrtKernelParamsBuffer {
    struct handle handle;
    unsigned count;
    void *values[MAX_PARAMETERS];
    size_t sizes[MAX_PARAMETERS];
};

static struct handles buffers = HANDLES_INITIALIZER;
static _Thread_local cnrtRet_t last_error;

static cnrtRet_t translate(enum status status)
{
    switch (status) {
    case STATUS_OK: return cnrtSuccess;
    case STATUS_NotReady: return cnrtErrorNotReady;
    case STATUS_InitializationError: return cnrtErrorInit;
    case STATUS_NoDevice: return cnrtErrorNoDevice;
    case STATUS_InvalidDevice: return cnrtErrorDeviceInvalid;
    case STATUS_InvalidValue: return cnrtErrorArgsInvalid;
    case STATUS_InvalidResourceHandle: return cnrtErrorInvalidResourceHandle;
    case STATUS_InvalidMemcpyDirection: return cnrtErrorMemcpyDirectionInvalid;
    case STATUS_NotSupported: return cnrtErrorNotSupport;
    case STATUS_MemoryAllocation: return cnrtErrorNoMem;
    case STATUS_Assert: return cnrtErrorAssert;
    case STATUS_IllegalAddress:
    case STATUS_InvalidPc:
    case STATUS_LaunchFailure: return cnrtErrorKernelTrap;
    case STATUS_InvalidKernelImage:
    case STATUS_NoKernelImageForDevice: return cnrtErrorInvalidKernel;
    case STATUS_InvalidDeviceFunction: return cnrtErrorNoKernel;
    default: return cnrtErrorUnknown;
    }
}

static cnrtRet_t finish(enum status status)
{
    cnrtRet_t result = translate(status);
    if (result != cnrtSuccess && result != cnrtErrorNotReady)
        last_error = result;
    return result;
}

static cudaStream_t stream_of(cnrtQueue_t queue)
{
    if (queue == cnrtQueuePerThread)
        return cudaStreamPerThread;
    return !queue || queue == cnrtQueueLegacy ? cudaStreamLegacy : (cudaStream_t)queue;
}

static enum cudaMemcpyKind kind_of(cnrtMemTransDir_t direction)
{
    static const enum cudaMemcpyKind kinds[] = {
        [cnrtMemcpyHostToDev] = cudaMemcpyHostToDevice,    [cnrtMemcpyDevToDev] = cudaMemcpyDeviceToDevice,
        [cnrtMemcpyDevToHost] = cudaMemcpyDeviceToHost,    [cnrtMemcpyHostToHost] = cudaMemcpyHostToHost,
        [cnrtMemcpyPeerToPeer] = cudaMemcpyDeviceToDevice, [cnrtMemcpyNoDirection] = cudaMemcpyDefault,
    };
    return (unsigned)direction < COUNT_OF(kinds) ? kinds[direction] : cudaMemcpyDefault + 1;
}

static enum status get_handle(cnrtDev_t *handle, int device)
{
    TRY(api_check_device(device));
    RETURN_THROUGH(handle, device);
}

static enum status measure(float *microseconds, cnrtNotifier_t start, cnrtNotifier_t end)
{
    TRY(api_EventElapsedTime(microseconds, (cudaEvent_t)start, (cudaEvent_t)end));
    RETURN_THROUGH(microseconds, *microseconds * 1000);
}

static enum status create_buffer(cnrtKernelParamsBuffer_t *buffer)
{
    REQUIRE(buffer, InvalidValue);
    *buffer = calloc(1, sizeof **buffer);
    REQUIRE(*buffer, MemoryAllocation);
    if (handles_add(&buffers, &(*buffer)->handle))
        return STATUS_OK;
    free(*buffer);
    return STATUS_MemoryAllocation;
}

static enum status add_parameter(cnrtKernelParamsBuffer_t buffer, const void *value, size_t bytes)
{
    REQUIRE(handles_contain(&buffers, buffer), InvalidResourceHandle);
    REQUIRE(value && bytes && buffer->count < MAX_PARAMETERS, InvalidValue);
    void *copy = malloc(bytes);
    REQUIRE(copy, MemoryAllocation);
    buffer->values[buffer->count] = memcpy(copy, value, bytes);
    buffer->sizes[buffer->count++] = bytes;
    return STATUS_OK;
}

static enum status destroy_buffer(cnrtKernelParamsBuffer_t buffer)
{
    REQUIRE(handles_remove(&buffers, buffer), InvalidResourceHandle);
    for (unsigned i = 0; i < buffer->count; i++)
        free(buffer->values[i]);
    free(buffer);
    return STATUS_OK;
}

static bool matches(const struct function *function, cnrtKernelParamsBuffer_t buffer)
{
    const struct image_parameter *parameters =
        function->image->parameters + function->kernel->first_parameter;
    bool same = buffer->count == function->kernel->parameter_count;
    for (unsigned i = 0; same && i < buffer->count; i++)
        same = buffer->sizes[i] == parameters[i].size;
    return same;
}

/* The tutorial's kernel is CUDA's, and its call gives no block size: each task is a block of the size that
 * the tutorial's grid assumes. */
static enum status launch_tasks(const void *kernel, cnrtDim3_t tasks, cnrtKernelParamsBuffer_t *buffer,
                                cnrtFunctionType_t type, cnrtQueue_t queue)
{
    REQUIRE(buffer && handles_contain(&buffers, *buffer), InvalidResourceHandle);
    if (type != cnrtFuncTypeBlock) {
        log_always("cnrtLaunchKernel supports only CNRT_FUNC_TYPE_BLOCK");
        return STATUS_NotSupported;
    }
    struct function *function;
    TRY(module_find_function(&function, kernel));
    if (!matches(function, *buffer)) {
        log_always("the buffer's arguments differ in number or size from the parameters of %s",
                   function->name);
        return STATUS_InvalidValue;
    }
    return api_LaunchKernel(kernel, (dim3){tasks.x, tasks.y, tasks.z}, (dim3){THREADS_PER_TASK, 1, 1},
                            (*buffer)->values, 0, stream_of(queue));
}

/* What each row of the table does, in terms of its parameters. */
#define DO_GetDeviceCount api_GetDeviceCount((int *)count)
#define DO_GetDevice api_GetDevice(device)
#define DO_SetDevice api_SetDevice(device)
#define DO_SyncDevice api_DeviceSynchronize()
#define DO_DeviceReset api_DeviceReset()
#define DO_Malloc api_Malloc(pointer, bytes)
#define DO_Free api_Free(pointer)
#define DO_HostMalloc api_MallocHost(pointer, bytes)
#define DO_FreeHost api_FreeHost(pointer)
#define DO_MemGetInfo api_MemGetInfo(available, total)
#define DO_Memcpy api_Memcpy(to, from, bytes, kind_of(direction))
#define DO_MemcpyAsync api_MemcpyAsync(to, from, bytes, kind_of(direction), stream_of(queue))
#define DO_Memset api_Memset(to, value, bytes)
#define DO_MemsetAsync api_MemsetAsync(to, value, bytes, stream_of(queue))
#define DO_QueueCreate api_StreamCreate((cudaStream_t *)queue)
#define DO_QueueDestroy api_StreamDestroy(stream_of(queue))
#define DO_QueueSync api_StreamSynchronize(stream_of(queue))
#define DO_QueueQuery api_StreamQuery(stream_of(queue))
#define DO_QueueWaitNotifier api_StreamWaitEvent(stream_of(queue), (cudaEvent_t)notifier, flags)
#define DO_NotifierCreate api_EventCreate((cudaEvent_t *)notifier)
#define DO_NotifierDestroy api_EventDestroy((cudaEvent_t)notifier)
#define DO_PlaceNotifier api_EventRecord((cudaEvent_t)notifier, stream_of(queue))
#define DO_WaitNotifier api_EventSynchronize((cudaEvent_t)notifier)
#define DO_QueryNotifier api_EventQuery((cudaEvent_t)notifier)
#define DO_NotifierDuration measure(microseconds, start, end)
#define DO_NotifierElapsedTime api_EventElapsedTime(milliseconds, (cudaEvent_t)start, (cudaEvent_t)end)
#define DO_Init (flags ? STATUS_InvalidValue : STATUS_OK)
#define DO_GetDeviceHandle get_handle(handle, device)
#define DO_SetCurrentDevice api_SetDevice(handle != 0)
#define DO_CreateQueue DO_QueueCreate
#define DO_SyncQueue DO_QueueSync
#define DO_DestroyQueue DO_QueueDestroy
#define DO_CreateNotifier DO_NotifierCreate
#define DO_DestroyNotifier api_EventDestroy(notifier ? (cudaEvent_t) * notifier : NULL)
#define DO_GetKernelParamsBuffer create_buffer(buffer)
#define DO_KernelParamsBufferAddParam add_parameter(buffer, value, bytes)
#define DO_DestroyKernelParamsBuffer destroy_buffer(buffer)
#define DO_KernelParamsBufferInit create_buffer(buffer)
#define DO_KernelParamsBufferDestroy destroy_buffer(buffer ? *buffer : NULL)
#define DO_LaunchKernel launch_tasks(kernel, tasks, buffer, type, queue)

#define CHECK_PLAIN device_open
#define CHECK_DEVICE device_check
#define CALL(kind, name, parameters, arguments)       \
    EXPORT cnrtRet_t cnrt##name parameters            \
    {                                                 \
        caller = (struct caller){IMAGE_BANG, false};  \
        enum status checked = CHECK_##kind();         \
        return finish(checked ? checked : DO_##name); \
    }
#include <neuware/tables/cnrt_calls.def>

EXPORT void cnrtDestroy(void)
{
    cnrtDeviceReset();
}

EXPORT cnrtRet_t cnrtGetLastError(void)
{
    cnrtRet_t result = last_error;
    last_error = cnrtSuccess;
    return result;
}

EXPORT __attribute__((alias("cnrtGetLastError"))) cnrtRet_t cnrtGetLastErr(void);

EXPORT const char *cnrtGetErrorStr(cnrtRet_t result)
{
    switch ((int)result) {
    case cnrtSuccess: return "no error";
#define RESULT(name, code, text) \
    case code: return text;
#include <neuware/tables/cnrt_results.def>
#undef RESULT
    default: return "unrecognized error code";
    }
}
