#include "runtime/cpu/order.h"

#include "runtime/device.h"
#include "runtime/observer.h"
#include "runtime/support.h"

struct queue *busy_queues;
static struct queue *unused_queues;
static const struct queue *legacy[MAX_DEVICES];
static uint64_t last_ticket;

struct queue *order_create_queue(enum queue_kind kind)
{
    struct queue *queue = unused_queues ? unused_queues : malloc(sizeof *queue);
    if (!queue)
        return NULL;
    if (unused_queues)
        unused_queues = queue->next;
    *queue = (struct queue){.kind = kind, .device = device_current()};
    if (kind == QUEUE_LEGACY)
        legacy[queue->device] = queue;
    return queue;
}

void order_destroy_queue(struct queue *queue)
{
    queue->destroyed = true;
    if (queue->length == 0)
        LL_PREPEND(unused_queues, queue);
}

void order_append(struct queue *queue, struct task *task)
{
    task->queue = queue;
    task->ticket = ++last_ticket;
    if (queue->length++ == 0) {
        queue->first = task;
        if (!queue->is_recording)
            DL_APPEND(busy_queues, queue);
    } else {
        queue->last->next = task;
    }
    queue->last = task;
}

void order_insert(struct task *earlier, struct task *task)
{
    struct queue *queue = task->queue = earlier->queue;
    task->ticket = earlier->ticket;
    task->next = earlier->next;
    earlier->next = task;
    queue->length++;
    if (queue->last == earlier)
        queue->last = task;
}

void order_remove_first(struct queue *queue)
{
    struct task *task = queue->first;
    queue->first = task->next;
    OBSERVE(end_task, task->note);
    free(task->shares);
    free(task);
    if (--queue->length > 0)
        return;
    DL_DELETE(busy_queues, queue);
    if (queue->destroyed)
        LL_PREPEND(unused_queues, queue);
}

bool order_allows(const struct task *task)
{
    struct scope before = scope_through(task);
    before.ticket--;
    return scope_is_done(before) && scope_is_done(task->after);
}

struct scope scope_ahead(const struct queue *queue)
{
    return queue ? (struct scope){queue, queue->kind, queue->device, last_ticket}
                 : (struct scope){NULL, QUEUE_LEGACY, device_current(), last_ticket};
}

struct scope scope_submitted(const struct queue *queue)
{
    if (!queue || queue->kind == QUEUE_LEGACY)
        return scope_ahead(queue);
    return queue->length ? scope_through(queue->last) : (struct scope){0};
}

struct scope scope_through(const struct task *task)
{
    return (struct scope){task->queue, task->queue->kind, task->queue->device, task->ticket};
}

bool scope_covers(struct scope scope, const struct task *task)
{
    enum queue_kind kind = task->queue->kind;
    bool ordered = !scope.queue || scope.queue == task->queue ||
                   (scope.kind == QUEUE_LEGACY && kind == QUEUE_BLOCKING) ||
                   (scope.kind == QUEUE_BLOCKING && kind == QUEUE_LEGACY);
    return ordered && task->queue->device == scope.device && task->ticket <= scope.ticket;
}

static bool holds_up(const struct queue *queue, struct scope scope)
{
    return queue && queue->first && scope_covers(scope, queue->first);
}

bool scope_is_done(struct scope scope)
{
    if (scope.ticket == 0)
        return true;
    if (holds_up(scope.queue, scope))
        return false;
    if (scope.kind != QUEUE_LEGACY)
        return !holds_up(legacy[scope.device], scope);
    for (const struct queue *queue = busy_queues; queue; queue = queue->next)
        if (holds_up(queue, scope))
            return false;
    return true;
}
