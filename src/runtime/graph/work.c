#include "runtime/graph/work.h"

#include "runtime/graph/dispatch.h"
#include "runtime/graph/graph.h"
#include "runtime/graph_memory.h"

#include <assert.h>
#include <stdalign.h>

static_assert(WORK_ALLOCATE < WORK_FREE && WORK_FREE < WORK_CONDITIONAL && WORK_CONDITIONAL < WORK_ROUTINE,
              "the kinds that hold a buffer are tested for as a range");

/* A node uses even pageable memory when it runs, and not before. */
enum status work_describe_transfer(struct work *work, struct transfer transfer, unsigned flags)
{
    TRY(transfer_check(transfer, flags));
    transfer.returns = RETURN_AT_ONCE;
    *work = (struct work){flags & TRANSFER_FILL ? WORK_FILL : WORK_COPY, context_current(),
                          .transfer = transfer, .transfer_flags = flags};
    return STATUS_OK;
}

/* The pointers and, after them, the values that they lead to. */
static void **copy_arguments(const struct function *function, void *const *arguments)
{
    const struct image_kernel *kernel = function->kernel;
    const struct image_parameter *parameters = function->image->parameters + kernel->first_parameter;
    size_t head = roundup((kernel->parameter_count + 1) * sizeof(void *), alignof(max_align_t));
    void **copy = malloc(head + kernel->parameter_bytes);
    for (uint32_t i = 0; copy && i < kernel->parameter_count; i++)
        copy[i] = memcpy((char *)copy + head + parameters[i].offset, arguments[i], parameters[i].size);
    return copy;
}

static enum status copy_own_part(struct work *work)
{
    if (work->kind == WORK_KERNEL) {
        work->kernel.arguments = copy_arguments(work->kernel.function, work->kernel.arguments);
        REQUIRE(work->kernel.arguments, MemoryAllocation);
        function_retain(work->kernel.function);
    } else if (work->kind == WORK_ROUTINE) {
        void *arguments = malloc(work->routine.argument_bytes + 1);
        REQUIRE(arguments, MemoryAllocation);
        work->routine.arguments = memcpy(arguments, work->routine.arguments, work->routine.argument_bytes);
    } else if (work->kind == WORK_FOREIGN) {
        work->foreign->references++;
    } else if (work->kind >= WORK_ALLOCATE) {
        graph_buffer_retain(work->buffer);
    }
    return STATUS_OK;
}

static enum status copy_graphs(struct work *copy, const struct work *work)
{
    copy->graphs = calloc(work->graph_count, sizeof *copy->graphs);
    REQUIRE(copy->graphs, MemoryAllocation);
    for (unsigned i = 0; i < work->graph_count; i++) {
        const struct graph *graph = work->graphs ? work->graphs[i] : NULL;
        TRY(graph ? graph_clone(&copy->graphs[i], graph) : graph_create(&copy->graphs[i]));
        copy->graphs[copy->graph_count++]->is_embedded = true;
    }
    return STATUS_OK;
}

enum status work_copy(struct work *copy, const struct work *work)
{
    struct work made = *work;
    made.graphs = NULL;
    made.graph_count = 0;
    TRY(copy_own_part(&made));
    enum status status = work->graph_count ? copy_graphs(&made, work) : STATUS_OK;
    if (status)
        work_clear(&made, NULL);
    else
        *copy = made;
    return status;
}

void work_clear(struct work *work, struct marker *last_use)
{
    if (work->kind == WORK_KERNEL) {
        free(work->kernel.arguments);
        function_release(work->kernel.function);
    } else if (work->kind == WORK_ROUTINE) {
        free((void *)work->routine.arguments);
    } else if (work->kind == WORK_FOREIGN) {
        if (--work->foreign->references == 0) {
            backend->discard(work->foreign->recording);
            free(work->foreign);
        }
    } else if (work->kind >= WORK_ALLOCATE) {
        graph_buffer_release(work->buffer);
    }
    for (unsigned i = 0; i < work->graph_count; i++)
        graph_destroy(work->graphs[i], last_use);
    free(work->graphs);
    *work = (struct work){.kind = WORK_EMPTY};
}

bool work_is_plain(const struct work *work)
{
    return work->kind <= WORK_FILL || work->kind == WORK_ROUTINE;
}

enum status work_submit_plain(const struct work *work, struct queue *queue)
{
    IN_CONTEXT(work->context);
    if (work->kind == WORK_ROUTINE)
        return backend->run(queue, &work->routine);
    if (work->kind == WORK_KERNEL)
        return launch_again(work->kernel.function, &work->kernel.config, work->kernel.arguments, queue);
    return backend->transfer(queue, &work->transfer);
}

static void run_host_function(void *data, enum status fault)
{
    AUTO_FREE struct work *work = data;
    if (!fault)
        work->host.function(work->host.data);
}

enum status work_submit_special(const struct work *work, struct stream *stream)
{
    if (work->kind == WORK_WAIT)
        return dispatch_event_follow(work->event, stream);
    if (work->kind == WORK_RECORD)
        return dispatch_event_record(work->event, stream);
    if (work->kind == WORK_FOREIGN)
        return backend->replay(stream->queue, work->foreign->recording);
    struct work *kept = malloc(sizeof *kept);
    REQUIRE(kept, MemoryAllocation);
    *kept = *work;
    enum status status = backend->call(stream->queue, run_host_function, kept);
    if (status)
        free(kept);
    return status;
}
