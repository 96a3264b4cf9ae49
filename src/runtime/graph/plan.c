/* Child graphs are flattened, and each step gets a lane: the first is the stream of the launch, and the
 * others are queues of the plan's own. A step continues the lane of one of its dependencies if it can.
 *
 * Host functions, events and conditionals are breaks, and what lies between two is plain work, which a back
 * end can record chain by chain. One that can record all branches together does so, and the lanes join before
 * a break and fork after it; but not if a break has work beside it, which may be waiting for it. A
 * conditional has a recording of its own. If it cannot have one, the launching thread waits for its word and
 * makes it. */
#include "runtime/graph/plan.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/graph_memory.h"
#include "runtime/observer.h"
#include "runtime/transfer.h"

#include <assert.h>
#include <time.h>

enum { LANES_EACH = 8, REPORTED_SECONDS = 10 };

enum role { ROLE_ORDER, ROLE_PLAIN, ROLE_MEMORY, ROLE_RESET /* of a conditional's word */, ROLE_BREAK };

struct step {
    enum role role;
    const struct node *node;
    unsigned lane;
    size_t first_wait, wait_count;
    struct marker *marker;       /* placed after it, if another lane waits for that */
    struct plan **bodies;        /* of a conditional */
    struct recording *recording; /* of the steps from here to `end` */
    size_t end;
};

struct lane {
    struct queue *queue;
    int context;
    size_t last; /* step */
};

struct plan {
    struct step *steps;
    struct marker **waits;
    size_t step_count, wait_count;
    size_t fork; /* the step that follows the latest break */
    struct lane lanes[LANES_EACH * MAX_DEVICES];
    unsigned lane_count;
    bool has_buffers, has_several_contexts, joins_at_breaks;
};

static enum status create(struct plan **plan, const struct graph *graph, bool is_outermost);

/* An array grows when its length reaches a power of two. */
static bool make_room(void *array, size_t length, size_t size)
{
    void *grown = powerof2(length) ? reallocarray(*(void **)array, 2 * length + 1, size) : *(void **)array;
    if (grown)
        *(void **)array = grown;
    return grown;
}

static enum status append(struct plan *plan, enum role role, const struct node *node, unsigned lane)
{
    REQUIRE(make_room(&plan->steps, plan->step_count, sizeof *plan->steps), MemoryAllocation);
    plan->lanes[lane].last = plan->step_count;
    plan->steps[plan->step_count++] = (struct step){role, node, lane, .first_wait = plan->wait_count};
    return STATUS_OK;
}

/* Makes the newest step wait for an earlier one. */
static enum status wait_for(struct plan *plan, size_t earlier)
{
    assert(earlier + 1 < plan->step_count); /* steps are submitted in order, so its marker is placed first */
    struct step *step = &plan->steps[plan->step_count - 1], *other = &plan->steps[earlier];
    if (other->lane == step->lane)
        return STATUS_OK;
    IN_CONTEXT(plan->lanes[other->lane].context);
    if (!other->marker)
        other->marker = backend->create_marker();
    REQUIRE(other->marker && make_room(&plan->waits, plan->wait_count, sizeof *plan->waits),
            MemoryAllocation);
    plan->waits[plan->wait_count++] = other->marker;
    step->wait_count++;
    return STATUS_OK;
}

static enum status fork_lanes(struct plan *plan)
{
    plan->fork = plan->step_count;
    return append(plan, ROLE_ORDER, NULL, 0);
}

static enum status join_lanes(struct plan *plan)
{
    TRY(append(plan, ROLE_ORDER, NULL, 0));
    for (unsigned i = 1; i < plan->lane_count; i++)
        if (plan->lanes[i].last > plan->fork)
            TRY(wait_for(plan, plan->lanes[i].last));
    return STATUS_OK;
}

/* One of the context's that is idle, or else a new one, or else the one that has been left alone longest. */
static enum status find_lane(unsigned *lane, struct plan *plan, int context)
{
    unsigned count = 0;
    for (unsigned i = 0; i < plan->lane_count; i++)
        if (plan->lanes[i].context == context &&
            (count++ == 0 || plan->lanes[i].last < plan->lanes[*lane].last))
            *lane = i;
    if (count == LANES_EACH || (count > 0 && plan->lanes[*lane].last <= plan->fork))
        return STATUS_OK;
    REQUIRE(context_exists(context), ContextIsDestroyed);
    REQUIRE(plan->lane_count < COUNT_OF(plan->lanes), MemoryAllocation);
    IN_CONTEXT(context);
    struct queue *queue = backend->create_queue(QUEUE_INDEPENDENT);
    REQUIRE(queue, MemoryAllocation);
    plan->has_several_contexts |= context != plan->lanes[0].context;
    plan->lanes[ *lane = plan->lane_count++] = (struct lane){queue, context, 0};
    return STATUS_OK;
}

/* Host functions, waits and conditionals can be in any. */
static bool has_own_context(const struct work *work)
{
    return work_is_plain(work) || work->kind == WORK_RECORD || work->kind == WORK_FOREIGN;
}

static int context_for(const struct plan *plan, const struct node *node)
{
    return has_own_context(&node->work) ? node->work.context : plan->lanes[0].context;
}

/* The step comes after the last steps of these nodes, and after `entry` if there are none. */
static enum status add_step(struct plan *plan, enum role role, const struct node *node,
                            const struct nodes *after, size_t entry)
{
    size_t count = MAX(after->count, 1);
    AUTO_FREE size_t *earlier = calloc(count, sizeof *earlier);
    REQUIRE(earlier, MemoryAllocation);
    unsigned lane = plan->lane_count;
    int context = context_for(plan, node);
    bool needs_context = role == ROLE_PLAIN || role == ROLE_BREAK;
    for (size_t i = count; i-- > 0;) {
        earlier[i] = MAX(after->count ? after->items[i]->scratch : entry, plan->fork);
        const struct lane *its = &plan->lanes[plan->steps[earlier[i]].lane];
        if (its->last == earlier[i] && (!needs_context || its->context == context))
            lane = MIN(lane, its - plan->lanes);
    }
    if (lane == plan->lane_count)
        TRY(find_lane(&lane, plan, context));
    TRY(append(plan, role, node, lane));
    for (size_t i = 0; i < count; i++)
        TRY(wait_for(plan, earlier[i]));
    return STATUS_OK;
}

static enum status add_break(struct plan *plan, const struct node *node, size_t entry)
{
    bool joins = plan->joins_at_breaks && context_for(plan, node) == plan->lanes[0].context;
    if (joins) {
        TRY(join_lanes(plan));
        TRY(append(plan, ROLE_BREAK, node, 0));
    } else {
        TRY(add_step(plan, ROLE_BREAK, node, &node->dependencies, entry));
    }
    struct step *step = &plan->steps[plan->step_count - 1];
    step->bodies = calloc(node->work.graph_count + 1, sizeof *step->bodies);
    REQUIRE(step->bodies, MemoryAllocation);
    for (unsigned i = 0; i < node->work.graph_count; i++)
        TRY(create(&step->bodies[i], node->work.graphs[i], false));
    return joins ? fork_lanes(plan) : STATUS_OK;
}

static enum status add_graph(struct plan *plan, const struct graph *graph, size_t entry);

static enum status add_child(struct plan *plan, const struct node *node, size_t entry)
{
    const struct graph *child = node->work.graphs[0];
    TRY(add_step(plan, ROLE_ORDER, node, &node->dependencies, entry));
    entry = plan->step_count - 1;
    TRY(add_graph(plan, child, entry));
    __attribute__((cleanup(nodes_clear))) struct nodes leaves = {0};
    for (size_t i = 0; i < child->nodes.count; i++)
        if (child->nodes.items[i]->dependents.count == 0)
            TRY(nodes_append(&leaves, child->nodes.items[i]));
    return add_step(plan, ROLE_ORDER, node, &leaves, entry);
}

static bool is_break(const struct work *work)
{
    return work->kind == WORK_HOST || work->kind == WORK_WAIT || work->kind == WORK_RECORD ||
           work->kind == WORK_CONDITIONAL || work->kind == WORK_FOREIGN;
}

static enum status add_node(struct plan *plan, const struct node *node, size_t entry)
{
    switch (node->work.kind) {
    case WORK_CHILD: return add_child(plan, node, entry);
    case WORK_EMPTY: return add_step(plan, ROLE_ORDER, node, &node->dependencies, entry);
    case WORK_ALLOCATE:
    case WORK_FREE:
        plan->has_buffers = true;
        return add_step(plan, ROLE_MEMORY, node, &node->dependencies, entry);
    default:
        return is_break(&node->work) ? add_break(plan, node, entry)
                                     : add_step(plan, ROLE_PLAIN, node, &node->dependencies, entry);
    }
}

/* Leaves the number of each node's last step in its `scratch`. */
static enum status add_graph(struct plan *plan, const struct graph *graph, size_t entry)
{
    __attribute__((cleanup(nodes_clear))) struct nodes sorted = {0};
    TRY(graph_sort(&sorted, graph));
    for (size_t i = 0; i < sorted.count; i++) {
        TRY(add_node(plan, sorted.items[i], entry));
        sorted.items[i]->scratch = plan->step_count - 1;
    }
    return STATUS_OK;
}

static enum status add_resets(struct plan *plan, const struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = graph->nodes.items[i];
        if (node->work.kind == WORK_CONDITIONAL) {
            TRY(append(plan, ROLE_RESET, node, 0));
            plan->has_buffers = true;
        }
        for (unsigned j = 0; j < node->work.graph_count; j++)
            TRY(add_resets(plan, node->work.graphs[j]));
    }
    return STATUS_OK;
}

static bool holds_break(const struct node *node)
{
    if (node->work.kind != WORK_CHILD)
        return is_break(&node->work);
    const struct nodes *inner = &node->work.graphs[0]->nodes;
    for (size_t i = 0; i < inner->count; i++)
        if (holds_break(inner->items[i]))
            return true;
    return false;
}

static enum status check_joins(struct plan *plan, const struct graph *graph)
{
    __attribute__((cleanup(nodes_clear))) struct nodes sorted = {0};
    TRY(graph_sort(&sorted, graph));
    plan->joins_at_breaks = !nodes_have_on_branch(&sorted, holds_break);
    for (size_t i = 0; plan->joins_at_breaks && i < sorted.count; i++)
        if (sorted.items[i]->work.kind == WORK_CHILD)
            TRY(check_joins(plan, sorted.items[i]->work.graphs[0]));
    return STATUS_OK;
}

static enum status create(struct plan **plan, const struct graph *graph, bool is_outermost)
{
    struct plan *made = *plan = calloc(1, sizeof *made);
    REQUIRE(made, MemoryAllocation);
    made->lanes[made->lane_count++].context = context_current();
    if (backend->records_branches)
        TRY(check_joins(made, graph));
    if (is_outermost)
        TRY(add_resets(made, graph));
    TRY(fork_lanes(made));
    TRY(add_graph(made, graph, made->fork));
    return join_lanes(made);
}

enum status plan_create(struct plan **plan, const struct graph *graph)
{
    struct plan *made = NULL;
    enum status status = create(&made, graph, true);
    if (!status)
        *plan = made;
    else if (made)
        plan_destroy(made);
    return status;
}

static void drop_recording(struct step *step)
{
    if (step->recording)
        backend->discard(step->recording);
    step->recording = NULL;
}

void plan_destroy(struct plan *plan)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->marker)
            backend->destroy_marker(step->marker);
        drop_recording(step);
        for (struct plan **body = step->bodies; body && *body; body++)
            plan_destroy(*body);
        free(step->bodies);
    }
    for (unsigned i = 1; i < plan->lane_count; i++)
        backend->destroy_queue(plan->lanes[i].queue);
    free(plan->steps);
    free(plan->waits);
    free(plan);
}

bool plan_uses_context(const struct plan *plan)
{
    for (unsigned i = 0; i < plan->lane_count; i++)
        if (plan->lanes[i].context == context_current())
            return true;
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (struct plan **body = step->bodies; body && *body; body++)
            if (plan_uses_context(*body))
                return true;
    return false;
}

static enum status submit_waits(const struct plan *plan, const struct step *step, struct queue *queue)
{
    for (size_t i = 0; i < step->wait_count; i++)
        TRY(backend->follow_marker(queue, plan->waits[step->first_wait + i]));
    return STATUS_OK;
}

static enum status submit_work(const struct step *step, struct queue *queue)
{
    if (step->role == ROLE_PLAIN && !step->node->is_disabled)
        return work_submit_plain(&step->node->work, queue);
    if (step->role != ROLE_RESET)
        return STATUS_OK;
    const struct graph_buffer *word = step->node->work.buffer;
    struct transfer fill = {.to.start = word->start, .width = word->bytes, .height = 1, .depth = 1};
    transfer_set_pattern(&fill, word->initial, sizeof word->initial);
    return backend->transfer(queue, &fill);
}

static enum status submit_marker(const struct step *step, struct queue *queue)
{
    return step->marker ? backend->place_marker(queue, step->marker) : STATUS_OK;
}

static enum status submit_to_recording(const struct plan *plan, size_t first, size_t end, struct queue *own);

static enum status record_body(const struct conditional *conditional, unsigned body, struct queue *queue)
{
    const struct plan *plan = ((const struct step *)conditional->data)->bodies[body];
    REQUIRE(!plan->has_several_contexts, StreamCaptureUnsupported);
    return submit_to_recording(plan, 0, plan->step_count, queue);
}

static bool is_conditional(const struct step *step)
{
    return step->role == ROLE_BREAK && step->node->work.kind == WORK_CONDITIONAL;
}

static enum status record_step(const struct step *step, struct queue *queue)
{
    if (step->role != ROLE_BREAK)
        return submit_work(step, queue);
    REQUIRE(is_conditional(step), StreamCaptureUnsupported);
    const struct work *work = &step->node->work;
    return backend->record_conditional(queue, &(struct conditional){work->conditional, work->buffer->start,
                                                                    work->graph_count, record_body, step});
}

/* The first step's waits and the last one's marker stay outside the recording. One that can have no branches
 * gets the steps in a row. */
static enum status submit_to_recording(const struct plan *plan, size_t first, size_t end, struct queue *own)
{
    bool branches = backend->records_branches;
    for (size_t i = first; i < end; i++) {
        const struct step *step = &plan->steps[i];
        bool is_aside = branches && step->lane != plan->steps[first].lane;
        struct queue *queue = is_aside ? plan->lanes[step->lane].queue : own;
        if (branches && i > first)
            TRY(submit_waits(plan, step, queue));
        TRY(record_step(step, queue));
        if (branches && i + 1 < end)
            TRY(submit_marker(step, queue));
    }
    return STATUS_OK;
}

/* Steps that the back end cannot record are left to be submitted one by one. A card's driver is stricter
 * about a conditional's bodies than we are, and says so only at the end. */
static enum status record(const struct plan *plan, size_t first, size_t end)
{
    struct step *step = &plan->steps[first];
    size_t i = first;
    while (i < end && plan->steps[i].role != ROLE_PLAIN && !is_conditional(&plan->steps[i]))
        i++;
    if (i == end)
        return STATUS_OK;
    if (is_conditional(step))
        drop_recording(step);
    IN_CONTEXT(plan->lanes[step->lane].context);
    struct queue *queue;
    TRY(backend->begin_recording(&queue));
    enum status submitted = submit_to_recording(plan, first, end, queue);
    enum status ended = backend->end_recording(queue, &step->recording);
    step->end = end;
    if (is_conditional(step) && ended && ended != STATUS_MemoryAllocation)
        ended = STATUS_StreamCaptureUnsupported;
    enum status status = submitted ? submitted : ended;
    if (status != STATUS_StreamCaptureUnsupported && status != STATUS_StreamCaptureInvalidated)
        return status;
    drop_recording(step);
    return STATUS_OK;
}

static bool is_recorded_with_previous(const struct plan *plan, const struct step *step)
{
    if (step->role == ROLE_BREAK || step[-1].role == ROLE_BREAK)
        return false;
    return (plan->joins_at_breaks && !plan->has_several_contexts) ||
           (step->lane == step[-1].lane && step->wait_count == 0 && !step[-1].marker);
}

enum status plan_record(struct plan *plan)
{
    if (observer || !backend->begin_recording)
        return STATUS_OK;
    for (size_t first = 0, end; first < plan->step_count; first = end) {
        for (end = first + 1; end < plan->step_count && is_recorded_with_previous(plan, &plan->steps[end]);)
            end++;
        TRY(record(plan, first, end));
        const struct step *step = &plan->steps[first];
        for (struct plan **body = step->bodies; !step->recording && body && *body; body++)
            TRY(plan_record(*body));
    }
    return STATUS_OK;
}

static enum status submit(const struct plan *plan, struct stream *stream);

static enum status read_word(uint32_t *value, const struct graph_buffer *word, struct stream *stream)
{
    struct transfer copy = transfer_of_bytes(value, word->start, sizeof *value);
    copy.returns = RETURN_WHEN_DONE;
    return backend->transfer(stream->queue, &copy);
}

static void report_long_loop(time_t start)
{
    static atomic_bool said;
    if (time(NULL) - start > REPORTED_SECONDS && !atomic_exchange(&said, true))
        log_always(
            "a graph's WHILE node has run for %d seconds. %s its launch returns only when the loop has "
            "ended, so the launching thread cannot be the one to end it",
            REPORTED_SECONDS, observer ? "Under this tool" : "With this body or this driver");
}

/* A fault ends the conditional. It is for the next wait to report, as after any other launch. */
static enum status run_conditional(const struct step *step, struct stream *stream)
{
    const struct work *work = &step->node->work;
    time_t start = time(NULL);
    for (uint32_t value = 0; read_word(&value, work->buffer, stream) == STATUS_OK;) {
        uint32_t body = work->conditional == CONDITIONAL_SWITCH ? value : !value;
        if (body >= work->graph_count)
            break;
        TRY(submit(step->bodies[body], stream));
        if (work->conditional != CONDITIONAL_WHILE)
            break;
        report_long_loop(start);
    }
    return STATUS_OK;
}

/* Waiting for a captured event makes the stream join that capture, which must not keep its address. */
static enum status submit_break(const struct step *step, struct queue *queue, int context)
{
    struct stream lane = {.handle.context = context, .queue = queue, .kind = QUEUE_INDEPENDENT};
    enum status status =
        is_conditional(step) ? run_conditional(step, &lane) : work_submit_special(&step->node->work, &lane);
    if (lane.on_destroy)
        lane.on_destroy(&lane);
    return status;
}

static enum status submit(const struct plan *plan, struct stream *stream)
{
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        struct queue *queue = step->lane ? plan->lanes[step->lane].queue : stream->queue;
        TRY(submit_waits(plan, step, queue));
        if (step->recording) {
            TRY(backend->replay(queue, step->recording));
            step = &plan->steps[step->end - 1];
        } else {
            TRY(step->role == ROLE_BREAK ? submit_break(step, queue, plan->lanes[step->lane].context)
                                         : submit_work(step, queue));
        }
        TRY(submit_marker(step, queue));
    }
    return STATUS_OK;
}

static enum status admit_buffers(const struct plan *plan, struct fence *fence, struct stream *stream)
{
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->role == ROLE_MEMORY || step->role == ROLE_RESET)
            TRY(graph_buffer_admit(step->node->work.buffer, fence, stream));
    return STATUS_OK;
}

static enum status account(const struct plan *plan, bool frees_first)
{
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->role != ROLE_MEMORY)
            continue;
        const struct work *work = &step->node->work;
        if (frees_first && work->kind == WORK_ALLOCATE)
            graph_buffer_set_in_use(work->buffer, false);
        TRY(graph_buffer_set_in_use(work->buffer, work->kind == WORK_ALLOCATE));
    }
    return STATUS_OK;
}

static enum status submit_with_buffers(const struct plan *plan, struct fence *fence, struct stream *stream,
                                       bool frees_first)
{
    TRY(admit_buffers(plan, fence, stream));
    TRY(account(plan, frees_first));
    graph_memory_make_room(fence, stream);
    return submit(plan, stream);
}

enum status plan_launch(const struct plan *plan, struct stream *stream, bool frees_first)
{
    if (!plan->has_buffers)
        return submit(plan, stream);
    struct fence *fence;
    TRY(fence_create(&fence, stream));
    enum status status = submit_with_buffers(plan, fence, stream, frees_first);
    fence_place(fence, stream);
    return status;
}
