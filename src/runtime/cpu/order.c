#include "runtime/cpu/order.h"

#include "runtime/device.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <assert.h>

struct line {
    struct task *tasks;
    struct heap_node *waiters;
};

size_t busy_queues;
static struct cpu_queue *unused_queues;
static struct line lines[MAX_CONTEXTS][QUEUE_INDEPENDENT + 1];
static struct heap_node *released; /* a list of waiters */
static uint64_t last_ticket;

struct cpu_queue *order_create_queue(enum queue_kind kind)
{
    struct cpu_queue *queue = unused_queues ? unused_queues : malloc(sizeof *queue);
    if (!queue)
        return NULL;
    assert(!unused_queues || (queue->length == 0 && !queue->waiters && !queue->is_ready));
    if (unused_queues)
        unused_queues = queue->next;
    *queue = (struct cpu_queue){.kind = kind, .context = context_current()};
    return queue;
}

void order_destroy_queue(struct cpu_queue *queue)
{
    assert(!queue->destroyed);
    queue->destroyed = true;
    if (queue->length == 0)
        LL_PREPEND(unused_queues, queue);
}

static struct line *line_of(const struct cpu_queue *queue)
{
    return &lines[queue->context][queue->kind];
}

uint64_t order_take_ticket(void)
{
    return ++last_ticket;
}

void order_append(struct cpu_queue *queue, struct task *task)
{
    task->queue = queue;
    task->ticket = order_take_ticket();
    if (!queue->is_recording)
        DL_APPEND2(line_of(queue)->tasks, task, older, younger);
    if (queue->length++ == 0) {
        queue->first = task;
        busy_queues += !queue->is_recording;
    } else {
        queue->last->next = task;
    }
    queue->last = task;
}

void order_insert(struct task *earlier, struct task *task)
{
    struct cpu_queue *queue = task->queue = earlier->queue;
    task->ticket = earlier->ticket;
    task->next = earlier->next;
    earlier->next = task;
    DL_APPEND_ELEM2(line_of(queue)->tasks, earlier, task, older, younger);
    queue->length++;
    if (queue->last == earlier)
        queue->last = task;
}

static bool holds_up(const struct task *oldest, uint64_t ticket)
{
    return oldest && oldest->ticket <= ticket;
}

static void release(struct heap_node **waiters, const struct task *oldest)
{
    while (*waiters && !holds_up(oldest, (*waiters)->key)) {
        struct heap_node *node = *waiters;
        heap_remove(waiters, node);
        LL_PREPEND(released, node);
    }
}

void order_remove_first(struct cpu_queue *queue)
{
    struct task *task = queue->first;
    struct line *line = line_of(queue);
    queue->first = task->next;
    DL_DELETE2(line->tasks, task, older, younger);
    if (queue->waiters || line->waiters) {
        release(&queue->waiters, queue->first);
        release(&line->waiters, line->tasks);
    }
    OBSERVE(end_task, task->note);
    free(task->shares);
    free(task);
    if (--queue->length > 0)
        return;
    busy_queues--;
    if (queue->destroyed)
        LL_PREPEND(unused_queues, queue);
}

struct task *order_oldest(int context, enum queue_kind kind)
{
    return lines[context][kind].tasks;
}

/* Returns the waiters of a queue or a line that holds the scope up, or null if it is done. */
static inline struct heap_node **find_obstacle(struct scope scope)
{
    struct line *own = lines[scope.context];
    if (scope.queue && holds_up(scope.queue->first, scope.ticket))
        return &scope.queue->waiters;
    if (scope.kind != QUEUE_INDEPENDENT && holds_up(own[QUEUE_LEGACY].tasks, scope.ticket))
        return &own[QUEUE_LEGACY].waiters;
    if (scope.kind == QUEUE_LEGACY && holds_up(own[QUEUE_BLOCKING].tasks, scope.ticket))
        return &own[QUEUE_BLOCKING].waiters;
    if (!scope.queue && holds_up(own[QUEUE_INDEPENDENT].tasks, scope.ticket))
        return &own[QUEUE_INDEPENDENT].waiters;
    return NULL;
}

bool order_await(struct waiter *waiter, struct scope scope)
{
    struct heap_node **waiters = find_obstacle(scope);
    if (waiters)
        heap_add(waiters, &waiter->node, scope.ticket);
    return waiters;
}

bool order_await_turn(struct waiter *waiter, const struct task *task)
{
    struct scope before = scope_through(task);
    before.ticket--;
    return order_await(waiter, before) || (task->after.ticket && order_await(waiter, task->after));
}

void order_wake(void)
{
    while (released) {
        struct waiter *waiter = (struct waiter *)released;
        released = released->next;
        waiter->wake(waiter);
    }
}

struct scope scope_ahead(const struct cpu_queue *queue)
{
    return queue ? (struct scope){(struct cpu_queue *)queue, queue->kind, queue->context, last_ticket}
                 : (struct scope){NULL, QUEUE_LEGACY, context_current(), last_ticket};
}

struct scope scope_submitted(const struct cpu_queue *queue)
{
    if (!queue || queue->kind == QUEUE_LEGACY)
        return scope_ahead(queue);
    return queue->length ? scope_through(queue->last) : (struct scope){0};
}

struct scope scope_through(const struct task *task)
{
    return (struct scope){task->queue, task->queue->kind, task->queue->context, task->ticket};
}

bool scope_covers(struct scope scope, const struct task *task)
{
    enum queue_kind kind = task->queue->kind;
    bool ordered = !scope.queue || scope.queue == task->queue ||
                   (scope.kind == QUEUE_LEGACY && kind == QUEUE_BLOCKING) ||
                   (scope.kind == QUEUE_BLOCKING && kind == QUEUE_LEGACY);
    return ordered && task->queue->context == scope.context && task->ticket <= scope.ticket;
}

bool scope_is_done(struct scope scope)
{
    return !find_obstacle(scope);
}
