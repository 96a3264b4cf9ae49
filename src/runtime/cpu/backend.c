/* The CPU as a device. */
#include "common/log.h"
#include "runtime/cpu/allocator.h"
#include "runtime/cpu/cache.h"
#include "runtime/cpu/copy.h"
#include "runtime/cpu/grid.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/marker.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/program.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/cpu/services.h"
#include "runtime/support.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_THREADS = 1024 };

struct host_call {
    struct task task;
    void (*function)(void *data, enum status fault);
    void *data;
};

/* Returns 0 if the user's choice makes no sense. */
static unsigned choose_threads(void)
{
    const char *choice = getenv("HEDDLE_THREADS");
    if (!choice || !*choice)
        return host.cores;
    char *end = NULL;
    long threads = strtol(choice, &end, 10);
    if (*end == '\0' && threads >= 1 && threads <= MAX_THREADS)
        return threads;
    log_always("HEDDLE_THREADS is '%s'; choose a number from 1 to %d, or leave it unset", choice,
               MAX_THREADS);
    return 0;
}

static enum status open_cpu(struct hardware *about)
{
    host_survey();
    unsigned threads = choose_threads();
    REQUIRE(threads > 0, InitializationError);
    TRY(cache_open());
    scheduler_open(threads);
    *about = (struct hardware){
        .memory_bytes = host.memory_bytes,
        .processors = threads,
        .clock_khz = host.clock_khz,
        /* Nominal, as Linux does not tell: two channels of DDR4-3200. */
        .memory_clock_khz = 1600000,
        .memory_bus_bits = 128,
        .cache_bytes = MIN(host.cache_bytes, INT_MAX),
        .shares_host_memory = true,
    };
    snprintf(about->name, sizeof about->name, "Heddle CPU: %s, %u core%s", host.model, threads,
             threads == 1 ? "" : "s");
    return STATUS_OK;
}

static void reset(void)
{
    runner_clear_fault();
    services_reset();
}

static struct queue *create_queue(enum queue_kind kind)
{
    HOLD(&scheduler_lock);
    return order_create_queue(kind);
}

static void destroy_queue(struct queue *queue)
{
    HOLD(&scheduler_lock);
    order_destroy_queue(queue);
}

static void run_call(struct task *task, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    const struct host_call *call = (struct host_call *)task;
    output_flush();
    call->function(call->data, runner_fault());
}

static enum status call(struct queue *queue, void (*function)(void *data, enum status fault), void *data)
{
    struct host_call *call = malloc(sizeof *call);
    REQUIRE(call, MemoryAllocation);
    *call = (struct host_call){
        {.run = run_call, .units = 1, .flags = TASK_HOST_CODE | TASK_MAY_WAIT | TASK_LARGE}, function, data};
    HOLD(&scheduler_lock);
    scheduler_submit(queue, &call->task);
    return STATUS_OK;
}

static enum status reach(const struct queue *queue, const struct marker *marker, enum patience patience)
{
    REQUIRE(patience == POLL || !scheduler_is_caller(), NotPermitted);
    HOLD(&scheduler_lock);
    struct scope scope = marker ? marker_scope(marker) : scope_submitted(queue);
    if (patience == POLL)
        REQUIRE(scope_is_done(scope), NotReady);
    scheduler_wait(scope);
    return STATUS_OK;
}

static enum status wait_for_queue(struct queue *queue, enum patience patience)
{
    TRY(reach(queue, NULL, patience));
    output_flush();
    return runner_fault();
}

static enum status wait_for_marker(struct marker *marker, enum patience patience)
{
    TRY(reach(NULL, marker, patience));
    output_flush();
    return runner_fault();
}

const struct backend cpu_backend = {
    .open = open_cpu,
    .reset = reset,
    .allocate = allocator_take,
    .release = allocator_give,
    .available = allocator_available,
    .load = program_load,
    .unload = program_unload,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .launch = grid_launch,
    .transfer = copy_submit,
    .call = call,
    .wait = wait_for_queue,
    .create_marker = marker_create,
    .destroy_marker = marker_destroy,
    .place_marker = marker_place,
    .follow_marker = marker_follow,
    .wait_for_marker = wait_for_marker,
    .seconds_between = marker_seconds_between,
};
