#include "runtime/graph/capture.h"

#include "runtime/device.h"
#include "runtime/graph/memory_nodes.h"
#include "runtime/graph_memory.h"

#include <assert.h>

/* A stream's part in a capture. */
struct capture_member {
    struct capture_member *prev, *next;
    struct capture *capture;
    struct stream *stream; /* null once it has been destroyed */
    struct nodes frontier; /* with repeats, which are dropped only when it is used */
    struct queue *lent;
    int context;
};

/* What an event stands for, if its last record was in this capture. */
struct captured_event {
    UT_hash_handle hh;
    const struct event *event;
    struct nodes frontier;
};

struct capture {
    struct capture *prev, *next;
    uint64_t id;
    enum capture_mode mode;
    pthread_t thread;
    struct graph *graph;
    bool owns_graph, is_invalid;
    struct capture_member *members; /* the first began it */
    struct captured_event *events;
};

atomic_uint captures_in_progress;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct capture *captures;
static _Thread_local enum capture_mode thread_mode;

static void forget_stream(struct stream *stream);

static struct capture_member *member_of(const struct stream *stream)
{
    return stream->capture_state;
}

static enum status invalidate(struct capture *capture, enum status why)
{
    capture->is_invalid = true;
    return why;
}

static bool has_stream(const struct capture *capture, int context, bool must_block)
{
    for (const struct capture_member *member = capture->members; member; member = member->next)
        if (member->stream && member->stream->handle.context == context &&
            (!must_block || member->stream->kind == QUEUE_BLOCKING))
            return true;
    return false;
}

static bool is_ordered_with(const struct capture *capture, const struct stream *stream)
{
    return stream->kind == QUEUE_LEGACY && has_stream(capture, stream->handle.context, true);
}

static bool is_ordered_with_any(const struct stream *stream)
{
    for (const struct capture *capture = captures; capture; capture = capture->next)
        if (is_ordered_with(capture, stream))
            return true;
    return false;
}

bool capture_reaches(const struct stream *stream)
{
    HOLD(&lock);
    return member_of(stream) || is_ordered_with_any(stream);
}

static enum status advance(struct capture_member *member, struct node *node)
{
    member->frontier.count = 0;
    return nodes_append(&member->frontier, node);
}

static enum status add(struct capture_member *member, const struct work *work)
{
    struct node *node;
    nodes_drop_repeats(&member->frontier);
    TRY(graph_add(&node, member->capture->graph, member->frontier.items, member->frontier.count, work));
    return advance(member, node);
}

static enum status take_back_queue(struct capture_member *member)
{
    struct queue *queue = member->lent;
    struct recording *recording = NULL;
    if (!queue)
        return STATUS_OK;
    member->lent = NULL;
    TRY(backend->end_recording(queue, &recording));
    struct work work = {WORK_FOREIGN, member->context, .foreign = malloc(sizeof *work.foreign)};
    if (!work.foreign) {
        backend->discard(recording);
        return STATUS_MemoryAllocation;
    }
    *work.foreign = (struct foreign){recording, 1};
    enum status status = add(member, &work);
    work_clear(&work, NULL);
    return status;
}

/* Finds the member of a stream that is about to be given something. */
static enum status enter(struct capture_member **member, const struct stream *stream)
{
    if (!member_of(stream)) {
        enum status status = STATUS_IllegalState;
        for (struct capture *capture = captures; capture; capture = capture->next)
            if (is_ordered_with(capture, stream))
                status = invalidate(capture, STATUS_StreamCaptureImplicit);
        return status;
    }
    *member = member_of(stream);
    enum status status = take_back_queue(*member);
    if (status)
        return invalidate((*member)->capture, status);
    return (*member)->capture->is_invalid ? STATUS_StreamCaptureInvalidated : STATUS_OK;
}

/* Takes the lock, and declares `member`. */
#define ENTER(stream)              \
    HOLD(&lock);                   \
    struct capture_member *member; \
    TRY(enter(&member, stream))

enum status capture_add(struct stream *stream, const struct work *work)
{
    ENTER(stream);
    return add(member, work);
}

enum status capture_allocate(struct stream *stream, void **memory, size_t bytes)
{
    ENTER(stream);
    IN_CONTEXT(stream->handle.context);
    struct node *node;
    nodes_drop_repeats(&member->frontier);
    TRY(graph_add_allocation(&node, member->capture->graph, member->frontier.items, member->frontier.count,
                             bytes));
    *memory = node->work.buffer->start;
    return advance(member, node);
}

enum status capture_free(struct stream *stream, void *memory)
{
    ENTER(stream);
    struct node *node;
    nodes_drop_repeats(&member->frontier);
    TRY(graph_add_free(&node, member->capture->graph, member->frontier.items, member->frontier.count,
                       memory));
    return advance(member, node);
}

static struct captured_event *find_event(const struct capture *capture, const struct event *event)
{
    struct captured_event *found = NULL;
    HASH_FIND_PTR(capture->events, &event, found);
    return found;
}

static struct captured_event *add_event(struct capture *capture, const struct event *event)
{
    struct captured_event *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->event = event;
    HASH_ADD_PTR(capture->events, event, made);
    if (made->hh.tbl)
        return made;
    free(made);
    return NULL;
}

static void forget_events(struct capture *capture)
{
    struct captured_event *captured = capture->events;
    HASH_CLEAR(hh, capture->events);
    for (struct captured_event *next; captured; captured = next) {
        next = captured->hh.next;
        nodes_clear(&captured->frontier);
        free(captured);
    }
}

enum status capture_record(struct stream *stream, struct event *event)
{
    ENTER(stream);
    struct captured_event *captured = find_event(member->capture, event);
    captured = captured ? captured : add_event(member->capture, event);
    REQUIRE(captured, MemoryAllocation);
    event_set_capture(event, member->capture->id);
    captured->frontier.count = 0;
    nodes_drop_repeats(&member->frontier);
    return nodes_extend(&captured->frontier, member->frontier.items, member->frontier.count);
}

enum status capture_lend_queue(struct stream *stream, struct queue **queue)
{
    HOLD(&lock);
    struct capture_member *member = member_of(stream);
    if (!member || !member->lent) {
        TRY(enter(&member, stream));
        IN_CONTEXT(stream->handle.context);
        TRY(backend->begin_recording(&member->lent));
    }
    *queue = member->lent;
    return STATUS_OK;
}

enum status capture_fail(struct stream *stream, enum status why)
{
    ENTER(stream);
    return invalidate(member->capture, why);
}

enum status capture_refuse(struct stream *stream)
{
    return capture_fail(stream, STATUS_StreamCaptureUnsupported);
}

static enum status join(struct capture *capture, struct stream *stream, struct node *const *nodes,
                        size_t count)
{
    if (!member_of(stream)) {
        struct capture_member *member = malloc(sizeof *member);
        REQUIRE(member, MemoryAllocation);
        *member =
            (struct capture_member){.capture = capture, .stream = stream, .context = stream->handle.context};
        DL_APPEND(capture->members, member);
        stream->capture_state = member;
        stream->on_destroy = forget_stream;
    }
    return nodes_extend(&member_of(stream)->frontier, nodes, count);
}

static struct capture *find(uint64_t id)
{
    struct capture *capture;
    DL_SEARCH_SCALAR(captures, capture, id, id);
    return capture;
}

enum status capture_follow(struct stream *stream, const struct event *event)
{
    HOLD(&lock);
    struct capture *capture = find(event_capture(event));
    struct capture_member *member = NULL;
    REQUIRE(capture || !event_capture(event), InvalidValue);
    if (member_of(stream) || is_ordered_with_any(stream))
        TRY(enter(&member, stream));
    if (!capture)
        return member ? invalidate(member->capture, STATUS_StreamCaptureIsolation) : STATUS_OK;
    REQUIRE(!capture->is_invalid, StreamCaptureInvalidated);
    if (stream->kind == QUEUE_LEGACY)
        return invalidate(capture, STATUS_StreamCaptureImplicit);
    if (member && member->capture != capture)
        return invalidate(capture, invalidate(member->capture, STATUS_StreamCaptureMerge));
    const struct captured_event *captured = find_event(capture, event);
    assert(captured);
    return join(capture, stream, captured->frontier.items, captured->frontier.count);
}

enum status capture_refuse_event(const struct event *event)
{
    HOLD(&lock);
    struct capture *capture = find(event_capture(event));
    return capture ? invalidate(capture, STATUS_CapturedEvent) : STATUS_InvalidValue;
}

/* Returns the graph if it is the capture's own. */
static struct graph *dissolve(struct capture *capture)
{
    assert(captures_in_progress > 0);
    struct capture_member *member, *next;
    LL_FOREACH_SAFE (capture->members, member, next) {
        take_back_queue(member);
        if (member->stream)
            member->stream->capture_state = NULL;
        nodes_clear(&member->frontier);
        free(member);
    }
    forget_events(capture);
    DL_DELETE(captures, capture);
    captures_in_progress--;
    struct graph *graph = capture->owns_graph ? capture->graph : NULL;
    free(capture);
    return graph;
}

static void abandon(struct capture *capture)
{
    struct graph *graph = dissolve(capture);
    if (graph)
        graph_destroy(graph, NULL);
}

static void forget_stream(struct stream *stream)
{
    if (captures_in_progress == 0)
        return;
    HOLD(&lock);
    struct capture_member *member = member_of(stream);
    if (member && member == member->capture->members)
        abandon(member->capture);
    else if (member)
        member->stream = NULL;
}

enum status capture_begin(struct stream *stream, enum capture_mode mode, struct graph *graph,
                          struct node *const *dependencies, size_t count)
{
    static uint64_t last_id;
    HOLD(&lock);
    REQUIRE(stream->kind != QUEUE_LEGACY, StreamCaptureUnsupported);
    REQUIRE(!member_of(stream), IllegalState);
    struct capture *capture = malloc(sizeof *capture);
    REQUIRE(capture, MemoryAllocation);
    *capture = (struct capture){
        .id = ++last_id, .mode = mode, .thread = pthread_self(), .graph = graph, .owns_graph = !graph};
    DL_APPEND(captures, capture);
    captures_in_progress++;
    enum status status = graph ? STATUS_OK : graph_create(&capture->graph);
    status = status ? status : join(capture, stream, dependencies, count);
    if (status)
        abandon(capture);
    return status;
}

/* Everything that the other streams were given must come before the end of the first. */
static enum status check_joined(const struct capture *capture)
{
    __attribute__((cleanup(nodes_clear))) struct nodes joined = {0};
    assert(capture->members); /* the stream that began it stays until it ends */
    const struct nodes *end = &capture->members->frontier;
    uint64_t walk;
    TRY(nodes_with_ancestors(&joined, &walk, end->items, end->count));
    for (const struct capture_member *member = capture->members; member; member = member->next)
        for (size_t i = 0; i < member->frontier.count; i++)
            REQUIRE(member->frontier.items[i]->walk == walk, StreamCaptureUnjoined);
    return STATUS_OK;
}

static enum status check_complete(const struct capture *capture)
{
    for (struct capture_member *member = capture->members; member; member = member->next)
        TRY(take_back_queue(member));
    REQUIRE(!capture->is_invalid, StreamCaptureInvalidated);
    REQUIRE(capture->mode == CAPTURE_RELAXED || pthread_equal(capture->thread, pthread_self()),
            StreamCaptureWrongThread);
    return check_joined(capture);
}

enum status capture_end(struct stream *stream, struct graph **graph)
{
    HOLD(&lock);
    *graph = NULL;
    REQUIRE(member_of(stream), IllegalState);
    struct capture *capture = member_of(stream)->capture;
    if (member_of(stream) != capture->members)
        return invalidate(capture, STATUS_StreamCaptureUnmatched);
    enum status status = check_complete(capture);
    if (status) {
        abandon(capture);
        return status;
    }
    *graph = capture->graph;
    dissolve(capture);
    return STATUS_OK;
}

enum status capture_look(struct stream *stream, struct capture_view *view)
{
    HOLD(&lock);
    struct capture_member *member = member_of(stream);
    *view = (struct capture_view){.state = CAPTURE_NONE};
    if (!member)
        return is_ordered_with_any(stream) ? STATUS_StreamCaptureImplicit : STATUS_OK;
    struct capture *capture = member->capture;
    capture->is_invalid |= take_back_queue(member) != STATUS_OK;
    nodes_drop_repeats(&member->frontier);
    *view = (struct capture_view){capture->is_invalid ? CAPTURE_INVALID : CAPTURE_ACTIVE, capture->id,
                                  capture->graph, &member->frontier};
    return STATUS_OK;
}

enum status capture_set_frontier(struct stream *stream, struct node *const *nodes, size_t count, bool adds)
{
    ENTER(stream);
    REQUIRE(graph_has_nodes(member->capture->graph, nodes, count), InvalidValue);
    if (!adds)
        member->frontier.count = 0; /* `nodes` may lie in it, and then each moves down or stays */
    return nodes_extend(&member->frontier, nodes, count);
}

bool capture_builds(const struct graph *graph)
{
    HOLD(&lock);
    struct capture *capture;
    DL_SEARCH_SCALAR(captures, capture, graph, graph);
    return capture;
}

static bool forbids_unsafe_calls(const struct capture *capture)
{
    if (pthread_equal(capture->thread, pthread_self()))
        return capture->mode != CAPTURE_RELAXED;
    return capture->mode == CAPTURE_GLOBAL && thread_mode == CAPTURE_GLOBAL;
}

static bool uses_context(const struct capture *capture)
{
    return has_stream(capture, context_current(), false);
}

static enum status invalidate_those_that(bool (*objects)(const struct capture *capture))
{
    if (captures_in_progress == 0)
        return STATUS_OK;
    HOLD(&lock);
    enum status status = STATUS_OK;
    for (struct capture *capture = captures; capture; capture = capture->next)
        if (objects(capture))
            status = invalidate(capture, STATUS_StreamCaptureUnsupported);
    return status;
}

enum status capture_check_unsafe_call(void)
{
    return thread_mode == CAPTURE_RELAXED ? STATUS_OK : invalidate_those_that(forbids_unsafe_calls);
}

enum status capture_check_device_wait(void)
{
    return invalidate_those_that(uses_context);
}

enum capture_mode capture_exchange_mode(enum capture_mode mode)
{
    enum capture_mode previous = thread_mode;
    thread_mode = mode;
    return previous;
}
