#include "runtime/fence.h"

#include "runtime/device.h"

#include <assert.h>

enum status fence_create(struct fence **fence, const struct stream *stream)
{
    IN_CONTEXT(stream->handle.context);
    struct fence *made = malloc(sizeof *made);
    struct marker *marker = made ? backend->create_marker() : NULL;
    if (!marker) {
        free(made);
        return STATUS_MemoryAllocation;
    }
    *made = (struct fence){marker, stream->id, context_current(), .references = 1};
    *fence = made;
    return STATUS_OK;
}

/* Work that is done needs no marker. */
void fence_place(struct fence *fence, struct stream *stream)
{
    assert(!fence->is_placed && fence->stream == stream->id);
    IN_CONTEXT(fence->context);
    if (backend->place_marker(stream->queue, fence->marker))
        backend->wait(stream->queue, BLOCK);
    fence->is_placed = true;
    fence_assign(&fence, NULL);
}

void fence_assign(struct fence **holder, struct fence *fence)
{
    struct fence *old = *holder;
    if (fence)
        fence->references++;
    *holder = fence;
    if (old && --old->references == 0) {
        backend->destroy_marker(old->marker);
        free(old);
    }
}

bool fence_is_passed(const struct fence *fence)
{
    if (!fence)
        return true;
    IN_CONTEXT(fence->context);
    return fence->is_placed && backend->wait_for_marker(fence->marker, POLL) != STATUS_NotReady;
}
