#include "runtime/cpu/marker.h"

#include "runtime/clock.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/support.h"

struct marker {
    struct scope scope; /* up to its latest place */
    uint64_t time;
    unsigned references; /* the owner's, and one for each place not yet passed */
};

static unsigned compilations;
static uint64_t skipped;       /* nanoseconds that the clock has left out */
static uint64_t counted_up_to; /* no time before this can be left out any more */

static void drop(struct marker *marker)
{
    if (--marker->references == 0)
        free(marker);
}

struct marker *marker_create(void)
{
    struct marker *marker = malloc(sizeof *marker);
    if (marker)
        *marker = (struct marker){.references = 1};
    return marker;
}

void marker_destroy(struct marker *marker)
{
    HOLD(&scheduler_lock);
    drop(marker);
}

enum status marker_place(struct queue *queue, struct marker *marker)
{
    struct task *task = malloc(sizeof *task);
    REQUIRE(task, MemoryAllocation);
    *task = (struct task){.marker = marker};
    HOLD(&scheduler_lock);
    marker->references++;
    marker->scope = scope_ahead(cpu_queue_of(queue));
    marker->scope.ticket++;
    scheduler_submit(cpu_queue_of(queue), task);
    return STATUS_OK;
}

enum status marker_follow(struct queue *queue, struct marker *marker)
{
    struct task *task = malloc(sizeof *task);
    REQUIRE(task, MemoryAllocation);
    HOLD(&scheduler_lock);
    *task = (struct task){.after = marker->scope};
    scheduler_submit(cpu_queue_of(queue), task);
    return STATUS_OK;
}

double marker_seconds_between(struct marker *start, struct marker *end)
{
    HOLD(&scheduler_lock);
    return (double)(int64_t)(end->time - start->time) * 1e-9;
}

uint64_t marker_stop_clock(void)
{
    HOLD(&scheduler_lock);
    compilations++;
    return clock_nanoseconds();
}

void marker_restart_clock(uint64_t stopped)
{
    HOLD(&scheduler_lock);
    compilations--;
    uint64_t now = clock_nanoseconds();
    if (!busy_queues)
        skipped += now - MAX(stopped, counted_up_to);
    counted_up_to = now;
}

struct scope marker_scope(const struct marker *marker)
{
    return marker->scope;
}

void marker_pass(struct marker *marker, uint64_t ticket)
{
    if (marker->scope.ticket == ticket)
        marker->time = clock_nanoseconds() - skipped;
    drop(marker);
}

void marker_note_idle(void)
{
    if (compilations > 0)
        counted_up_to = clock_nanoseconds();
}
