#include "runtime/event.h"

#include "runtime/arena.h"
#include "runtime/device.h"
#include "runtime/pool.h"
#include "runtime/shared_events.h"

#include <assert.h>
#include <stdatomic.h>

struct event {
    struct handle handle;
    struct marker *marker;
    struct shared_event *shared; /* if processes share it, and the back end cannot */
    enum event_kind kind;
    atomic_bool recorded;
    uint64_t capture;
    struct horizon horizon;
};

static struct handles events = HANDLES_INITIALIZER;

static void discard(void *member)
{
    struct event *event = member;
    if (event->marker)
        backend->destroy_marker(event->marker);
    if (event->shared)
        shared_event_release(event->shared);
    free(event);
}

/* `handle` is null unless the event is another process's. */
static enum status equip(struct event *event, const struct ipc_handle *handle)
{
    const struct sharing *sharing = backend->sharing;
    bool is_native = event->kind == EVENT_SHARED && sharing->create_marker;
    if (is_native && handle)
        return sharing->open_marker(&event->marker, handle);
    event->marker = (is_native ? sharing->create_marker : backend->create_marker)();
    REQUIRE(event->marker, MemoryAllocation);
    if (event->kind != EVENT_SHARED || is_native)
        return STATUS_OK;
    return handle ? shared_event_open(&event->shared, handle) : shared_event_create(&event->shared);
}

static enum status create(struct event **event, enum event_kind kind, const struct ipc_handle *handle)
{
    TRY(device_check_caller());
    struct event *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct event){.handle.context = context_current(), .kind = kind};
    enum status status = equip(made, handle);
    if (!status && !handles_add(&events, &made->handle))
        status = STATUS_MemoryAllocation;
    if (status)
        discard(made);
    else
        *event = made;
    return status;
}

enum status event_create(struct event **event, enum event_kind kind)
{
    return create(event, kind, NULL);
}

enum status event_open(struct event **event, const struct ipc_handle *handle)
{
    return create(event, EVENT_SHARED, handle);
}

enum status event_export(struct ipc_handle *handle, const struct event *event)
{
    REQUIRE(event_is_live(event) && event->kind == EVENT_SHARED, InvalidResourceHandle);
    if (!event->shared)
        return backend->sharing->export_marker(handle, event->marker);
    shared_event_export(handle, event->shared);
    return STATUS_OK;
}

bool event_is_live(const struct event *event)
{
    return handles_contain(&events, event);
}

int event_context(const struct event *event)
{
    return event->handle.context;
}

bool event_was_recorded(const struct event *event)
{
    return event->recorded;
}

uint64_t event_capture(const struct event *event)
{
    return event->capture;
}

void event_set_capture(struct event *event, uint64_t capture)
{
    event->capture = capture;
}

enum status event_destroy(struct event *event)
{
    TRY(device_check_caller());
    REQUIRE(handles_remove(&events, event), InvalidResourceHandle);
    discard(event);
    return STATUS_OK;
}

enum status event_record(struct event *event, struct stream *stream)
{
    assert(event->handle.context == stream->handle.context);
    struct horizon horizon = arenas_horizon(stream);
    TRY(backend->place_marker(stream->queue, event->marker));
    if (event->shared)
        TRY(shared_event_record(event->shared, stream->queue));
    event->horizon = horizon;
    event->capture = 0;
    event->recorded = true;
    return STATUS_OK;
}

enum status event_follow(struct event *event, struct stream *stream)
{
    struct horizon horizon = event->horizon;
    TRY(backend->follow_marker(stream->queue, event->marker));
    if (event->shared)
        TRY(shared_event_follow(event->shared, stream->queue));
    pools_follow(stream, horizon);
    return STATUS_OK;
}

static enum status reach(struct event *event, enum wait_mode mode)
{
    IN_CONTEXT(event->handle.context);
    return device_notice(backend->wait_for_marker(event->marker, mode));
}

enum status event_wait(struct event *event, enum wait_mode mode)
{
    TRY(reach(event, mode));
    if (event->shared)
        TRY(shared_event_wait(event->shared, mode));
    pools_settle();
    return STATUS_OK;
}

static bool has_time(const struct event *event)
{
    return handles_contain(&events, event) && event->kind == EVENT_TIMED &&
           (event->recorded || event->capture);
}

enum status event_seconds_between(double *seconds, struct event *start, struct event *end)
{
    REQUIRE(has_time(start) && has_time(end) && start->handle.context == end->handle.context,
            InvalidResourceHandle);
    REQUIRE(!start->capture && !end->capture, CapturedEvent);
    TRY(reach(start, POLL));
    TRY(reach(end, POLL));
    *seconds = backend->seconds_between(start->marker, end->marker);
    return STATUS_OK;
}

void events_reset(void)
{
    handles_reset(&events, discard);
}
