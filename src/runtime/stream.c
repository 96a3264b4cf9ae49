#include "runtime/stream.h"

#include "runtime/device.h"
#include "runtime/graph/capture.h"
#include "runtime/pool.h"

#include <stdatomic.h>

/* Default streams are not in the set: no program holds their addresses, and they survive a reset. */
static struct handles created = HANDLES_INITIALIZER;
static struct stream *legacy[MAX_DEVICES];
static pthread_key_t thread_streams[MAX_DEVICES];

static struct queue *make_queue(enum queue_kind kind, int priority)
{
    return priority && backend->create_urgent_queue ? backend->create_urgent_queue(kind, priority)
                                                    : backend->create_queue(kind);
}

static enum status make(struct stream **made, enum queue_kind kind, int priority)
{
    static _Atomic uint64_t last_id;
    struct stream *stream = malloc(sizeof *stream);
    struct queue *queue = stream ? make_queue(kind, priority) : NULL;
    if (!queue) {
        free(stream);
        return STATUS_MemoryAllocation;
    }
    *stream = (struct stream){.handle.device = device_current(),
                              .queue = queue,
                              .kind = kind,
                              .tuning = DEFAULT_TUNING,
                              .id = ++last_id};
    stream->tuning.priority = priority;
    *made = stream;
    return STATUS_OK;
}

static void discard(void *stream)
{
    capture_forget_stream(stream);
    backend->destroy_queue(((struct stream *)stream)->queue);
    free(stream);
}

enum status streams_open(void)
{
    REQUIRE(pthread_key_create(&thread_streams[device_current()], discard) == 0, InitializationError);
    return make(&legacy[device_current()], QUEUE_LEGACY, 0);
}

void streams_reset(void)
{
    for (struct stream *stream; (stream = handles_take(&created, device_current()));)
        discard(stream);
}

enum status stream_create(struct stream **stream, enum queue_kind kind, int priority)
{
    TRY(device_check_caller());
    TRY(make(stream, kind, stream_nearest_priority(priority)));
    if (handles_add(&created, &(*stream)->handle))
        return STATUS_OK;
    discard(*stream);
    return STATUS_MemoryAllocation;
}

enum status stream_destroy(void *handle)
{
    TRY(device_check_caller());
    REQUIRE(handles_remove(&created, handle), InvalidResourceHandle);
    discard(handle);
    return STATUS_OK;
}

enum status stream_find(struct stream **stream, void *handle)
{
    REQUIRE(handles_contain(&created, handle), InvalidResourceHandle);
    *stream = handle;
    return STATUS_OK;
}

enum status stream_of_thread(struct stream **stream)
{
    *stream = pthread_getspecific(thread_streams[device_current()]);
    if (*stream)
        return STATUS_OK;
    TRY(make(stream, QUEUE_BLOCKING, 0));
    if (pthread_setspecific(thread_streams[device_current()], *stream) == 0)
        return STATUS_OK;
    discard(*stream);
    return STATUS_MemoryAllocation;
}

struct stream *stream_legacy(void)
{
    return legacy[device_current()];
}

enum status stream_tune(struct stream *stream, struct tuning tuning)
{
    tuning.priority = stream_nearest_priority(tuning.priority);
    if (tuning.priority != stream->tuning.priority && backend->prioritise)
        TRY(backend->prioritise(stream->queue, tuning.priority));
    stream->tuning = tuning;
    return STATUS_OK;
}

enum status stream_follow(struct stream *stream, struct stream *other)
{
    ON_DEVICE(other->handle.device);
    struct marker *marker = backend->create_marker();
    REQUIRE(marker, MemoryAllocation);
    enum status status = backend->place_marker(other->queue, marker);
    status = status ? status : backend->follow_marker(stream->queue, marker);
    backend->destroy_marker(marker);
    return status;
}

enum status stream_wait(struct stream *stream, enum patience patience)
{
    if (capture_concerns(stream))
        return capture_refuse(stream);
    ON_DEVICE(stream->handle.device);
    TRY(device_notice(backend->wait(stream->queue, patience)));
    pools_settle();
    return STATUS_OK;
}
