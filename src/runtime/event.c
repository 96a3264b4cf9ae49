#include "runtime/event.h"

#include "runtime/device.h"

#include <stdatomic.h>

struct event {
    struct handle handle;
    struct marker *marker;
    bool timed;
    atomic_bool recorded;
};

static struct handles events = HANDLES_INITIALIZER;

static void discard(struct event *event)
{
    if (event->marker)
        backend->destroy_marker(event->marker);
    free(event);
}

enum status event_create(struct event **event, bool timed)
{
    struct event *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made =
        (struct event){.handle.device = device_current(), .marker = backend->create_marker(), .timed = timed};
    if (!made->marker || !handles_add(&events, &made->handle)) {
        discard(made);
        return STATUS_MemoryAllocation;
    }
    *event = made;
    return STATUS_OK;
}

enum status event_destroy(struct event *event)
{
    REQUIRE(handles_remove(&events, event), InvalidResourceHandle);
    discard(event);
    return STATUS_OK;
}

enum status event_record(struct event *event, struct stream *stream)
{
    REQUIRE(handles_contain(&events, event), InvalidResourceHandle);
    REQUIRE(event->handle.device == stream->handle.device, InvalidResourceHandle);
    TRY(backend->place_marker(stream->queue, event->marker));
    event->recorded = true;
    return STATUS_OK;
}

enum status event_follow(struct event *event, struct stream *stream)
{
    REQUIRE(handles_contain(&events, event), InvalidResourceHandle);
    return backend->follow_marker(stream->queue, event->marker);
}

enum status event_wait(struct event *event, enum patience patience)
{
    REQUIRE(handles_contain(&events, event), InvalidResourceHandle);
    ON_DEVICE(event->handle.device);
    return device_notice(backend->wait_for_marker(event->marker, patience));
}

static bool has_time(const struct event *event)
{
    return handles_contain(&events, event) && event->timed && event->recorded;
}

enum status event_seconds_between(double *seconds, struct event *start, struct event *end)
{
    REQUIRE(has_time(start) && has_time(end) && start->handle.device == end->handle.device,
            InvalidResourceHandle);
    TRY(event_wait(start, POLL));
    TRY(event_wait(end, POLL));
    *seconds = backend->seconds_between(start->marker, end->marker);
    return STATUS_OK;
}

void events_reset(void)
{
    for (struct event *event; (event = handles_take(&events, device_current()));)
        discard(event);
}
