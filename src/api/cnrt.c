/* Cambricon's runtime API. Queues are streams and notifiers are events, so most calls are CUDA's with their
 * arguments in another order. */
#include "api/cnrt.h"
#include "api/contexts.h"

#include "common/log.h"
#include "runtime/launch.h"
#include "runtime/observer.h"

#include <neuware/bang/cores.h>

enum { THREADS_PER_TASK = 256, MAX_PARAMETERS = 1024 };

struct cnrtKernelParamsBuffer {
    struct handle handle;
    unsigned count;
    void *values[MAX_PARAMETERS];
    size_t sizes[MAX_PARAMETERS];
};

/* Kernels need no preparing, so all of these are one. */
static struct cnrtKernelInitParam {
    char unused;
} preparation;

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
    if (result != cnrtSuccess && result != cnrtErrorNotReady) {
        last_error = result;
        OBSERVE(fail, caller.spelling, status);
    }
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

static enum status check_buffer(const void *kernel, cnrtKernelParamsBuffer_t buffer)
{
    REQUIRE(buffer && handles_contain(&buffers, buffer), InvalidResourceHandle);
    struct function *function;
    TRY(module_find_function(&function, kernel));
    if (matches(function, buffer))
        return STATUS_OK;
    log_always("the buffer's arguments differ in number or size from the parameters of %s", function->name);
    return STATUS_InvalidValue;
}

/* Maps a launch of tasks as neuware/bang/cores.h says. Programs seldom look at a launch's result, so a
 * refusal is also explained on standard error. */
static enum status shape_jobs(dim3 *grid, dim3 *block, cnrtDim3_t tasks, cnrtFunctionType_t type)
{
    unsigned size = type, clusters = size / __BANG_COMPUTE_CORES;
    if (type != cnrtFuncTypeBlock && (!clusters || clusters > __BANG_CLUSTERS || size & (size - 1))) {
        log_always("cannot launch a kernel: %d is no cnrtFunctionType_t", (int)type);
    } else if (!tasks.x || !tasks.y || !tasks.z || MAX(tasks.y, tasks.z) > UINT16_MAX ||
               (uint64_t)tasks.x * tasks.y * tasks.z > INT32_MAX) {
        log_always(
            "cannot launch {%u, %u, %u} tasks: each side must be at least 1, y and z at most 65535, and "
            "their product an int",
            tasks.x, tasks.y, tasks.z);
    } else if (tasks.x % size) {
        log_always("cannot launch {%u, %u, %u} tasks as UNION%u: dim.x must be a multiple of %u", tasks.x,
                   tasks.y, tasks.z, clusters, size);
    } else {
        *grid = (dim3){tasks.x / size, tasks.y, tasks.z};
        *block = clusters ? (dim3){__BANG_CLUSTER_CORES, clusters, 1} : (dim3){1, 1, 1};
        return STATUS_OK;
    }
    return STATUS_InvalidValue;
}

static enum status invoke(const void *kernel, cnrtDim3_t tasks, cnrtFunctionType_t type, void **arguments,
                          cnrtQueue_t queue)
{
    dim3 grid, block;
    TRY(shape_jobs(&grid, &block, tasks, type));
    return api_LaunchKernel(kernel, grid, block, arguments, 0, stream_of(queue));
}

static enum status invoke_with_buffer(const void *kernel, cnrtDim3_t tasks, cnrtKernelParamsBuffer_t buffer,
                                      cnrtFunctionType_t type, cnrtQueue_t queue)
{
    TRY(check_buffer(kernel, buffer));
    return invoke(kernel, tasks, type, buffer->values, queue);
}

/* The tutorial's kernel is CUDA's, and its call gives no block size: each task is a block of the size that
 * the tutorial's grid assumes. */
static enum status launch_tasks(const void *kernel, cnrtDim3_t tasks, cnrtKernelParamsBuffer_t *buffer,
                                cnrtFunctionType_t type, cnrtQueue_t queue)
{
    TRY(check_buffer(kernel, buffer ? *buffer : NULL));
    if (type != cnrtFuncTypeBlock) {
        log_always("cnrtLaunchKernel supports only CNRT_FUNC_TYPE_BLOCK");
        return STATUS_NotSupported;
    }
    return api_LaunchKernel(kernel, (dim3){tasks.x, tasks.y, tasks.z}, (dim3){THREADS_PER_TASK, 1, 1},
                            (*buffer)->values, 0, stream_of(queue));
}

static enum status create_preparation(cnrtKernelInitParam_t *prepared)
{
    RETURN_THROUGH(prepared, &preparation);
}

static enum status prepare(const void *kernel, cnrtKernelInitParam_t prepared)
{
    REQUIRE(prepared == &preparation, InvalidResourceHandle);
    struct function *function;
    return module_find_function(&function, kernel);
}

static enum status create_notifier(cnrtNotifier_t *notifier, unsigned flags)
{
    REQUIRE(!(flags & ~(CNRT_NOTIFIER_DISABLE_TIMING_SW | CNRT_NOTIFIER_DISABLE_TIMING_ALL)), InvalidValue);
    return api_EventCreateWithFlags((cudaEvent_t *)notifier,
                                    flags & CNRT_NOTIFIER_DISABLE_TIMING_ALL ? cudaEventDisableTiming : 0);
}

/* What each row of the table does, in terms of its parameters. */
#define DO_GetDeviceCount api_GetDeviceCount((int *)count)
#define DO_GetDevice api_GetDevice(device)
#define DO_SetDevice api_SetDevice(device)
#define DO_SyncDevice api_DeviceSynchronize()
#define DO_DeviceReset api_DeviceReset()
#define DO_DeviceGetAttribute mlu_get_attribute(value, attribute, device)
#define DO_GetDeviceProperties mlu_get_properties(properties, device)
#define DO_Malloc api_Malloc(pointer, bytes)
#define DO_Free api_Free(pointer)
#define DO_HostMalloc api_MallocHost(pointer, bytes)
#define DO_FreeHost api_FreeHost(pointer)
#define DO_MemGetInfo api_MemGetInfo(available, total)
#define DO_Memcpy api_Memcpy(to, from, bytes, kind_of(direction))
#define DO_MemcpyAsync api_MemcpyAsync(to, from, bytes, kind_of(direction), stream_of(queue))
#define DO_MemcpyAsync_V2 DO_MemcpyAsync
#define DO_Memcpy2D api_Memcpy2D(to, to_pitch, from, from_pitch, width, height, kind_of(direction))
#define DO_MemcpyToSymbol api_MemcpyToSymbol(symbol, from, bytes, offset, kind_of(direction))
#define DO_MemcpyFromSymbol api_MemcpyFromSymbol(to, symbol, bytes, offset, kind_of(direction))
#define DO_PointerGetAttributes mlu_describe_pointer(attributes, pointer)
#define DO_GetSymbolAddress api_GetSymbolAddress(pointer, symbol)
#define DO_Memset api_Memset(to, value, bytes)
#define DO_MemsetAsync api_MemsetAsync(to, value, bytes, stream_of(queue))
#define DO_QueueCreate api_StreamCreate((cudaStream_t *)queue)
#define DO_QueueDestroy api_StreamDestroy(stream_of(queue))
#define DO_QueueSync api_StreamSynchronize(stream_of(queue))
#define DO_QueueQuery api_StreamQuery(stream_of(queue))
#define DO_QueueWaitNotifier api_StreamWaitEvent(stream_of(queue), (cudaEvent_t)notifier, flags)
#define DO_NotifierCreate api_EventCreate((cudaEvent_t *)notifier)
#define DO_NotifierCreateWithFlags create_notifier(notifier, flags)
#define DO_NotifierDestroy api_EventDestroy((cudaEvent_t)notifier)
#define DO_PlaceNotifier api_EventRecord((cudaEvent_t)notifier, stream_of(queue))
#define DO_WaitNotifier api_EventSynchronize((cudaEvent_t)notifier)
#define DO_QueryNotifier api_EventQuery((cudaEvent_t)notifier)
#define DO_NotifierDuration measure(microseconds, start, end)
#define DO_NotifierElapsedTime api_EventElapsedTime(milliseconds, (cudaEvent_t)start, (cudaEvent_t)end)
#define DO_InvokeKernel (reserved ? STATUS_InvalidValue : invoke(kernel, tasks, type, arguments, queue))
#define DO_ConvertFloatToHalf mlu_cast(&value, CNRT_FLOAT32, to, CNRT_FLOAT16, 1, NULL, cnrtRounding_rn)
#define DO_ConvertDoubleToHalf mlu_cast(&value, CNRT_FLOAT64, to, CNRT_FLOAT16, 1, NULL, cnrtRounding_rn)
#define DO_ConvertHalfToFloat mlu_cast(&value, CNRT_FLOAT16, to, CNRT_FLOAT32, 1, NULL, cnrtRounding_rn)
#define DO_ConvertHalfToDouble mlu_cast(&value, CNRT_FLOAT16, to, CNRT_FLOAT64, 1, NULL, cnrtRounding_rn)
#define DO_CastDataType mlu_cast(from, from_type, to, to_type, count, quantisation, cnrtRounding_rn)
#define DO_CastDataType_V2 \
    mlu_cast(from, mlu_older_type(from_type), to, mlu_older_type(to_type), count, quantisation, rounding)
#define DO_CreateQuantizedParam mlu_create_quantisation(quantisation, position, scale, offset)
#define DO_DestroyQuantizedParam mlu_destroy_quantisation(quantisation)
#define DO_FilterReshape mlu_reshape_filters(to, from, n, h, w, c, type)
#define DO_Init (flags ? STATUS_InvalidValue : STATUS_OK)
#define DO_GetDeviceHandle get_handle(handle, device)
#define DO_SetCurrentDevice api_SetDevice((int)MIN(handle, MAX_DEVICES))
#define DO_CreateQueue DO_QueueCreate
#define DO_SyncQueue DO_QueueSync
#define DO_DestroyQueue DO_QueueDestroy
#define DO_CreateNotifier DO_NotifierCreate
#define DO_DestroyNotifier api_EventDestroy(notifier ? (cudaEvent_t) * notifier : NULL)
#define DO_GetKernelParamsBuffer create_buffer(buffer)
#define DO_KernelParamsBufferAddParam add_parameter(buffer, value, bytes)
#define DO_DestroyKernelParamsBuffer destroy_buffer(buffer)
#define DO_InvokeKernel_V2 invoke_with_buffer(kernel, tasks, buffer, type, queue)
#define DO_InvokeKernel_V3 (extra || prepared != &preparation ? STATUS_InvalidValue : DO_InvokeKernel_V2)
#define DO_CreateKernelInitParam create_preparation(prepared)
#define DO_InitKernelMemory prepare(kernel, prepared)
#define DO_DestroyKernelInitParamAndMemory \
    (prepared == &preparation ? STATUS_OK : STATUS_InvalidResourceHandle)
#define DO_KernelParamsBufferInit create_buffer(buffer)
#define DO_KernelParamsBufferDestroy destroy_buffer(buffer ? *buffer : NULL)
#define DO_LaunchKernel launch_tasks(kernel, tasks, buffer, type, queue)

#define CHECK_PLAIN device_open
#define CHECK_DEVICE contexts_check_or_start
#define CALL(kind, name, parameters, arguments)                                 \
    EXPORT cnrtRet_t cnrt##name parameters                                      \
    {                                                                           \
        caller = (struct caller){IMAGE_BANG, false, "cnrt" #name, NULL, false}; \
        enum status checked = CHECK_##kind();                                   \
        return finish(checked ? checked : DO_##name);                           \
    }
#include <neuware/tables/cnrt_calls.def>

EXPORT void cnrtDestroy(void)
{
    cnrtDeviceReset();
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);

/* The first half of kernel<<<...>>>(). Unless it returns 0, the launch is left out. */
// NOLINTNEXTLINE(misc-use-internal-linkage): only generated code calls it
EXPORT unsigned __cnrtPushCallConfiguration(cnrtDim3_t tasks, cnrtFunctionType_t type, cnrtQueue_t queue)
{
    dim3 grid, block;
    enum status status = shape_jobs(&grid, &block, tasks, type);
    if (!status)
        return __cudaPushCallConfiguration(grid, block, 0, stream_of(queue));
    caller.spelling = "cnrtLaunchKernel";
    OBSERVE(configure);
    return finish(status);
}

EXPORT void cnrtCheck(cnrtRet_t result, const char *call, const char *file, int line)
{
    if (result == cnrtSuccess)
        return;
    printf("[%s:%d] CNRT error, code=%d(%s) \"%s\"\n", file, line, (int)result, cnrtGetErrorStr(result),
           call);
    exit(-1);
}

/* The second half of a launch is CUDA's call, whatever the dialect, so its error is kept there. */
EXPORT cnrtRet_t cnrtPeekAtLastError(void)
{
    cnrtRet_t of_launch = translate((enum status)cudaGetLastError());
    return last_error = last_error ? last_error : of_launch;
}

EXPORT cnrtRet_t cnrtGetLastError(void)
{
    cnrtRet_t result = cnrtPeekAtLastError();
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

EXPORT const char *cnrtGetErrorName(cnrtRet_t result)
{
    switch ((int)result) {
    case cnrtSuccess: return "cnrtSuccess";
#define RESULT(name, code, text) \
    case code: return "cnrtError" #name;
#include <neuware/tables/cnrt_results.def>
#undef RESULT
    default: return cnrtGetErrorStr(result);
    }
}
