/* CUDA lets a child start as late as the end of its parent, so that is when children start here. They are
 * sorted into phases: the first launch of every stream, then the second, and so on, with events moving a
 * stream on to a later phase, and tail launches last. A phase is one task, whose subtasks are the blocks of
 * all its grids, so both one large child and many small ones keep every worker busy.
 *
 * A task's phases go right behind it in its queue, with its ticket. Whatever waits for the parent therefore
 * waits for all its descendants, and they all come before the parent's next phase. */
#include "runtime/cpu/children.h"

#include "runtime/cpu/output.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <assert.h>

#define FIRST_TAIL_LEVEL (UINT64_C(1) << 63)
#define FIRST_CHILD_POSITION (UINT64_C(1) << 62)

struct phase {
    struct task task;
    struct children children;
    size_t count;
    struct member {
        struct grid *grid;
        uint64_t end; /* of its subtasks */
        uint64_t depth;
    } members[];
};

/* The phase that a stream's next launch is in, or that an event has reached. */
struct level {
    UT_hash_handle hh;
    void *handle;
    uint64_t value;
};

struct levels {
    struct level *table, *unused;
};

static void run_phase(struct task *task, uint64_t first, uint64_t count);

static uint64_t *level_of(struct levels *levels, uintptr_t number)
{
    void *handle = (void *)number;
    struct level *level = NULL;
    HASH_FIND_PTR(levels->table, &handle, level);
    if (!level) {
        level = levels->unused++;
        level->handle = handle;
        HASH_ADD_PTR(levels->table, handle, level);
    }
    return &level->value;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_time(const struct request *a, const struct request *b)
{
    return compare(a->sequence, b->sequence);
}

static int by_level(const struct request *a, const struct request *b)
{
    return a->level != b->level ? compare(a->level, b->level) : compare(a->position, b->position);
}

static enum status sort_by_level(struct request **requests)
{
    struct request *request;
    size_t count;
    DL_COUNT(*requests, request, count);
    AUTO_FREE struct level *storage = calloc(2 * count + 1, sizeof *storage);
    REQUIRE(storage, MemoryAllocation);
    struct levels levels = {NULL, storage};
    DL_SORT(*requests, by_time);
    DL_FOREACH (*requests, request) {
        uint64_t *stream = level_of(&levels, request->stream);
        uint64_t *event = request->event ? level_of(&levels, request->event) : stream;
        if (request->kind == REQUEST_RECORD)
            *event = *stream;
        else if (request->kind == REQUEST_FOLLOW)
            *stream = MAX(*stream, *event);
        else
            request->level = (request->kind == REQUEST_TAIL_LAUNCH ? FIRST_TAIL_LEVEL : 0) + (*stream)++;
    }
    HASH_CLEAR(hh, levels.table);
    DL_SORT(*requests, by_level);
    return STATUS_OK;
}

static struct phase *create_phase(size_t capacity)
{
    struct phase *phase = malloc(sizeof *phase + capacity * sizeof *phase->members);
    if (phase)
        *phase = (struct phase){.task = {.run = run_phase}};
    return phase;
}

static void join(struct phase *phase, struct grid *grid, uint64_t depth)
{
    struct task *task = &phase->task;
    task->subtasks += grid->task.subtasks;
    task->grain = MAX(task->grain, grid->task.grain);
    task->flags |= grid->task.flags | (phase->count > 0 ? TASK_LARGE : 0);
    phase->members[phase->count++] = (struct member){grid, task->subtasks, depth};
}

/* Takes the first request off the list. Returns null if it is no launch, or if the device has a fault. */
static struct grid *take_grid(struct request **requests)
{
    struct request *request = *requests;
    struct grid *grid = NULL;
    DL_DELETE(*requests, request); // NOLINT(clang-analyzer-core.NullDereference): it is the list's head
    enum status status = request->kernel && !runner_fault()
                             ? grid_create_child(&grid, request->program, request->kernel, &request->config,
                                                 request->arguments, request->parent)
                             : STATUS_OK;
    if (status)
        runner_set_fault(status);
    request_free(request);
    return grid;
}

/* An observer sees one grid at a time, so that every run is alike. */
static struct phase *take_phase(struct request **requests)
{
    size_t count = 1;
    for (const struct request *next = (*requests)->next;
         !IS_OBSERVED(begin_block) && next && next->level == (*requests)->level; next = next->next)
        count++;
    struct phase *phase = create_phase(count);
    if (!phase)
        runner_set_fault(STATUS_MemoryAllocation);
    while (*requests && count-- > 0) {
        uint64_t depth = (*requests)->depth;
        struct grid *grid = take_grid(requests);
        if (grid && phase)
            join(phase, grid, depth);
    }
    if (phase && phase->count > 0)
        return phase;
    free(phase);
    return NULL;
}

/* The thread that ends a task's last subtask does this, before the task retires. */
static void release_children(struct task *task, struct children *children)
{
    enum status status = sort_by_level(&children->requests);
    if (status)
        runner_set_fault(status);
    for (struct task *last = task; children->requests;) {
        struct phase *next = take_phase(&children->requests);
        if (!next)
            continue;
        HOLD(&scheduler_lock);
        scheduler_insert(last, &next->task);
        last = &next->task;
    }
    HOLD(&scheduler_lock);
    if (task->next && task->next->ticket == task->ticket && task->next->run == run_phase)
        ((struct phase *)task->next)->children.position =
            MAX(FIRST_CHILD_POSITION, children->position + task->subtasks);
}

/* Runs subtasks of one of the task's grids. Returns whether the task is done. */
static bool run_member(struct task *task, struct children *children, const struct member *member,
                       uint64_t first, uint64_t count)
{
    struct requester requester = {.grid = member->grid, .position = first, .depth = member->depth};
    requester_open(&requester);
    uint64_t start = member->end - member->grid->task.subtasks;
    grid_run(member->grid, first - start, count, task->ticket, children->position + first);
    struct request *made = requester_close(&requester);
    if (made) {
        HOLD(&scheduler_lock);
        DL_CONCAT(children->requests, made);
    }
    if (atomic_fetch_add(&children->done, count) + count < task->subtasks)
        return false;
    release_children(task, children);
    return true;
}

static const struct member *member_with(const struct phase *phase, uint64_t subtask)
{
    assert(subtask < phase->task.subtasks);
    size_t first = 0;
    for (size_t last = phase->count - 1; first < last;) {
        size_t middle = first + (last - first) / 2;
        if (phase->members[middle].end <= subtask)
            first = middle + 1;
        else
            last = middle;
    }
    return &phase->members[first];
}

static void free_child(struct grid *grid)
{
    OBSERVE(unbind_child, grid->binding);
    free(grid);
}

static void run_phase(struct task *task, uint64_t first, uint64_t count)
{
    struct phase *phase = (struct phase *)task;
    uint64_t end = first + count;
    bool is_done = false;
    for (const struct member *member = member_with(phase, first); first < end; first = member++->end)
        is_done = run_member(task, &phase->children, member, first, MIN(end, member->end) - first);
    for (size_t i = 0; is_done && i < phase->count; i++)
        free_child(phase->members[i].grid);
}

static void run_root(struct task *task, uint64_t first, uint64_t count)
{
    struct grid *grid = (struct grid *)task;
    run_member(task, &grid->children, &(struct member){grid, task->subtasks, 0}, first, count);
}

void children_allow(struct grid *grid)
{
    grid->children = (struct children){0};
    grid->task.run = run_root;
    grid->task.flags |= TASK_ONCE;
}

/* Removes all but the tail launches from a list, and returns them. */
static struct request *take_all_but_tails(struct request **requests)
{
    struct request *taken = NULL, *request, *next;
    DL_FOREACH_SAFE (*requests, request, next)
        if (request->kind != REQUEST_TAIL_LAUNCH) {
            DL_DELETE(*requests, request);
            DL_APPEND(taken, request);
        }
    return taken;
}

static struct grid *take_grid_in_kernel(struct request **requests)
{
    USE_LIBRARY;
    return take_grid(requests);
}

/* In the order of their launches, each with all its descendants: that keeps the order of any streams. */
void children_run_at_once(struct requester *parent)
{
    for (struct request *left = take_all_but_tails(&parent->requests); left;) {
        uint64_t depth = left->depth;
        struct grid *grid = take_grid_in_kernel(&left);
        if (!grid)
            continue;
        struct requester child = {
            .outer = parent, .grid = grid, .position = parent->position, .depth = depth};
        requester_open(&child);
        grid_run_nested(grid);
        USE_LIBRARY;
        struct request *tails = requester_close(&child), *next = take_all_but_tails(&tails);
        DL_CONCAT(next, tails);
        DL_CONCAT(next, left);
        left = next;
        free_child(grid);
    }
}
