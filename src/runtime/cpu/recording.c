/* A recording keeps the tasks that its queue was given, with their code chosen and their arguments packed. A
 * replay submits a copy of each. Neighbours that one thread would run anyway go as a single task, and so
 * never reach the scheduler.
 *
 * A conditional is a task that puts a copy of the chosen body right behind itself, so whatever waits for it
 * waits for that too. The body of a loop ends with the conditional again. */
#include "runtime/cpu/recording.h"

#include "runtime/cpu/copy.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/support.h"

#include <malloc.h>

struct recording {
    struct task disposal; /* frees the rest, once the last replay is done */
    struct task *tasks;
    struct cpu_queue *queue; /* for the disposal, which must not fail */
};

struct series {
    struct task task;
    struct task *first, *end;
};

struct bodies {
    enum conditional_kind kind;
    uint32_t word; /* fetched by the task before the conditional */
    unsigned count;
    struct task *tasks[];
};

struct branch {
    struct task task;
    struct bodies *bodies;
    bool owns_bodies;
};

static void run_branch(struct task *task, uint64_t first, uint64_t count);

enum status recording_begin(struct queue **queue)
{
    struct cpu_queue *made = calloc(1, sizeof *made);
    REQUIRE(made, MemoryAllocation);
    made->is_recording = true;
    *queue = (struct queue *)made;
    return STATUS_OK;
}

static void free_tasks(struct task *tasks);

static void free_bodies(struct bodies *bodies)
{
    for (unsigned i = 0; i < bodies->count; i++)
        free_tasks(bodies->tasks[i]);
    free(bodies);
}

static void free_tasks(struct task *tasks)
{
    struct task *task, *next;
    LL_FOREACH_SAFE (tasks, task, next) {
        if (task->run == run_branch && ((struct branch *)task)->owns_bodies)
            free_bodies(((struct branch *)task)->bodies);
        free(task);
    }
}

static void dispose(struct task *task, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    free_tasks(((struct recording *)task)->tasks);
}

static struct cpu_queue *create_queue(void)
{
    HOLD(&scheduler_lock);
    return order_create_queue(QUEUE_INDEPENDENT);
}

enum status recording_end(struct queue *queue, struct recording **recording)
{
    struct task *tasks = cpu_queue_of(queue)->first;
    free(queue);
    struct recording *made = malloc(sizeof *made);
    struct cpu_queue *own = made ? create_queue() : NULL;
    if (!own) {
        free(made);
        free_tasks(tasks);
        return STATUS_MemoryAllocation;
    }
    *made = (struct recording){{.run = dispose, .subtasks = 1}, tasks, own};
    if (*recording)
        recording_discard(*recording);
    *recording = made;
    return STATUS_OK;
}

static bool is_single(const struct task *task)
{
    return task && task->subtasks == 1 && !(task->flags & ~TASK_LARGE);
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
        *series = (struct series){{.run = run_series, .subtasks = 1}, first, *next};
    return (struct task *)series;
}

/* All of them, or none. */
static enum status copy_tasks(struct task **copies, struct task *next)
{
    *copies = NULL;
    for (struct task **end = copies; next; end = &(*end)->next) {
        *end = take(&next);
        if (!*end) {
            struct task *copy, *later;
            LL_FOREACH_SAFE (*copies, copy, later)
                free(copy);
            *copies = NULL;
            return STATUS_MemoryAllocation;
        }
    }
    return STATUS_OK;
}

enum status recording_replay(struct queue *queue, struct recording *recording)
{
    struct task *tasks, *task, *later;
    TRY(copy_tasks(&tasks, recording->tasks));
    HOLD(&scheduler_lock);
    LL_FOREACH_SAFE (tasks, task, later) {
        task->next = NULL;
        scheduler_submit(cpu_queue_of(queue), task);
        recording->disposal.after = scope_submitted(cpu_queue_of(queue));
    }
    return STATUS_OK;
}

void recording_discard(struct recording *recording)
{
    HOLD(&scheduler_lock);
    struct cpu_queue *queue = recording->queue;
    if (scope_is_done(recording->disposal.after)) {
        free_tasks(recording->tasks);
        free(recording);
    } else {
        scheduler_submit(queue, &recording->disposal);
    }
    order_destroy_queue(queue);
}

/* A fault ends every loop. */
static void run_branch(struct task *task, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    const struct bodies *bodies = ((struct branch *)task)->bodies;
    uint32_t body = bodies->kind == CONDITIONAL_SWITCH ? bodies->word : !bodies->word;
    if (body >= bodies->count || runner_fault())
        return;
    struct task *copies, *copy, *later;
    if (copy_tasks(&copies, bodies->tasks[body]))
        runner_set_fault(STATUS_MemoryAllocation);
    HOLD(&scheduler_lock);
    struct task *earlier = task;
    LL_FOREACH_SAFE (copies, copy, later) {
        scheduler_insert(earlier, copy);
        earlier = copy;
    }
}

static void run_flush(struct task *task, uint64_t first, uint64_t count)
{
    (void)task, (void)first, (void)count;
    output_flush();
}

/* Output is sorted by ticket and block, and a body's tasks all get one ticket. So what several blocks have
 * printed must appear before the next kernel starts. */
static enum status keep_output_in_order(struct task *tasks)
{
    for (struct task *task = tasks; task; task = task->next)
        if (task->subtasks > 1 || (task->flags & TASK_ONCE && task->run != run_branch)) {
            struct task *flush = malloc(sizeof *flush);
            REQUIRE(flush, MemoryAllocation);
            *flush = (struct task){.run = run_flush, .subtasks = 1, .next = task->next};
            task->next = flush;
        }
    return STATUS_OK;
}

static enum status add_branch(struct queue *queue, const struct conditional *conditional,
                              struct bodies *bodies, bool owns_bodies)
{
    struct transfer fetch = {.to.start = (char *)&bodies->word,
                             .from.start = (char *)conditional->word,
                             .width = sizeof bodies->word,
                             .height = 1,
                             .depth = 1};
    TRY(copy_submit(queue, &fetch));
    struct branch *branch = malloc(sizeof *branch);
    REQUIRE(branch, MemoryAllocation);
    *branch =
        (struct branch){{.run = run_branch, .subtasks = 1, .flags = owns_bodies ? TASK_ONCE : TASK_LOOPS},
                        bodies,
                        owns_bodies};
    HOLD(&scheduler_lock);
    scheduler_submit(cpu_queue_of(queue), &branch->task);
    return STATUS_OK;
}

static enum status record_body(struct bodies *bodies, const struct conditional *conditional, unsigned body)
{
    struct cpu_queue queue = {.is_recording = true};
    struct queue *handle = (struct queue *)&queue;
    enum status status = conditional->record_body(conditional, body, handle);
    if (!status && conditional->kind == CONDITIONAL_WHILE)
        status = add_branch(handle, conditional, bodies, false);
    bodies->tasks[body] = queue.first;
    return status ? status : keep_output_in_order(queue.first);
}

enum status recording_add_conditional(struct queue *queue, const struct conditional *conditional)
{
    struct bodies *bodies = calloc(1, sizeof *bodies + conditional->body_count * sizeof *bodies->tasks);
    REQUIRE(bodies, MemoryAllocation);
    bodies->kind = conditional->kind;
    bodies->count = conditional->body_count;
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < bodies->count; i++)
        status = record_body(bodies, conditional, i);
    status = status ? status : add_branch(queue, conditional, bodies, true);
    if (status)
        free_bodies(bodies);
    return status;
}
