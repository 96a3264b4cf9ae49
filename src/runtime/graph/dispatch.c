#include "runtime/graph/dispatch.h"

#include "runtime/graph/capture.h"
#include "runtime/observer.h"

static enum status capture_launch(const struct function *function, const struct launch_config *config,
                                  void *const *arguments, struct stream *stream)
{
    struct work work = {WORK_KERNEL, function->context, .kernel = {function, *config, (void **)arguments}};
    enum status status = launch_check(function, config, arguments);
    return status ? capture_fail(stream, status) : capture_add(stream, &work);
}

enum status dispatch_launch(struct function *function, const struct launch_config *config,
                            void *const *arguments, struct stream *stream)
{
    OBSERVE(launch, function, config);
    REQUIRE(stream->handle.context == function->context, InvalidResourceHandle);
    return capture_concerns(stream) ? capture_launch(function, config, arguments, stream)
                                    : launch(function, config, arguments, stream);
}

static enum status capture_transfer(struct transfer transfer, unsigned flags, struct stream *stream)
{
    if (!(flags & (TRANSFER_ASYNCHRONOUS | TRANSFER_FILL)))
        return capture_refuse(stream);
    IN_CONTEXT(stream->handle.context);
    struct work work;
    TRY(work_describe_transfer(&work, transfer, flags));
    return capture_add(stream, &work);
}

enum status dispatch_transfer(struct transfer transfer, unsigned flags, struct stream *stream)
{
    if (transfer_is_empty(&transfer))
        return STATUS_OK;
    return capture_concerns(stream) ? capture_transfer(transfer, flags, stream)
                                    : transfer_submit(transfer, flags, stream);
}

enum status dispatch_allocate(struct pool *pool, void **memory, size_t bytes, struct stream *stream)
{
    *memory = NULL;
    if (bytes == 0)
        return STATUS_OK;
    if (capture_concerns(stream))
        return capture_allocate(stream, memory, bytes);
    TRY(capture_check_unsafe_call());
    return pool_allocate(pool, memory, bytes, stream);
}

enum status dispatch_free(void *memory, struct stream *stream)
{
    if (!memory)
        return STATUS_OK;
    if (capture_concerns(stream))
        return capture_free(stream, memory);
    TRY(capture_check_unsafe_call());
    return pool_free(memory, stream);
}

enum status dispatch_stream_wait(struct stream *stream, enum wait_mode mode)
{
    return capture_concerns(stream) ? capture_refuse(stream) : stream_wait(stream, mode);
}

enum status dispatch_event_record(struct event *event, struct stream *stream)
{
    REQUIRE(event_is_live(event) && event_context(event) == stream->handle.context, InvalidResourceHandle);
    return capture_concerns(stream) ? capture_record(stream, event) : event_record(event, stream);
}

enum status dispatch_event_follow(struct event *event, struct stream *stream)
{
    REQUIRE(event_is_live(event), InvalidResourceHandle);
    if (event_capture(event) || (event_was_recorded(event) && capture_concerns(stream)))
        return capture_follow(stream, event);
    return event_follow(event, stream);
}

enum status dispatch_event_wait(struct event *event, enum wait_mode mode)
{
    REQUIRE(event_is_live(event), InvalidResourceHandle);
    if (event_capture(event))
        return capture_refuse_event(event);
    TRY(capture_check_unsafe_call());
    return event_wait(event, mode);
}
