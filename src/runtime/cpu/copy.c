#include "runtime/cpu/copy.h"

#include "runtime/cpu/output.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/support.h"

#define SUBTASK_BYTES (256 * KIB)
#define ALWAYS_STAGED_BYTES (64 * KIB)
#define MAX_STAGED_BYTES (4 * MIB) /* in all; with more the caller waits, as it does on a GPU */

struct copy {
    struct task task;
    struct transfer transfer;
    char staged[];
};

static atomic_size_t staged_bytes;

static size_t size_of(const struct transfer *transfer)
{
    return transfer->width * transfer->height * transfer->depth;
}

static char *address_in(const struct box *box, const struct transfer *transfer, size_t row, size_t column)
{
    return box->start + row / transfer->height * box->slice_pitch + row % transfer->height * box->row_pitch +
           column;
}

static void repeat(char *to, size_t bytes, const struct transfer *transfer)
{
    uint32_t word = transfer->pattern_bytes == 2 ? transfer->pattern * 0x10001 : transfer->pattern;
    for (size_t i = 0; i + sizeof word <= bytes; i += sizeof word)
        memcpy(to + i, &word, sizeof word);
    memcpy(to + bytes - bytes % sizeof word, &word, bytes % sizeof word);
}

/* Moves the bytes from `first` to `end`, counted as if the rows had no gaps. */
static void move(const struct transfer *transfer, size_t first, size_t end)
{
    for (size_t row = first / transfer->width, column = first % transfer->width; first < end;
         row++, column = 0) {
        size_t bytes = MIN(end - first, transfer->width - column);
        char *to = address_in(&transfer->to, transfer, row, column);
        if (transfer->from.start)
            memmove(to, address_in(&transfer->from, transfer, row, column), bytes);
        else if (transfer->pattern_bytes)
            repeat(to, bytes, transfer);
        else
            memset(to, transfer->value, bytes);
        first += bytes;
    }
}

static void perform(const struct transfer *transfer, size_t first, size_t end)
{
    ACT_AS_DEVICE;
    if (!runner_fault())
        move(transfer, first, end);
}

static void run_subtasks(struct task *task, uint64_t first, uint64_t count)
{
    const struct transfer *transfer = &((struct copy *)task)->transfer;
    size_t end = first + count == task->subtasks ? size_of(transfer) : (first + count) * SUBTASK_BYTES;
    perform(transfer, first * SUBTASK_BYTES, end);
    if (transfer->from.start == ((struct copy *)task)->staged)
        staged_bytes -= end - first * SUBTASK_BYTES;
}

/* Programs shift an array by copying it onto itself, which is undefined but works if one thread does it. */
static bool overlaps_itself(const struct transfer *transfer)
{
    return (size_t)labs((intptr_t)transfer->to.start - (intptr_t)transfer->from.start) < transfer->width;
}

static void stage(struct copy *copy)
{
    struct transfer *transfer = &copy->transfer, inward = *transfer;
    inward.to = (struct box){copy->staged, transfer->width, transfer->width * transfer->height};
    move(&inward, 0, size_of(transfer));
    transfer->from = inward.to;
    staged_bytes += size_of(transfer);
}

static bool is_clear(const struct cpu_queue *queue)
{
    HOLD(&scheduler_lock);
    return !queue->is_recording && scope_is_done(scope_ahead(queue));
}

static void wait_until_clear(const struct cpu_queue *queue)
{
    HOLD(&scheduler_lock);
    scheduler_wait(scope_ahead(queue));
}

static enum status submit(struct cpu_queue *queue, const struct transfer *transfer, bool stages, bool waits)
{
    size_t bytes = size_of(transfer);
    struct copy *copy = malloc(sizeof *copy + (stages ? bytes : 0));
    REQUIRE(copy, MemoryAllocation);
    uint64_t subtasks = overlaps_itself(transfer) ? 1 : howmany(bytes, SUBTASK_BYTES);
    copy->task =
        (struct task){.run = run_subtasks, .subtasks = subtasks, .flags = subtasks > 1 ? TASK_LARGE : 0};
    copy->transfer = *transfer;
    if (stages)
        stage(copy);
    HOLD(&scheduler_lock);
    scheduler_submit(queue, &copy->task);
    if (waits)
        scheduler_wait(scope_submitted(queue));
    return STATUS_OK;
}

enum status copy_submit(struct queue *handle, const struct transfer *transfer)
{
    struct cpu_queue *queue = cpu_queue_of(handle);
    size_t bytes = size_of(transfer);
    bool stages =
        transfer->returns == RETURN_WHEN_READ &&
        (bytes <= ALWAYS_STAGED_BYTES || (staged_bytes + bytes <= MAX_STAGED_BYTES && !is_clear(queue)));
    bool waits = transfer->returns != RETURN_AT_ONCE && !stages;
    REQUIRE(!waits || !scheduler_is_caller(), NotPermitted);
    if (waits && bytes <= SUBTASK_BYTES)
        wait_until_clear(queue);
    /* A small transfer is done sooner than it could be handed to anyone. */
    bool is_immediate = bytes <= SUBTASK_BYTES && (waits || is_clear(queue));
    if (is_immediate)
        perform(transfer, 0, bytes);
    else
        TRY(submit(queue, transfer, stages, waits));
    if (is_immediate || waits)
        protection_restore();
    if (!waits)
        return STATUS_OK;
    output_flush();
    return runner_fault();
}
