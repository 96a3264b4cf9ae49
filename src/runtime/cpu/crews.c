/* To a kernel, the grid's barrier is two calls that one thread of each block makes between barriers of its
 * block, so either executor can run it. The second call leaves the block's fiber until the round has ended.
 * Blocks count their arrivals within the crew, and only a crew's last touches what the crews share. */
#include "runtime/cpu/crews.h"

#include "runtime/cpu/context.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/output.h"
#include "runtime/support.h"

#include <sched.h>

enum { SPIN_NANOSECONDS = 2000, YIELD_NANOSECONDS = 200000, NAP_NANOSECONDS = 10000000 };

#define RETURNED UINT64_MAX

struct resident {
    struct runner *memory;
    struct context *context;
    uint64_t block, arrivals;
    uint64_t awaited; /* it can go on once so many rounds have ended */
};

struct crew {
    const struct crew_work *work;
    struct context *home;
    struct resident *running;
    unsigned size, arrived, returned;
};

_Thread_local struct crew *running_crew;

void muster_open(struct muster *muster, unsigned blocks, unsigned crews)
{
    *muster = (struct muster){.blocks = blocks,
                              .crews = crews,
                              .last_round = UINT64_MAX,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .moved = PTHREAD_COND_INITIALIZER};
}

/* What is printed before the barrier comes out before what is printed after it. */
static void commit_output(const struct crew_work *work)
{
    USE_LIBRARY;
    output_commit(work->ticket, work->muster->rounds * work->muster->crews + work->number);
}

static void end_round(struct muster *muster)
{
    muster->crews_arrived = 0;
    muster->rounds++;
    if (muster->sleepers == 0)
        return;
    USE_LIBRARY;
    HOLD(&muster->lock);
    pthread_cond_broadcast(&muster->moved);
}

/* It is short, so that a fault elsewhere is noticed. */
static void nap(struct muster *muster, uint64_t rounds)
{
    enum { SECOND = 1000000000 };
    USE_LIBRARY;
    HOLD(&muster->lock);
    uint64_t due = host_nanoseconds() + NAP_NANOSECONDS;
    struct timespec end = {(time_t)(due / SECOND), (long)(due % SECOND)};
    muster->sleepers++;
    if (muster->rounds == rounds)
        pthread_cond_clockwait(&muster->moved, &muster->lock, CLOCK_MONOTONIC, &end);
    muster->sleepers--;
}

static void await_other_crews(struct muster *muster, uint64_t rounds)
{
    for (uint64_t start = host_nanoseconds(); muster->rounds == rounds;) {
        if (muster->last_round <= rounds) {
            output_add(CHANNEL_ERROR, "heddle: deadlock: a block has returned, and others wait for it at the "
                                      "grid's barrier\n");
            runner_abandon(STATUS_LaunchFailure);
        }
        uint64_t waited = host_nanoseconds() - start;
        if (waited > YIELD_NANOSECONDS)
            nap(muster, rounds);
        else if (waited > SPIN_NANOSECONDS)
            sched_yield();
    }
}

static void give_way(uint64_t awaited)
{
    struct crew *crew = running_crew;
    struct fibers *threads = fibers_suspend();
    crew->running->awaited = awaited;
    crew->home = jump_fcontext(crew->home, NULL).from;
    fibers_resume(threads);
}

static void start_block(struct arrival arrival)
{
    struct crew *crew = running_crew;
    const struct resident *self = crew->running;
    struct muster *muster = crew->work->muster;
    crew->home = arrival.from;
    crew->work->run_block(self->memory, self->block, crew->work->data);
    for (uint64_t last = muster->last_round; self->arrivals < last;)
        atomic_compare_exchange_weak(&muster->last_round, &last, self->arrivals);
    crew->returned++;
    give_way(RETURNED);
}

static struct resident admit(const struct crew_work *work, uint64_t block)
{
    USE_LIBRARY;
    struct runner *memory = runner_borrow(work->stack_bytes);
    if (!memory || work->equip(memory, work->data) != STATUS_OK)
        runner_abandon(STATUS_LaunchOutOfResources);
    /* The tops of the stacks are staggered, or they would all share a few sets of the cache. */
    char *top = memory->stack.start + memory->stack.bytes - block % 16 * 256;
    return (struct resident){memory, make_fcontext(top, top - memory->stack.start, start_block), block, 0, 0};
}

void crew_run(void *work)
{
    struct crew crew = {.work = work};
    struct muster *muster = crew.work->muster;
    unsigned first = (uint64_t)muster->blocks * crew.work->number / muster->crews;
    crew.size = (uint64_t)muster->blocks * (crew.work->number + 1) / muster->crews - first;
    struct resident residents[crew.size]; /* no more than a multiprocessor holds */
    for (unsigned i = 0; i < crew.size; i++)
        residents[i] = admit(work, first + i);
    running_crew = &crew;
    while (crew.returned < crew.size) {
        uint64_t rounds = muster->rounds;
        crew.running = NULL;
        for (struct resident *next = residents; next < residents + crew.size; next++)
            if (next->awaited <= rounds) {
                crew.running = next;
                next->context = jump_fcontext(next->context, NULL).from;
            }
        if (!crew.running)
            await_other_crews(muster, rounds);
    }
    commit_output(work);
}

int crew_is_cooperative(void)
{
    return running_crew != NULL;
}

uint32_t crew_arrive(void)
{
    struct crew *crew = running_crew;
    if (!crew) {
        output_add(CHANNEL_ERROR,
                   "heddle: a kernel synchronises its grid, so it needs a cooperative launch: use "
                   "cudaLaunchCooperativeKernel or musaLaunchCooperativeKernel\n");
        runner_abandon(STATUS_LaunchFailure);
    }
    struct muster *muster = crew->work->muster;
    crew->running->arrivals++;
    if (++crew->arrived == crew->size) {
        crew->arrived = 0;
        commit_output(crew->work);
        if (++muster->crews_arrived == muster->crews)
            end_round(muster);
    }
    return 0;
}

/* It gives way even if the round has ended, so that the blocks keep their order. */
void crew_wait(uint32_t token)
{
    (void)token;
    if (running_crew)
        give_way(running_crew->running->arrivals);
}

/* Blocks may also wait for each other by means of their own. */
void crew_pause(void)
{
    if (running_crew)
        give_way(0);
}
