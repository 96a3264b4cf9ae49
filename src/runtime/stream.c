#include "runtime/stream.h"

#include "runtime/device.h"
#include "runtime/pool.h"

#include <stdatomic.h>

/* Default streams are not in the set: no program holds their addresses, and they outlive their context. */
static struct handles created = HANDLES_INITIALIZER;
static struct stream *legacy[MAX_CONTEXTS];
static pthread_key_t thread_streams;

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
    *stream = (struct stream){.handle.context = context_current(),
                              .queue = queue,
                              .kind = kind,
                              .tuning = DEFAULT_TUNING,
                              .id = ++last_id};
    stream->tuning.priority = priority;
    *made = stream;
    return STATUS_OK;
}

static void discard(void *member)
{
    struct stream *stream = member;
    if (stream->on_destroy)
        stream->on_destroy(stream);
    backend->destroy_queue(stream->queue);
    free(stream);
}

static void discard_those_of_thread(void *list)
{
    struct stream *stream, *next;
    LL_FOREACH_SAFE ((struct stream *)list, stream, next)
        discard(stream);
}

enum status streams_open(void)
{
    int context = context_current();
    if (context == 0) /* which is the first to be opened */
        REQUIRE(pthread_key_create(&thread_streams, discard_those_of_thread) == 0, InitializationError);
    return legacy[context] ? STATUS_OK : make(&legacy[context], QUEUE_LEGACY, 0);
}

void streams_reset(void)
{
    handles_reset(&created, discard);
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
    struct stream *list = pthread_getspecific(thread_streams);
    LL_SEARCH_SCALAR(list, *stream, handle.context, context_current());
    if (*stream)
        return STATUS_OK;
    TRY(make(stream, QUEUE_BLOCKING, 0));
    (*stream)->next = list;
    if (pthread_setspecific(thread_streams, *stream) == 0)
        return STATUS_OK;
    discard(*stream);
    return STATUS_MemoryAllocation;
}

struct stream *stream_legacy(void)
{
    return legacy[context_current()];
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
    IN_CONTEXT(other->handle.context);
    struct marker *marker = backend->create_marker();
    REQUIRE(marker, MemoryAllocation);
    enum status status = backend->place_marker(other->queue, marker);
    status = status ? status : backend->follow_marker(stream->queue, marker);
    backend->destroy_marker(marker);
    return status;
}

enum status stream_wait(struct stream *stream, enum wait_mode mode)
{
    IN_CONTEXT(stream->handle.context);
    TRY(device_notice(backend->wait(stream->queue, mode)));
    pools_settle();
    return STATUS_OK;
}
