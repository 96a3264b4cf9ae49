#include "runtime/cpu/words.h"

#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/support.h"

#include <unistd.h>

enum { LONGEST_NAP_MICROSECONDS = 500 };

struct word_task {
    struct task task;
    struct word_operation operation;
};

static bool is_satisfied(const struct word_operation *operation)
{
    bool is_wide = operation->bytes == sizeof(uint64_t);
    uint64_t word = is_wide ? *(_Atomic uint64_t *)operation->word : *(_Atomic uint32_t *)operation->word;
    uint64_t value = operation->value, all = is_wide ? UINT64_MAX : UINT32_MAX;
    switch (operation->action) {
    case WORD_AWAIT_REACHED: return ((word - value) & all) <= all / 2;
    case WORD_AWAIT_EQUAL: return word == value;
    case WORD_AWAIT_SET: return (word & value) != 0;
    default: return (word | value) != all;
    }
}

/* Returns whether it is done. */
static bool attempt(const struct word_operation *operation)
{
    ACT_AS_DEVICE;
    if (operation->action != WORD_WRITE)
        return is_satisfied(operation);
    if (operation->bytes == sizeof(uint64_t))
        *(_Atomic uint64_t *)operation->word = operation->value;
    else
        *(_Atomic uint32_t *)operation->word = operation->value;
    return true;
}

/* Whoever writes the word tells nobody, so it is polled. */
static void run(struct task *task, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    for (unsigned nap = 1; !runner_fault() && !attempt(&((struct word_task *)task)->operation);
         nap = MIN(2 * nap, LONGEST_NAP_MICROSECONDS)) {
        usleep(nap);
        scheduler_check_on_host();
    }
}

enum status words_submit(struct queue *queue, const struct word_operation *operation)
{
    struct word_task *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct word_task){
        {.run = run, .subtasks = 1, .flags = operation->action == WORD_WRITE ? 0 : TASK_MAY_WAIT},
        *operation};
    HOLD(&scheduler_lock);
    scheduler_submit(cpu_queue_of(queue), &made->task);
    return STATUS_OK;
}
