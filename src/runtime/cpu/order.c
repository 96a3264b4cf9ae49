#include "runtime/cpu/order.h"

#include "runtime/support.h"

struct queue *busy_queues;
static uint64_t last_ticket;

void order_append(struct queue *queue, struct task *task)
{
    task->queue = queue;
    task->ticket = ++last_ticket;
    if (queue->length++ == 0) {
        queue->first = task;
        DL_APPEND(busy_queues, queue);
    } else {
        queue->last->next = task;
    }
    queue->last = task;
}

void order_remove_first(struct queue *queue)
{
    struct task *task = queue->first;
    queue->first = task->next;
    free(task->shares);
    free(task);
    if (--queue->length > 0)
        return;
    DL_DELETE(busy_queues, queue);
    if (queue->destroyed)
        free(queue);
}

bool order_allows(const struct task *task)
{
    struct scope before = scope_through(task);
    before.ticket--;
    return (before.kind == QUEUE_INDEPENDENT || scope_is_done(before)) && scope_is_done(task->after);
}

struct scope scope_ahead(const struct queue *queue)
{
    return (struct scope){queue, queue ? queue->kind : QUEUE_LEGACY, last_ticket};
}

struct scope scope_submitted(const struct queue *queue)
{
    if (!queue || queue->kind == QUEUE_LEGACY)
        return scope_ahead(queue);
    return queue->length ? scope_through(queue->last) : (struct scope){0};
}

struct scope scope_through(const struct task *task)
{
    return (struct scope){task->queue, task->queue->kind, task->ticket};
}

bool scope_covers(struct scope scope, const struct task *task)
{
    enum queue_kind kind = task->queue->kind;
    bool ordered = !scope.queue || scope.queue == task->queue ||
                   (scope.kind == QUEUE_LEGACY && kind == QUEUE_BLOCKING) ||
                   (scope.kind == QUEUE_BLOCKING && kind == QUEUE_LEGACY);
    return ordered && task->ticket <= scope.ticket;
}

bool scope_is_done(struct scope scope)
{
    for (const struct queue *queue = busy_queues; queue && scope.ticket; queue = queue->next)
        if (scope_covers(scope, queue->first))
            return false;
    return true;
}
