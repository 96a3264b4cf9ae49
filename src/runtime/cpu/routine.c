#include "runtime/cpu/routine.h"

#include "runtime/cpu/output.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/support.h"

#include <stdalign.h>

#define STACK_BYTES (7 * MIB)

struct job {
    struct task task;
    bool (*run)(const void *arguments, uint64_t subtask);
    alignas(max_align_t) char arguments[];
};

struct run {
    const struct job *job;
    uint64_t first, count;
};

static bool run_subtask(const struct job *job, uint64_t subtask)
{
    USE_LIBRARY;
    return job->run(job->arguments, subtask);
}

static void run_each(void *data)
{
    const struct run *run = data;
    for (uint64_t i = 0; i < run->count; i++)
        if (!run_subtask(run->job, run->first + i))
            runner_abandon(STATUS_LaunchOutOfResources);
}

static void run_subtasks(struct task *task, uint64_t first, uint64_t count)
{
    struct runner *runner = runner_get();
    struct run run = {(struct job *)task, first, count};
    enum status outcome =
        runner ? runner_call(runner, STACK_BYTES, false, run_each, &run) : STATUS_LaunchOutOfResources;
    if (outcome)
        runner_set_fault(outcome);
}

enum status routine_submit(struct queue *queue, const struct heddle_routine *routine)
{
    struct job *job = malloc(sizeof *job + routine->argument_bytes);
    REQUIRE(job, MemoryAllocation);
    job->task = (struct task){
        .run = run_subtasks, .subtasks = routine->units, .flags = routine->units > 1 ? TASK_LARGE : 0};
    job->run = routine->run;
    memcpy(job->arguments, routine->arguments, routine->argument_bytes);
    HOLD(&scheduler_lock);
    scheduler_submit(cpu_queue_of(queue), &job->task);
    return STATUS_OK;
}

static void await_turn(const struct cpu_queue *queue)
{
    HOLD(&scheduler_lock);
    scheduler_wait(scope_ahead(queue));
}

enum status routine_run_here(struct queue *queue, const char *name, void (*run)(void *data), void *data)
{
    (void)name;
    REQUIRE(!scheduler_is_caller(), NotPermitted);
    struct runner *runner = runner_get();
    REQUIRE(runner, MemoryAllocation);
    await_turn(cpu_queue_of(queue));
    output_flush();
    TRY(runner_fault());
    runner_watch_signals(runner); /* for the threads that help it: see protection.c */
    ACT_AS_DEVICE;
    run(data);
    return STATUS_OK;
}
