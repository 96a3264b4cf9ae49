/* A recording keeps the tasks that its queue was given, with their code chosen and their arguments packed. A
 * replay submits a copy of each. Neighbours that one thread would run anyway go as a single task, and so
 * never meet the scheduler. */
#include "runtime/cpu/recording.h"

#include "runtime/cpu/scheduler.h"
#include "runtime/support.h"

#include <malloc.h>

struct recording {
    struct task disposal; /* frees the rest, once the last replay is done */
    struct task *tasks;
    struct queue *queue; /* for the disposal, which must not fail */
};

struct series {
    struct task task;
    struct task *first, *end;
};

enum status recording_begin(struct queue **queue)
{
    *queue = calloc(1, sizeof **queue);
    REQUIRE(*queue, MemoryAllocation);
    (*queue)->is_recording = true;
    return STATUS_OK;
}

static void free_tasks(struct task *tasks)
{
    struct task *task, *next;
    LL_FOREACH_SAFE (tasks, task, next)
        free(task);
}

static void dispose(struct task *task, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    free_tasks(((struct recording *)task)->tasks);
}

static struct queue *create_queue(void)
{
    HOLD(&scheduler_lock);
    return order_create_queue(QUEUE_INDEPENDENT);
}

enum status recording_end(struct queue *queue, struct recording **recording)
{
    struct task *tasks = queue->first;
    free(queue);
    struct recording *made = malloc(sizeof *made);
    struct queue *own = made ? create_queue() : NULL;
    if (!own) {
        free(made);
        free_tasks(tasks);
        return STATUS_MemoryAllocation;
    }
    *made = (struct recording){{.run = dispose, .units = 1}, tasks, own};
    if (*recording)
        recording_discard(*recording);
    *recording = made;
    return STATUS_OK;
}

static bool is_single(const struct task *task)
{
    return task && task->units == 1 && !(task->flags & ~TASK_LARGE);
}

static void run_series(struct task *task, uint64_t first, uint64_t count)
{
    const struct series *series = (struct series *)task;
    for (struct task *member = series->first; member != series->end; member = member->next) {
        member->ticket = task->ticket; /* it orders what kernels print */
        member->run(member, first, count);
    }
}

/* Makes a task of the next one or several, and moves past them. A copy may point into its original. */
static struct task *take(struct task **next)
{
    struct task *first = *next;
    *next = first->next;
    if (!is_single(first) || !is_single(*next)) {
        size_t bytes = malloc_usable_size(first);
        struct task *copy = malloc(bytes);
        if (copy)
            ((struct task *)memcpy(copy, first, bytes))->next = NULL;
        return copy;
    }
    while (is_single(*next))
        *next = (*next)->next;
    struct series *series = malloc(sizeof *series);
    if (series)
        *series = (struct series){{.run = run_series, .units = 1}, first, *next};
    return (struct task *)series;
}

/* All of it runs, or none. */
enum status recording_replay(struct queue *queue, struct recording *recording)
{
    struct task *tasks = NULL, **end = &tasks, *task, *later;
    for (struct task *next = recording->tasks; next; end = &(*end)->next) {
        *end = take(&next);
        if (!*end) {
            free_tasks(tasks);
            return STATUS_MemoryAllocation;
        }
    }
    HOLD(&scheduler_lock);
    LL_FOREACH_SAFE (tasks, task, later) {
        task->next = NULL;
        scheduler_submit(queue, task);
        recording->disposal.after = scope_submitted(queue);
    }
    return STATUS_OK;
}

void recording_discard(struct recording *recording)
{
    HOLD(&scheduler_lock);
    struct queue *queue = recording->queue;
    if (scope_is_done(recording->disposal.after)) {
        free_tasks(recording->tasks);
        free(recording);
    } else {
        scheduler_submit(queue, &recording->disposal);
    }
    order_destroy_queue(queue);
}
