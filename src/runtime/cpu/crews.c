/* Blocks start in rising order, as on a GPU. A crew runs one at a time, and admits another when all that it
 * has are waiting: at once up to its share of what the card would hold, and slowly beyond that, for programs
 * that were written for a larger card.
 *
 * To a kernel, the grid's barrier is two calls that one thread of each block makes between barriers of its
 * block, so either executor can run it. The second call leaves the block's fiber until the round has ended.
 * Blocks count their arrivals within the crew, and only a crew's last touches what the crews share. */
#include "runtime/cpu/crews.h"

#include "runtime/clock.h"
#include "runtime/cpu/context.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <sched.h>

enum {
    SPIN_NANOSECONDS = 2000,
    YIELD_NANOSECONDS = 200000,
    NAP_NANOSECONDS = 10000000,
    ADMISSION_NANOSECONDS = 500000,
    MAX_EXTRA_BLOCKS = 1024, /* in all the crews of a launch */
};

#define RETURNED UINT64_MAX

/* It lies at the top of its own stack. */
struct resident {
    struct resident *prev, *next;
    struct runner *memory;
    struct context *context;
    uint64_t block, arrivals;
    uint64_t awaited; /* it can go on once so many rounds have ended */
};

struct crew {
    const struct crew_work *work;
    struct context *home;
    struct resident *residents, *vacant, *running;
    unsigned size;             /* of `residents` */
    unsigned members, arrived; /* in a cooperative launch */
    bool has_worked;           /* in this pass over the residents */
    uint64_t stuck_since;      /* or 0, if a block has just come or gone */
};

_Thread_local struct crew *running_crew;

void muster_open(struct muster *muster, uint64_t blocks, unsigned crews, bool is_cooperative)
{
    *muster = (struct muster){.blocks = blocks,
                              .crews = crews,
                              .is_cooperative = is_cooperative,
                              .last_round = UINT64_MAX,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .moved = PTHREAD_COND_INITIALIZER};
}

/* What is printed before the grid's barrier comes out before what is printed after it. */
static void commit_output(const struct crew *crew)
{
    const struct crew_work *work = crew->work;
    const struct muster *muster = work->muster;
    USE_LIBRARY;
    if (work->ticket)
        output_commit(work->ticket, muster->is_cooperative ? muster->rounds * muster->crews + work->number
                                                           : crew->running->block);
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
    uint64_t due = clock_nanoseconds() + NAP_NANOSECONDS;
    struct timespec end = {(time_t)(due / SECOND), (long)(due % SECOND)};
    muster->sleepers++;
    if (muster->rounds == rounds)
        pthread_cond_clockwait(&muster->moved, &muster->lock, CLOCK_MONOTONIC, &end);
    muster->sleepers--;
}

static void await_other_crews(struct muster *muster, uint64_t rounds)
{
    for (uint64_t start = clock_nanoseconds(); muster->rounds == rounds;) {
        if (muster->last_round <= rounds) {
            output_add(CHANNEL_ERROR, "heddle: deadlock: a block has returned, and others wait for it at the "
                                      "grid's barrier\n");
            runner_abandon(STATUS_LaunchFailure);
        }
        uint64_t waited = clock_nanoseconds() - start;
        if (waited > YIELD_NANOSECONDS) {
            nap(muster, rounds);
            stalls_count_wait();
        } else if (waited > SPIN_NANOSECONDS) {
            sched_yield();
        }
    }
}

static void give_way(uint64_t awaited)
{
    struct crew *crew = running_crew;
    if (!crew->work->muster->is_cooperative)
        commit_output(crew);
    struct fibers *threads = fibers_suspend();
    crew->running->awaited = awaited;
    crew->home = jump_fcontext(crew->home, NULL).from;
    fibers_resume(threads);
}

static bool has_blocks_left(const struct muster *muster)
{
    return !muster->is_cooperative && muster->next_block < muster->blocks;
}

static bool take_block(struct muster *muster, uint64_t *block)
{
    USE_LIBRARY;
    scheduler_check_on_host();
    return has_blocks_left(muster) && (*block = muster->next_block++) < muster->blocks;
}

static void finish_block(struct crew *crew, const struct resident *self)
{
    struct muster *muster = crew->work->muster;
    for (uint64_t last = muster->last_round; muster->is_cooperative && self->arrivals < last;)
        atomic_compare_exchange_weak(&muster->last_round, &last, self->arrivals);
    if (!muster->is_cooperative)
        commit_output(crew);
    crew->stuck_since = 0;
}

/* While no block waits, one resident runs them all. */
static void run_resident(struct arrival arrival)
{
    struct crew *crew = running_crew;
    struct resident *self = crew->running;
    crew->home = arrival.from;
    for (;;) {
        crew->work->run_block(self->memory, self->block, crew->work->data);
        finish_block(crew, self);
        if (crew->size > 1 || !take_block(crew->work->muster, &self->block))
            give_way(RETURNED);
    }
}

static struct resident *create_resident(const struct crew *crew)
{
    USE_LIBRARY;
    struct runner *memory = runner_borrow(crew->work->stack_bytes);
    if (!memory || crew->work->equip(memory, crew->work->data) != STATUS_OK)
        runner_abandon(STATUS_LaunchOutOfResources);
    /* The tops of the stacks are staggered, or they would all share a few sets of the cache. */
    char *top = memory->stack.start + memory->stack.bytes - (1 + crew->size % 16) * 256;
    struct resident *resident = (struct resident *)top;
    *resident = (struct resident){.memory = memory,
                                  .context = make_fcontext(top, top - memory->stack.start, run_resident)};
    return resident;
}

static void admit(struct crew *crew, uint64_t block)
{
    struct resident *resident = crew->vacant ? crew->vacant : create_resident(crew);
    crew->vacant = resident->next;
    resident->block = block;
    resident->awaited = 0;
    DL_APPEND(crew->residents, resident);
    crew->size++;
    crew->stuck_since = 0;
}

/* Blocks that keep working may be waiting too, so in time those get company as well. */
static bool wants_more(struct crew *crew)
{
    const struct muster *muster = crew->work->muster;
    uint64_t held = (uint64_t)MAX_RESIDENT_BLOCKS * device_hardware()->processors;
    if (!has_blocks_left(muster))
        return false;
    if (crew->size == 0 ||
        (!crew->has_worked && crew->size < howmany(MIN(muster->blocks, held), muster->crews)))
        return true;
    uint64_t now = clock_nanoseconds();
    crew->stuck_since = crew->stuck_since ? crew->stuck_since : now;
    return now - crew->stuck_since > ADMISSION_NANOSECONDS &&
           crew->size < howmany(held + (crew->has_worked ? 0 : MAX_EXTRA_BLOCKS), muster->crews);
}

static void give_each_a_turn(struct crew *crew)
{
    struct muster *muster = crew->work->muster;
    uint64_t rounds = muster->rounds;
    crew->running = NULL;
    crew->has_worked = false;
    struct resident *resident, *next;
    DL_FOREACH_SAFE (crew->residents, resident, next) {
        if (resident->awaited > rounds)
            continue;
        crew->running = resident;
        resident->context = jump_fcontext(resident->context, NULL).from;
        if (resident->awaited == RETURNED) {
            DL_DELETE(crew->residents, resident);
            LL_PREPEND(crew->vacant, resident);
            crew->size--;
        }
    }
    if (!crew->running)
        await_other_crews(muster, rounds);
}

void crew_run(void *work)
{
    struct crew crew = {.work = work};
    struct muster *muster = crew.work->muster;
    if (muster->is_cooperative) {
        uint64_t first = muster->blocks * crew.work->number / muster->crews;
        crew.members = muster->blocks * (crew.work->number + 1) / muster->crews - first;
        while (crew.size < crew.members)
            admit(&crew, first + crew.size);
    }
    running_crew = &crew;
    for (uint64_t block = 0;; give_each_a_turn(&crew)) {
        if (wants_more(&crew) && take_block(muster, &block))
            admit(&crew, block);
        if (crew.size == 0)
            break;
    }
    if (muster->is_cooperative)
        commit_output(&crew);
    running_crew = NULL;
}

int crew_is_cooperative(void)
{
    return running_crew && running_crew->work->muster->is_cooperative;
}

uint32_t crew_arrive(void)
{
    struct crew *crew = running_crew;
    if (!crew_is_cooperative()) {
        output_add(CHANNEL_ERROR,
                   "heddle: a kernel synchronises its grid, so it needs a cooperative launch: use "
                   "cudaLaunchCooperativeKernel or musaLaunchCooperativeKernel\n");
        runner_abandon(STATUS_LaunchFailure);
    }
    struct muster *muster = crew->work->muster;
    crew->running->arrivals++;
    stalls_note_progress();
    if (++crew->arrived == crew->members) {
        crew->arrived = 0;
        commit_output(crew);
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

void crew_pause(bool has_worked)
{
    if (!running_crew)
        return;
    running_crew->has_worked |= has_worked;
    give_way(0);
}
