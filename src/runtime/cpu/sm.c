/* Blocks start in rising order, as on a GPU. An SM runs one at a time, and admits another when all that it
 * has are waiting: at once up to its share of what the card would hold, and slowly beyond that, for programs
 * that were written for a larger card.
 *
 * To a kernel, the grid's barrier is two calls that one thread of each block makes between barriers of its
 * block, so either executor can run it. The second call leaves the block's fiber until the round has ended.
 * Blocks count their arrivals within the SM, and only an SM's last touches what the SMs share. */
#include "runtime/cpu/sm.h"

#include "runtime/clock.h"
#include "runtime/cpu/fcontext.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <assert.h>
#include <sched.h>

enum {
    SPIN_NANOSECONDS = 2000,
    YIELD_NANOSECONDS = 200000,
    NAP_NANOSECONDS = 10000000,
    ADMISSION_NANOSECONDS = 500000,
    MAX_EXTRA_BLOCKS = 1024, /* in all the SMs of a launch */
};

#define RETURNED UINT64_MAX

/* It lies at the top of its own stack. */
struct resident {
    struct resident *prev, *next;
    struct runner *memory;
    struct fcontext *context;
    uint64_t block, arrivals;
    uint64_t awaited; /* it can go on once so many rounds have ended */
};

struct sm {
    const struct sm_work *work;
    struct fcontext *home;
    struct resident *residents, *vacant, *running;
    unsigned size;             /* of `residents` */
    unsigned members, arrived; /* in a cooperative launch */
    bool has_worked;           /* in this pass over the residents */
    uint64_t stuck_since;      /* or 0, if a block has just come or gone */
};

_Thread_local struct sm *running_sm;

void sm_group_open(struct sm_group *group, uint64_t blocks, unsigned count, bool is_cooperative)
{
    assert(count > 0 && count <= blocks); /* an SM with no block would never arrive at a barrier */
    *group = (struct sm_group){.blocks = blocks,
                               .count = count,
                               .is_cooperative = is_cooperative,
                               .last_round = UINT64_MAX,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .moved = PTHREAD_COND_INITIALIZER};
}

/* What is printed before the grid's barrier comes out before what is printed after it. */
static void commit_output(const struct sm *sm)
{
    const struct sm_work *work = sm->work;
    const struct sm_group *group = work->group;
    USE_LIBRARY;
    if (work->ticket)
        output_commit(work->ticket, group->is_cooperative ? group->rounds * group->count + work->number
                                                          : sm->running->block);
}

static void end_round(struct sm_group *group)
{
    group->arrived = 0;
    group->rounds++;
    if (group->sleepers == 0)
        return;
    USE_LIBRARY;
    HOLD(&group->lock);
    pthread_cond_broadcast(&group->moved);
}

/* It is short, so that a fault elsewhere is noticed. */
static void nap(struct sm_group *group, uint64_t rounds)
{
    enum { SECOND = 1000000000 };
    USE_LIBRARY;
    HOLD(&group->lock);
    uint64_t due = clock_nanoseconds() + NAP_NANOSECONDS;
    struct timespec end = {(time_t)(due / SECOND), (long)(due % SECOND)};
    group->sleepers++;
    if (group->rounds == rounds)
        pthread_cond_clockwait(&group->moved, &group->lock, CLOCK_MONOTONIC, &end);
    group->sleepers--;
}

static void await_other_sms(struct sm_group *group, uint64_t rounds)
{
    for (uint64_t start = clock_nanoseconds(); group->rounds == rounds;) {
        if (group->last_round <= rounds) {
            output_add(CHANNEL_ERROR, "heddle: deadlock: a block has returned, and others wait for it at the "
                                      "grid's barrier\n");
            runner_abandon(STATUS_LaunchFailure);
        }
        uint64_t waited = clock_nanoseconds() - start;
        if (waited > YIELD_NANOSECONDS) {
            nap(group, rounds);
            stalls_count_wait();
        } else if (waited > SPIN_NANOSECONDS) {
            sched_yield();
        }
    }
}

static void give_way(uint64_t awaited)
{
    struct sm *sm = running_sm;
    if (!sm->work->group->is_cooperative)
        commit_output(sm);
    struct fibers *threads = fibers_suspend();
    sm->running->awaited = awaited;
    sm->home = jump_fcontext(sm->home, NULL).from;
    fibers_resume(threads);
}

static bool has_blocks_left(const struct sm_group *group)
{
    return !group->is_cooperative && group->next_block < group->blocks;
}

static bool take_block(struct sm_group *group, uint64_t *block)
{
    USE_LIBRARY;
    scheduler_check_on_host();
    return has_blocks_left(group) && (*block = group->next_block++) < group->blocks;
}

static void finish_block(struct sm *sm, const struct resident *self)
{
    struct sm_group *group = sm->work->group;
    for (uint64_t last = group->last_round; group->is_cooperative && self->arrivals < last;)
        atomic_compare_exchange_weak(&group->last_round, &last, self->arrivals);
    if (!group->is_cooperative)
        commit_output(sm);
    sm->stuck_since = 0;
}

/* While no block waits, one resident runs them all. */
static void run_resident(struct fcontext_transfer transfer)
{
    struct sm *sm = running_sm;
    struct resident *self = sm->running;
    sm->home = transfer.from;
    for (;;) {
        sm->work->run_block(self->memory, self->block, sm->work->data);
        finish_block(sm, self);
        if (sm->size > 1 || !take_block(sm->work->group, &self->block))
            give_way(RETURNED);
    }
}

static struct resident *create_resident(const struct sm *sm)
{
    USE_LIBRARY;
    struct runner *memory = runner_borrow(sm->work->stack_bytes);
    if (!memory || sm->work->equip(memory, sm->work->data) != STATUS_OK)
        runner_abandon(STATUS_LaunchOutOfResources);
    /* The tops of the stacks are staggered, or they would all share a few sets of the cache. */
    char *top = memory->stack.start + memory->stack.bytes - (1 + sm->size % 16) * 256;
    struct resident *resident = (struct resident *)top;
    *resident = (struct resident){.memory = memory,
                                  .context = make_fcontext(top, top - memory->stack.start, run_resident)};
    return resident;
}

static void admit(struct sm *sm, uint64_t block)
{
    struct resident *resident = sm->vacant ? sm->vacant : create_resident(sm);
    sm->vacant = resident->next;
    resident->block = block;
    resident->awaited = 0;
    DL_APPEND(sm->residents, resident);
    sm->size++;
    sm->stuck_since = 0;
}

/* Blocks that keep working may be waiting too, so in time those get company as well. */
static bool wants_more(struct sm *sm)
{
    const struct sm_group *group = sm->work->group;
    uint64_t held = (uint64_t)MAX_RESIDENT_BLOCKS * device_hardware()->processors;
    if (!has_blocks_left(group))
        return false;
    if (sm->size == 0 || (!sm->has_worked && sm->size < howmany(MIN(group->blocks, held), group->count)))
        return true;
    uint64_t now = clock_nanoseconds();
    sm->stuck_since = sm->stuck_since ? sm->stuck_since : now;
    return now - sm->stuck_since > ADMISSION_NANOSECONDS &&
           sm->size < howmany(held + (sm->has_worked ? 0 : MAX_EXTRA_BLOCKS), group->count);
}

static void give_each_a_turn(struct sm *sm)
{
    struct sm_group *group = sm->work->group;
    uint64_t rounds = group->rounds;
    sm->running = NULL;
    sm->has_worked = false;
    struct resident *resident, *next;
    DL_FOREACH_SAFE (sm->residents, resident, next) {
        if (resident->awaited > rounds)
            continue;
        sm->running = resident;
        resident->context = jump_fcontext(resident->context, NULL).from;
        if (resident->awaited == RETURNED) {
            DL_DELETE(sm->residents, resident);
            LL_PREPEND(sm->vacant, resident);
            sm->size--;
        }
    }
    if (!sm->running)
        await_other_sms(group, rounds);
}

void sm_run(void *work)
{
    struct sm sm = {.work = work};
    struct sm_group *group = sm.work->group;
    assert(sm.work->number < group->count);
    if (group->is_cooperative) {
        uint64_t first = group->blocks * sm.work->number / group->count;
        sm.members = group->blocks * (sm.work->number + 1) / group->count - first;
        while (sm.size < sm.members)
            admit(&sm, first + sm.size);
    }
    running_sm = &sm;
    for (uint64_t block = 0;; give_each_a_turn(&sm)) {
        if (wants_more(&sm) && take_block(group, &block))
            admit(&sm, block);
        if (sm.size == 0)
            break;
    }
    if (group->is_cooperative)
        commit_output(&sm);
    running_sm = NULL;
}

int sm_is_cooperative(void)
{
    return running_sm && running_sm->work->group->is_cooperative;
}

void *sm_workspace(void)
{
    return sm_is_cooperative() ? running_sm->work->group->workspace : NULL;
}

uint32_t sm_arrive(void)
{
    struct sm *sm = running_sm;
    if (!sm_is_cooperative()) {
        output_add(CHANNEL_ERROR,
                   "heddle: a kernel synchronises its grid, so it needs a cooperative launch: use "
                   "cudaLaunchCooperativeKernel or musaLaunchCooperativeKernel\n");
        runner_abandon(STATUS_LaunchFailure);
    }
    struct sm_group *group = sm->work->group;
    sm->running->arrivals++;
    stalls_note_progress();
    if (++sm->arrived == sm->members) {
        sm->arrived = 0;
        commit_output(sm);
        if (++group->arrived == group->count)
            end_round(group);
    }
    return 0;
}

/* It gives way even if the round has ended, so that the blocks keep their order. */
void sm_wait(uint32_t token)
{
    (void)token;
    if (running_sm)
        give_way(running_sm->running->arrivals);
}

void sm_pause(bool has_worked)
{
    if (!running_sm)
        return;
    running_sm->has_worked |= has_worked;
    give_way(0);
}
