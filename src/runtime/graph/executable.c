#include "runtime/graph/executable.h"

#include "common/abi.h"
#include "runtime/device.h"
#include "runtime/graph/dispatch.h"
#include "runtime/graph/plan.h"
#include "runtime/graph_memory.h"
#include "runtime/memory.h"

#include <assert.h>

struct executable {
    struct handle handle; /* its context is the plan's */
    pthread_mutex_t lock;
    struct graph *graph;
    uint64_t flags;
    struct plan *plan;
    struct marker *finished; /* by its latest launch */
    uint64_t last_stream;    /* an id, or 0 */
    bool is_recorded;
    size_t largest; /* allocation when it was recorded, which compiled code counts on */
};

static struct handles executables = HANDLES_INITIALIZER;

bool executable_is_live(const void *handle)
{
    return handles_contain(&executables, handle);
}

static struct graph_buffer *buffer_to_claim(const struct node *node)
{
    return node->work.kind == WORK_ALLOCATE || node->work.kind == WORK_CONDITIONAL ? node->work.buffer : NULL;
}

static bool is_claimed(const struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_buffer *buffer = buffer_to_claim(graph->nodes.items[i]);
        if (buffer && buffer->is_claimed)
            return true;
    }
    return false;
}

static void set_claimed(const struct graph *graph, bool claimed)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct graph_buffer *buffer = buffer_to_claim(graph->nodes.items[i]);
        if (buffer)
            buffer->is_claimed = claimed;
    }
}

static void drop_plan(struct executable *executable)
{
    if (executable->plan)
        plan_destroy(executable->plan);
    if (executable->finished)
        backend->destroy_marker(executable->finished);
}

static void discard(void *member)
{
    struct executable *executable = member;
    if (executable->graph) {
        set_claimed(executable->graph, false);
        graph_destroy(executable->graph, executable->finished);
    }
    drop_plan(executable);
    pthread_mutex_destroy(&executable->lock);
    free(executable);
}

static enum status make_plan(struct executable *executable)
{
    struct plan *plan;
    TRY(plan_create(&plan, executable->graph));
    struct marker *finished = backend->create_marker();
    if (!finished) {
        plan_destroy(plan);
        return STATUS_MemoryAllocation;
    }
    drop_plan(executable);
    executable->plan = plan;
    executable->finished = finished;
    executable->handle.context = context_current();
    executable->is_recorded = false;
    return STATUS_OK;
}

static enum status prepare(struct executable *executable)
{
    if (!executable->plan || executable->handle.context != context_current())
        TRY(make_plan(executable));
    if (executable->is_recorded && memory_largest() <= executable->largest)
        return STATUS_OK;
    executable->largest = MAX(memory_largest(), (size_t)1 << ABI_MIN_SPAN_BITS);
    TRY(plan_record(executable->plan));
    executable->is_recorded = true;
    return STATUS_OK;
}

static enum status fill_in(struct executable *executable, const struct graph *graph)
{
    TRY(graph_clone(&executable->graph, graph));
    TRY(prepare(executable));
    REQUIRE(handles_add(&executables, &executable->handle), MemoryAllocation);
    set_claimed(executable->graph, true);
    return STATUS_OK;
}

enum status executable_create(struct executable **executable, const struct graph *graph, uint64_t flags)
{
    REQUIRE(!is_claimed(graph), NotSupported);
    struct executable *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct executable){.lock = PTHREAD_MUTEX_INITIALIZER, .flags = flags};
    enum status status = fill_in(made, graph);
    if (status)
        discard(made);
    else
        *executable = made;
    return status;
}

void executable_destroy(struct executable *executable)
{
    if (handles_remove(&executables, executable))
        discard(executable);
}

uint64_t executable_flags(const struct executable *executable)
{
    return executable->flags;
}

static enum status enter(struct executable *executable, struct stream *stream)
{
    if (executable->last_stream && executable->last_stream != stream->id)
        TRY(backend->follow_marker(stream->queue, executable->finished));
    return prepare(executable);
}

enum status executable_launch(struct executable *executable, struct stream *stream)
{
    HOLD(&executable->lock);
    IN_CONTEXT(stream->handle.context);
    TRY(enter(executable, stream));
    enum status status = plan_launch(executable->plan, stream, executable->flags & EXECUTABLE_FREES_FIRST);
    if (backend->place_marker(stream->queue, executable->finished))
        TRY(dispatch_stream_wait(stream,
                                 BLOCK)); /* the work is under way, and once it is done it needs no marker */
    executable->last_stream = stream->id;
    TRY(status);
    return device_launches_block() ? dispatch_stream_wait(stream, BLOCK) : STATUS_OK;
}

enum status executable_upload(struct executable *executable, struct stream *stream)
{
    HOLD(&executable->lock);
    IN_CONTEXT(stream->handle.context);
    return executable->handle.context == context_current() ? prepare(executable) : STATUS_OK;
}

static struct mismatch compare_graphs(const struct graph *ours, const struct graph *theirs);

static struct mismatch compare_work(const struct work *ours, const struct work *theirs, struct node *node)
{
    if (ours->kind != theirs->kind)
        return (struct mismatch){MISMATCH_KIND, node, NULL};
    if (ours->graph_count != theirs->graph_count ||
        (work_is_plain(ours) && ours->context != theirs->context) ||
        (ours->kind == WORK_CONDITIONAL && ours->conditional != theirs->conditional))
        return (struct mismatch){MISMATCH_PARAMETERS, node, NULL};
    struct mismatch mismatch = {0};
    for (unsigned i = 0; !mismatch.kind && i < ours->graph_count; i++)
        mismatch = compare_graphs(ours->graphs[i], theirs->graphs[i]);
    return mismatch;
}

static struct mismatch compare_nodes(const struct node *ours, struct node *theirs)
{
    if (ours->dependencies.count != theirs->dependencies.count)
        return (struct mismatch){MISMATCH_TOPOLOGY, theirs, NULL};
    for (size_t i = 0; i < ours->dependencies.count; i++)
        if (ours->dependencies.items[i]->index != theirs->dependencies.items[i]->index)
            return (struct mismatch){MISMATCH_TOPOLOGY, theirs, theirs->dependencies.items[i]};
    return compare_work(&ours->work, &theirs->work, theirs);
}

/* Nodes are paired in the order in which they were added. */
static struct mismatch compare_graphs(const struct graph *ours, const struct graph *theirs)
{
    bool is_alike = ours->nodes.count == graph_nodes(theirs)->count;
    struct mismatch mismatch = {.kind = is_alike ? MISMATCH_NONE : MISMATCH_TOPOLOGY};
    for (size_t i = 0; !mismatch.kind && i < ours->nodes.count; i++)
        mismatch = compare_nodes(ours->nodes.items[i], theirs->nodes.items[i]);
    return mismatch;
}

static void exchange_graphs(struct graph *ours, struct graph *theirs);

/* The plan points to our nodes, so those stay, at every depth. */
static void exchange_work(struct work *ours, struct work *theirs)
{
    assert(ours->kind == theirs->kind && ours->graph_count == theirs->graph_count);
    struct work old = *ours, new = *theirs;
    *ours = new;
    *theirs = old;
    ours->graphs = old.graphs;
    theirs->graphs = new.graphs;
    for (unsigned i = 0; i < ours->graph_count; i++)
        exchange_graphs(ours->graphs[i], theirs->graphs[i]);
}

static void exchange_graphs(struct graph *ours, struct graph *theirs)
{
    assert(ours->nodes.count == theirs->nodes.count);
    struct holding *old = ours->holdings;
    ours->holdings = theirs->holdings;
    theirs->holdings = old;
    for (size_t i = 0; i < ours->nodes.count; i++)
        exchange_work(&ours->nodes.items[i]->work, &theirs->nodes.items[i]->work);
}

static enum status replace(struct executable *executable, struct work *ours, const struct work *work)
{
    struct work copy;
    TRY(work_copy(&copy, work));
    exchange_work(ours, &copy);
    work_clear(&copy, executable->finished);
    executable->is_recorded = false;
    return STATUS_OK;
}

enum status executable_set(struct executable *executable, const struct node *node, const struct work *work)
{
    HOLD(&executable->lock);
    struct node *ours = graph_find_clone(executable->graph, node);
    REQUIRE(ours && !compare_work(&ours->work, work, NULL).kind, InvalidValue);
    return replace(executable, &ours->work, work);
}

enum status executable_update(struct executable *executable, const struct graph *graph,
                              struct mismatch *mismatch)
{
    HOLD(&executable->lock);
    *mismatch = compare_graphs(executable->graph, graph);
    REQUIRE(!mismatch->kind, GraphExecUpdateFailure);
    struct graph *copy;
    TRY(graph_clone(&copy, graph));
    set_claimed(executable->graph, false);
    exchange_graphs(executable->graph, copy);
    set_claimed(executable->graph, true);
    graph_destroy(copy, executable->finished);
    executable->is_recorded = false;
    return STATUS_OK;
}

static enum status find_switch(struct node **ours, const struct executable *executable,
                               const struct node *node)
{
    *ours = graph_find_clone(executable->graph, node);
    return *ours && work_is_plain(&(*ours)->work) ? STATUS_OK : STATUS_InvalidValue;
}

enum status executable_set_enabled(struct executable *executable, const struct node *node, bool is_enabled)
{
    HOLD(&executable->lock);
    struct node *ours;
    TRY(find_switch(&ours, executable, node));
    executable->is_recorded &= ours->is_disabled != is_enabled;
    ours->is_disabled = !is_enabled;
    return STATUS_OK;
}

enum status executable_get_enabled(struct executable *executable, const struct node *node, bool *is_enabled)
{
    HOLD(&executable->lock);
    struct node *ours;
    TRY(find_switch(&ours, executable, node));
    *is_enabled = !ours->is_disabled;
    return STATUS_OK;
}

/* Its queues and recordings end with the context, and the next launch makes them again. */
static void leave_context(void *member)
{
    struct executable *executable = member;
    HOLD(&executable->lock);
    if (executable->plan && plan_uses_context(executable->plan)) {
        plan_destroy(executable->plan);
        executable->plan = NULL;
    }
}

void graphs_reset(bool whole_device)
{
    graph_memory_reset(whole_device);
    handles_reset(&executables, discard);
    handles_visit(&executables, leave_context);
}

static void outdate(void *member)
{
    struct executable *executable = member;
    HOLD(&executable->lock);
    executable->is_recorded = false;
}

void graphs_outdate_recordings(void)
{
    handles_visit(&executables, outdate);
}
