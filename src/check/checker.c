/* The checker as an observer of the runtime. It is at work only in a process that `heddle check` started. */
#include "check/calls.h"
#include "check/claims.h"
#include "check/guards.h"
#include "check/lock.h"
#include "check/run.h"

#include <unistd.h>

static pid_t checked_process;

/* A pool hands out the same block again, so a region may have several lives. */
static void track(const struct allocation *allocation)
{
    if (allocation->kind == MEMORY_VARIABLE || allocation->flags & ALLOCATION_MAPPED)
        return; /* the back end has added it, with its name or its neighbours */
    HOLD_CHECKER_LOCK;
    char *start = allocation->start;
    struct region *region = allocation->kind == MEMORY_REGISTERED
                                ? region_add(REGION_REGISTERED, start, allocation->bytes, start)
                                : region_find(start);
    region->is_freed = false;
    region->freed = NULL;
    region->pool = allocation->pool;
    region->allocated = origin_of_caller();
    region->is_guarded = allocation->kind != MEMORY_DEVICE;
    region_reset_cells(region, allocation->kind == MEMORY_REGISTERED || region->is_borrowed ||
                                   allocation->mipmap); /* surfaces are not probed */
    if (region->is_guarded)
        claims_watch(region);
    if (region->is_guarded && region->shift)
        guards_watch_first_touches(region);
}

static void untrack(const struct allocation *allocation)
{
    if (allocation->flags & ALLOCATION_MAPPED)
        return;
    HOLD_CHECKER_LOCK;
    struct region *region = region_find(allocation->start);
    if (allocation->kind >= MEMORY_REGISTERED)
        claims_forget(region);
    region->is_freed = true;
    region->freed = origin_of_caller();
    if (allocation->kind >= MEMORY_REGISTERED)
        region_remove(region);
}

static const void *resolve(const void *address)
{
    const struct region *region = region_find(address);
    return region && !region->is_freed ? (const char *)address + region->shift : address;
}

static const struct observer checker = {
    .instrumentation = "--probes",
    .wrap = checked_backend,
    .configure = calls_configure,
    .launch = calls_launch,
    .transfer = calls_transfer,
    .free = calls_free,
    .track = track,
    .untrack = untrack,
    .fail = calls_fail,
    .read_error = calls_read_error,
    .bind = run_bind,
    .bind_child = run_bind_child,
    .begin_run = run_begin,
    .end_run = run_end,
    .begin_block = run_begin_block,
    .resolve = resolve,
};

__attribute__((constructor)) static void start_checking(void)
{
    if (!getenv(JOURNAL_VARIABLE) || !journal_open(getenv(JOURNAL_VARIABLE)))
        return;
    observer = &checker;
    checked_process = getpid();
}

/* This runs after the program's own destructors. */
__attribute__((destructor)) static void finish_checking(void)
{
    if (observer == &checker && getpid() == checked_process && calls_are_in_step())
        calls_report_leaks();
}
