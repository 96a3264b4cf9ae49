#include "runtime/cpu/stalls.h"

#include "common/log.h"
#include "runtime/clock.h"
#include "runtime/cpu/requests.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/sm.h"
#include "runtime/support.h"

#include <sched.h>

#define SECOND UINT64_C(1000000000)

enum { REPORTED_SECONDS = 10, ROUNDS_PER_LOOK = 64 };

static struct idleness *own_idleness(void)
{
    return &runner_get()->idleness;
}

void stalls_begin_run(struct stalls *stalls)
{
    *own_idleness() = (struct idleness){.stalls = stalls};
    if (stalls)
        stalls->runs++;
}

void stalls_note_progress(void)
{
    struct idleness *idleness = own_idleness();
    if (idleness->is_stalled)
        idleness->stalls->stalled--;
    *idleness = (struct idleness){.stalls = idleness->stalls};
}

void stalls_end_run(void)
{
    stalls_note_progress();
    if (own_idleness()->stalls)
        own_idleness()->stalls->runs--;
}

/* A long gap between two looks was some thread's work, and counts for little. */
void stalls_count_wait(void)
{
    struct idleness *idleness = own_idleness();
    uint64_t now = clock_nanoseconds();
    idleness->nanoseconds += idleness->counted_until ? MIN(now - idleness->counted_until, SECOND) : 0;
    idleness->counted_until = now;
    if (idleness->stalls && !idleness->is_stalled && idleness->nanoseconds >= REPORTED_SECONDS * SECOND) {
        idleness->is_stalled = true;
        idleness->stalls->stalled++;
    }
}

/* It may be waiting for the host, and rightly, so it goes on. */
static void report_stall(struct stalls *stalls, const struct abi_progress *progress)
{
    if (stalls->stalled < stalls->runs || atomic_exchange(&stalls->is_reported, true))
        return;
    USE_LIBRARY;
    log_always("the threads of %s have only waited for %d seconds; block (%u, %u, %u) waits at %s",
               runner_get()->kernel, REPORTED_SECONDS, progress->block[0], progress->block[1],
               progress->block[2], progress->waiting_at);
}

static void note_idle_round(const struct abi_progress *progress)
{
    struct idleness *idleness = own_idleness();
    if (++idleness->rounds % ROUNDS_PER_LOOK != 0)
        return;
    sched_yield(); /* what it waits for may need this core */
    stalls_count_wait();
    if (idleness->is_stalled)
        report_stall(idleness->stalls, progress);
}

void stalls_yield(struct abi_progress *progress)
{
    if (!progress->waiting_at)
        return;
    bool has_worked = progress->has_worked;
    if (has_worked)
        stalls_note_progress();
    else
        note_idle_round(progress);
    progress->waiting_at = NULL;
    progress->has_worked = false;
    requests_hasten();
    sm_pause(has_worked);
}
