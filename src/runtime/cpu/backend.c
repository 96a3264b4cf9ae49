/* The CPU as a device, or as several that share its cores and its memory. */
#include "common/log.h"
#include "runtime/cpu/allocator.h"
#include "runtime/cpu/cache.h"
#include "runtime/cpu/copy.h"
#include "runtime/cpu/grid.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/host_pointers.h"
#include "runtime/cpu/mappings.h"
#include "runtime/cpu/marker.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/program.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/recording.h"
#include "runtime/cpu/routine.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/cpu/services.h"
#include "runtime/cpu/words.h"
#include "runtime/support.h"

#include <limits.h>
#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_THREADS = 1024 };

struct host_call {
    struct task task;
    void (*function)(void *data, enum status fault);
    void *data;
};

/* Returns 0 if the user's choice makes no sense. */
static unsigned choose(const char *variable, unsigned usual, int most)
{
    const char *choice = getenv(variable);
    if (!choice || !*choice)
        return usual;
    char *end = NULL;
    long number = strtol(choice, &end, 10);
    if (*end == '\0' && number >= 1 && number <= most)
        return number;
    log_always("%s is '%s'; choose a number from 1 to %d, or leave it unset", variable, choice, most);
    return 0;
}

enum status cpu_describe(struct hardware *about)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, host_survey);
    unsigned threads = choose("HEDDLE_THREADS", host.cores, MAX_THREADS);
    unsigned devices = choose("HEDDLE_CPU_DEVICES", 1, MAX_DEVICES);
    REQUIRE(threads > 0 && devices > 0, InitializationError);
    const char *pageable = getenv("HEDDLE_PAGEABLE");
    *about = (struct hardware){
        .memory_bytes = host.memory_bytes,
        .processors = threads,
        .clock_khz = host.clock_khz,
        /* Nominal, as Linux does not tell: two channels of DDR4-3200. */
        .memory_clock_khz = 1600000,
        .memory_bus_bits = 128,
        .cache_bytes = MIN(host.cache_bytes, INT_MAX),
        .shares_host_memory = pageable && strcmp(pageable, "1") == 0,
        .shares_pools = true,
    };
    snprintf(about->name, sizeof about->name, "Heddle CPU: %s, %u core%s", host.model, threads,
             threads == 1 ? "" : "s");
    for (unsigned i = 0; i < devices; i++) {
        about[i] = *about;
        XXH128_hash_t uuid = XXH3_128bits_withSeed(about->name, strlen(about->name), i);
        memcpy(about[i].uuid, &uuid, sizeof uuid);
    }
    return STATUS_OK;
}

static enum status open_cpu(struct hardware *about)
{
    TRY(cpu_describe(about));
    REQUIRE(protection_open(), InitializationError);
    TRY(cache_open());
    scheduler_open(about->processors);
    return STATUS_OK;
}

/* Every device can reach every other, with atomics and all, and no pair is closer than another. */
static enum status link_attribute(int *value, int number, int device, int peer)
{
    enum { PERFORMANCE_RANK = 1, LAST_ATTRIBUTE = 4 };
    (void)device, (void)peer;
    REQUIRE(number >= PERFORMANCE_RANK && number <= LAST_ATTRIBUTE, InvalidValue);
    *value = number != PERFORMANCE_RANK;
    return STATUS_OK;
}

static struct queue *create_queue(enum queue_kind kind)
{
    HOLD(&scheduler_lock);
    return (struct queue *)order_create_queue(kind);
}

static void destroy_queue(struct queue *queue)
{
    HOLD(&scheduler_lock);
    order_destroy_queue(cpu_queue_of(queue));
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
        {.run = run_call, .subtasks = 1, .flags = TASK_HOST_CODE | TASK_MAY_WAIT | TASK_LARGE},
        function,
        data};
    HOLD(&scheduler_lock);
    scheduler_submit(cpu_queue_of(queue), &call->task);
    return STATUS_OK;
}

static enum status reach(struct queue *queue, const struct marker *marker, enum wait_mode mode)
{
    REQUIRE(mode == POLL || !scheduler_is_caller(), NotPermitted);
    HOLD(&scheduler_lock);
    struct scope scope = marker ? marker_scope(marker) : scope_submitted(cpu_queue_of(queue));
    if (mode == POLL)
        REQUIRE(scope_is_done(scope), NotReady);
    scheduler_wait(scope);
    return STATUS_OK;
}

static enum status return_to_host(void)
{
    output_flush();
    protection_restore();
    return runner_fault();
}

static enum status wait_for_queue(struct queue *queue, enum wait_mode mode)
{
    TRY(reach(queue, NULL, mode));
    return return_to_host();
}

static enum status wait_for_marker(struct marker *marker, enum wait_mode mode)
{
    TRY(reach(NULL, marker, mode));
    return return_to_host();
}

static uint64_t submitted(void)
{
    HOLD(&scheduler_lock);
    return scope_submitted(NULL).ticket;
}

static bool has_done(uint64_t ticket)
{
    HOLD(&scheduler_lock);
    struct scope scope = scope_submitted(NULL);
    scope.ticket = ticket;
    return scope_is_done(scope);
}

const struct backend cpu_backend = {
    .open = open_cpu,
    .end_context = services_reset,
    .reset = runner_clear_fault,
    .allocate = allocator_take,
    .release = allocator_give,
    .available = allocator_available,
    .sharing = &cpu_sharing,
    .purge = allocator_purge,
    .charge = allocator_charge,
    .load = program_load,
    .unload = program_unload,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .launch = grid_launch,
    .transfer = copy_submit,
    .call = call,
    .use_word = words_submit,
    .run = routine_submit,
    .run_here = routine_run_here,
    .reach = host_pointers_reach,
    .wait = wait_for_queue,
    .create_marker = marker_create,
    .destroy_marker = marker_destroy,
    .place_marker = marker_place,
    .follow_marker = marker_follow,
    .wait_for_marker = wait_for_marker,
    .seconds_between = marker_seconds_between,

    .link_attribute = link_attribute,
    .is_calling = scheduler_is_caller,
    .submitted = submitted,
    .has_done = has_done,
    .begin_recording = recording_begin,
    .end_recording = recording_end,
    .replay = recording_replay,
    .discard = recording_discard,
    .record_conditional = recording_add_conditional,
};
