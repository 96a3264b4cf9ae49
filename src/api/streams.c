/* Streams, the host functions that run in them, and events. */
#include "api/api.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/dispatch.h"

/* One of the two functions is set. */
struct callback {
    cudaHostFn_t plain;
    cudaStreamCallback_t with_status;
    cudaStream_t stream;
    void *data;
};

enum status api_find_stream(struct stream **stream, cudaStream_t handle)
{
    TRY(device_check_caller());
    if (handle == cudaStreamPerThread || (!handle && caller.per_thread))
        return stream_of_thread(stream);
    if (handle && handle != cudaStreamLegacy)
        return stream_find(stream, handle);
    *stream = stream_legacy();
    return STATUS_OK;
}

/* Declares `found`, the stream that the handle stands for. */
#define FIND(handle)      \
    struct stream *found; \
    TRY(api_find_stream(&found, handle))

enum status api_StreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    REQUIRE(stream && flags <= cudaStreamNonBlocking, InvalidValue);
    struct stream *made;
    TRY(stream_create(&made, flags ? QUEUE_INDEPENDENT : QUEUE_BLOCKING, priority));
    RETURN_THROUGH(stream, (cudaStream_t)made);
}

enum status api_StreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return api_StreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

enum status api_StreamCreate(cudaStream_t *stream)
{
    return api_StreamCreateWithFlags(stream, cudaStreamDefault);
}

enum status api_StreamDestroy(cudaStream_t stream)
{
    return stream_destroy(stream);
}

static enum status wait_for_stream(cudaStream_t stream, enum wait_mode mode)
{
    FIND(stream);
    if (!capture_concerns(found))
        TRY(capture_check_unsafe_call());
    return dispatch_stream_wait(found, mode);
}

enum status api_StreamSynchronize(cudaStream_t stream)
{
    return wait_for_stream(stream, BLOCK);
}

enum status api_StreamQuery(cudaStream_t stream)
{
    return wait_for_stream(stream, POLL);
}

/* An external record or wait is a node of the graph, where an ordinary one only shapes it. */
static enum status capture_event(enum work_kind kind, cudaEvent_t event, struct stream *stream)
{
    REQUIRE(event_is_live((struct event *)event), InvalidResourceHandle);
    REQUIRE(capture_concerns(stream), IllegalState);
    return capture_add(stream, &(struct work){kind, stream->handle.context, .event = (struct event *)event});
}

enum status api_StreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    FIND(stream);
    REQUIRE(flags <= cudaEventWaitExternal, InvalidValue);
    return flags ? capture_event(WORK_WAIT, event, found)
                 : dispatch_event_follow((struct event *)event, found);
}

enum status api_StreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    FIND(stream);
    RETURN_THROUGH(flags, found->kind == QUEUE_INDEPENDENT ? cudaStreamNonBlocking : cudaStreamDefault);
}

enum status api_StreamGetPriority(cudaStream_t stream, int *priority)
{
    FIND(stream);
    RETURN_THROUGH(priority, found->tuning.priority);
}

enum status api_StreamGetId(cudaStream_t stream, unsigned long long *id)
{
    FIND(stream);
    RETURN_THROUGH(id, found->id);
}

enum status api_StreamGetDevice(cudaStream_t stream, int *device)
{
    FIND(stream);
    if (capture_concerns(found) && found->kind != QUEUE_LEGACY)
        return capture_refuse(found);
    RETURN_THROUGH(device, context_device(found->handle.context));
}

enum status api_DeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return STATUS_OK;
}

static void run_callback(void *data, enum status fault)
{
    AUTO_FREE struct callback *callback = data;
    if (callback->with_status)
        callback->with_status(callback->stream, (cudaError_t)fault, callback->data);
    else if (!fault)
        callback->plain(callback->data);
}

static enum status add_callback(struct callback callback)
{
    FIND(callback.stream);
    if (capture_concerns(found)) {
        struct work work = {WORK_HOST, found->handle.context, .host = {callback.plain, callback.data}};
        return callback.plain ? capture_add(found, &work) : capture_refuse(found);
    }
    struct callback *kept = malloc(sizeof *kept);
    REQUIRE(kept, MemoryAllocation);
    *kept = callback;
    IN_CONTEXT(found->handle.context);
    enum status status = backend->call(found->queue, run_callback, kept);
    if (status)
        free(kept);
    return status;
}

enum status api_StreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    REQUIRE(callback && flags == 0, InvalidValue);
    return add_callback((struct callback){.with_status = callback, .stream = stream, .data = data});
}

enum status api_LaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    REQUIRE(function, InvalidValue);
    return add_callback((struct callback){.plain = function, .stream = stream, .data = data});
}

enum status api_EventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    bool timed = !(flags & cudaEventDisableTiming);
    REQUIRE(event && flags < 2 * cudaEventInterprocess && !(timed && flags & cudaEventInterprocess),
            InvalidValue);
    struct event *made;
    TRY(event_create(&made, timed                           ? EVENT_TIMED
                            : flags & cudaEventInterprocess ? EVENT_SHARED
                                                            : EVENT_UNTIMED));
    RETURN_THROUGH(event, (cudaEvent_t)made);
}

enum status api_EventCreate(cudaEvent_t *event)
{
    return api_EventCreateWithFlags(event, cudaEventDefault);
}

enum status api_EventDestroy(cudaEvent_t event)
{
    return event_destroy((struct event *)event);
}

enum status api_EventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    FIND(stream);
    REQUIRE(flags <= cudaEventRecordExternal, InvalidValue);
    return flags ? capture_event(WORK_RECORD, event, found)
                 : dispatch_event_record((struct event *)event, found);
}

enum status api_EventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return api_EventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

enum status api_EventSynchronize(cudaEvent_t event)
{
    return dispatch_event_wait((struct event *)event, BLOCK);
}

enum status api_EventQuery(cudaEvent_t event)
{
    return dispatch_event_wait((struct event *)event, POLL);
}

enum status api_EventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    REQUIRE(milliseconds, InvalidValue);
    double seconds;
    TRY(event_seconds_between(&seconds, (struct event *)start, (struct event *)end));
    RETURN_THROUGH(milliseconds, (float)(seconds * 1e3));
}
