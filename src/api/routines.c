/* The libraries' way into the runtime. A failure here is the library's to report, so it is not kept as the
 * thread's last error. */
#include "api/contexts.h"
#include "runtime/graph/capture.h"

static enum status enter(struct stream **stream, void *handle, const char *spelling)
{
    caller = (struct caller){.dialect = IMAGE_CUDA, .spelling = spelling};
    TRY(contexts_check_or_start());
    return api_find_stream(stream, handle);
}

EXPORT int heddle_launch_routine(void *stream, const struct heddle_routine *routine)
{
    struct stream *found;
    TRY(enter(&found, stream, routine->name));
    REQUIRE(backend->run, NotSupported);
    IN_CONTEXT(found->handle.context);
    if (routine->units == 0)
        return STATUS_OK;
    if (capture_concerns(found))
        return capture_add(found, &(struct work){WORK_ROUTINE, context_current(), .routine = *routine});
    return backend->run(found->queue, routine);
}

EXPORT void *heddle_reach(struct heddle_patch patch)
{
    return backend->reach && patch.width > 0 && patch.height > 0 ? backend->reach(&patch)
                                                                 : (void *)patch.start;
}

EXPORT int heddle_run_here(void *stream, const char *name, void (*run)(void *data), void *data)
{
    struct stream *found;
    TRY(enter(&found, stream, name));
    REQUIRE(backend->run_here, NotSupported);
    IN_CONTEXT(found->handle.context);
    REQUIRE(!capture_concerns(found), StreamCaptureUnsupported);
    return backend->run_here(found->queue, name, run, data);
}

EXPORT void *heddle_locate(struct heddle_patch patch)
{
    return backend->locate && patch.width > 0 && patch.height > 0 ? backend->locate(&patch)
                                                                  : (void *)patch.start;
}

/* A library asks this as it makes a handle, which leaves the thread with a context, as NVIDIA's do. */
EXPORT bool heddle_device_is_cpu(void)
{
    contexts_check_or_start();
    return device_open() == STATUS_OK && !backend->native_stream;
}

EXPORT void heddle_wait_for_device(int device)
{
    if (device_open() == STATUS_OK)
        contexts_wait(device);
}

EXPORT int heddle_native_stream(void *stream, void **native)
{
    struct stream *found;
    TRY(enter(&found, stream, NULL));
    REQUIRE(backend->native_stream, NotSupported);
    struct queue *queue = found->queue;
    if (!native)
        return backend->native_stream(&(void *){0}, queue);
    if (capture_concerns(found))
        TRY(capture_lend_queue(found, &queue));
    return backend->native_stream(native, queue);
}
