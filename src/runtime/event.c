#include "runtime/event.h"

#include "runtime/arena.h"
#include "runtime/device.h"
#include "runtime/pool.h"

#include <assert.h>
#include <stdatomic.h>

struct event {
    struct handle handle;
    struct marker *marker;
    bool timed;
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
    free(event);
}

enum status event_create(struct event **event, bool timed)
{
    TRY(device_check_caller());
    struct event *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct event){
        .handle.context = context_current(), .marker = backend->create_marker(), .timed = timed};
    if (!made->marker || !handles_add(&events, &made->handle)) {
        discard(made);
        return STATUS_MemoryAllocation;
    }
    *event = made;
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
    event->horizon = horizon;
    event->capture = 0;
    event->recorded = true;
    return STATUS_OK;
}

enum status event_follow(struct event *event, struct stream *stream)
{
    struct horizon horizon = event->horizon;
    TRY(backend->follow_marker(stream->queue, event->marker));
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
    pools_settle();
    return STATUS_OK;
}

static bool has_time(const struct event *event)
{
    return handles_contain(&events, event) && event->timed && (event->recorded || event->capture);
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
