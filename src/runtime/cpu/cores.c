/* The cores of a job take turns on one worker, in rounds. In a round each core runs until it waits or ends,
 * memory cores ahead of their compute cores; between rounds, the barriers that are complete open. A round
 * after which none does is a deadlock, and is reported as one. */
#include "runtime/cpu/cores.h"

#include "common/log.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <neuware/bang/cores.h>

enum { MAX_CORES = __BANG_CLUSTERS * __BANG_CLUSTER_CORES, MAX_COPIES = 256 };

enum state { RUNNING, WAITING, ENDED, ABSENT /* a memory core that the kernel has no use for */ };

struct core {
    enum state state;
    uint32_t whom; /* it waits for */
    uint32_t next_copy;
};

/* The copies between GDRAM and SRAM that a memory core has made since its last barrier with compute cores. */
struct copies {
    uint32_t count;
    uint64_t keys[MAX_COPIES];
};

struct job {
    const struct abi_kernel *code;
    const struct abi_thread *running;
    unsigned core_count;
    uint64_t round;
    struct core cores[MAX_CORES];
    struct copies copies[__BANG_CLUSTERS];
};

static _Thread_local struct job *job;

static bool is_union(const struct abi_launch *launch)
{
    return launch->block[0] > 1;
}

static bool is_memory_core(unsigned core)
{
    return job->core_count > 1 && core % __BANG_CLUSTER_CORES == 0;
}

static unsigned core_of(const struct abi_thread *thread)
{
    return thread->thread[1] * __BANG_CLUSTER_CORES + thread->thread[0];
}

static bool takes_part(unsigned core, uint32_t whom, unsigned with)
{
    bool is_near = whom & __BANG_SYNC_WHOLE_JOB || core / __BANG_CLUSTER_CORES == with / __BANG_CLUSTER_CORES;
    return is_near && job->cores[core].state != ABSENT &&
           whom & (is_memory_core(core) ? __BANG_SYNC_MEMORY_CORES : __BANG_SYNC_COMPUTE_CORES);
}

/* A core that the barrier of `waiter` still lacks, or core_count. */
static unsigned find_missing(unsigned waiter)
{
    uint32_t whom = job->cores[waiter].whom;
    unsigned core = 0;
    while (core < job->core_count && (!takes_part(core, whom, waiter) ||
                                      (job->cores[core].state == WAITING && job->cores[core].whom == whom)))
        core++;
    return core;
}

static const char *barrier_name(uint32_t whom)
{
    switch (whom) {
    case __BANG_SYNC_COMPUTE_CORES: return "__sync_all_ipu_within_cluster()";
    case __BANG_SYNC_COMPUTE_CORES | __BANG_SYNC_MEMORY_CORES: return "__sync_cluster()";
    case __BANG_SYNC_WHOLE_JOB | __BANG_SYNC_COMPUTE_CORES: return "__sync_all_ipu()";
    case __BANG_SYNC_WHOLE_JOB | __BANG_SYNC_MEMORY_CORES: return "__sync_all_mpu()";
    default: return "__sync_all()";
    }
}

static const char *core_name(unsigned core)
{
    static const char *const names[] = {"the memory core", "core 0", "core 1", "core 2", "core 3"};
    return names[is_memory_core(core) ? 0 : MAX(1, core % __BANG_CLUSTER_CORES)];
}

static _Noreturn void report_deadlock(unsigned waiter)
{
    unsigned missing = find_missing(waiter);
    const struct core *other = &job->cores[missing];
    const uint32_t *index = job->running->block;
    output_add(CHANNEL_ERROR,
               "heddle: deadlock in job (%u, %u, %u): %s of cluster %u waits at %s for %s of cluster %u, "
               "which %s%s\n",
               index[0], index[1], index[2], core_name(waiter), waiter / __BANG_CLUSTER_CORES,
               barrier_name(job->cores[waiter].whom), core_name(missing), missing / __BANG_CLUSTER_CORES,
               other->state == ENDED ? "has left the kernel" : "waits at ",
               other->state == ENDED ? "" : barrier_name(other->whom));
    runner_abandon(STATUS_LaunchFailure);
}

static void release(unsigned waiter)
{
    uint32_t whom = job->cores[waiter].whom;
    bool has_both_kinds = whom & __BANG_SYNC_COMPUTE_CORES && whom & __BANG_SYNC_MEMORY_CORES;
    for (unsigned core = 0; core < job->core_count; core++) {
        if (core != waiter && !takes_part(core, whom, waiter))
            continue;
        job->cores[core].state = RUNNING;
        if (has_both_kinds)
            job->cores[core].next_copy = job->copies[core / __BANG_CLUSTER_CORES].count = 0;
    }
}

static void open_barriers(unsigned waiter)
{
    bool opened = false;
    for (unsigned core = 0; core < job->core_count; core++)
        if (job->cores[core].state == WAITING && find_missing(core) == job->core_count) {
            release(core);
            opened = true;
        }
    if (!opened)
        report_deadlock(waiter);
}

void cores_sync(uint32_t whom)
{
    const struct abi_thread *self = job->running;
    struct core *core = &job->cores[core_of(self)];
    if (!whom) { /* it may be waiting for another job */
        struct job *own = job;
        stalls_yield(self->progress);
        job = own;
    }
    core->state = WAITING;
    core->whom = whom;
    while (core->state == WAITING) {
        uint64_t round = job->round;
        fiber_barrier();
        job->running = self;
        if (job->round == round) { /* this core is the first of the new round */
            job->round++;
            open_barriers(core_of(self));
        }
    }
}

/* Kernels leave copies between GDRAM and SRAM unguarded, and mean the memory core to make them once. A
 * compute core therefore skips those that its memory core has made, and makes any other. */
int cores_claim_copy(void *to, const void *from, uint64_t bytes)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t key = ((((uintptr_t)to * odd) + (uintptr_t)from) * odd) + bytes;
    unsigned core = core_of(job->running);
    struct copies *made = &job->copies[core / __BANG_CLUSTER_CORES];
    if (is_memory_core(core)) {
        if (made->count < MAX_COPIES)
            made->keys[made->count] = key;
        made->count++;
        return true;
    }
    uint32_t *next = &job->cores[core].next_copy;
    for (uint32_t i = *next; i < MIN(made->count, MAX_COPIES); i++)
        if (made->keys[i] == key) {
            *next = i + 1;
            return false;
        }
    /* A core that has repeated all the copies on record is taken to repeat the rest too. */
    bool repeats = *next >= MAX_COPIES && *next < made->count;
    *next += repeats;
    return !repeats;
}

void cores_fail(const char *reason)
{
    const uint32_t *index = job->running->block;
    unsigned core = core_of(job->running);
    output_add(CHANNEL_ERROR, "heddle: in job (%u, %u, %u), on %s of cluster %u: %s\n", index[0], index[1],
               index[2], core_name(core), core / __BANG_CLUSTER_CORES, reason);
    runner_abandon(STATUS_LaunchFailure);
}

static void run_core(const struct abi_thread *thread)
{
    struct core *core = &job->cores[core_of(thread)];
    if (core->state == ABSENT)
        return;
    job->running = thread;
    job->code->run_thread(thread);
    core->state = ENDED;
}

bool cores_accept(const struct abi_launch *launch)
{
    const uint32_t *block = launch->block;
    if (block[2] == 1 &&
        (block[0] * block[1] == 1 || (block[0] == __BANG_CLUSTER_CORES && block[1] <= __BANG_CLUSTERS)))
        return true;
    log_always("a __mlu_global__ kernel must be launched as tasks: use <<<...>>> or cnrtInvokeKernel");
    return false;
}

unsigned cores_subtasks_per_job(const struct abi_kernel *code, const struct abi_launch *launch)
{
    if (!is_union(launch) || code->executor == ABI_FIBERS || code->flags & ABI_SHARES_SRAM)
        return 1;
    return launch->block[1] * __BANG_COMPUTE_CORES;
}

static void run_in_turn(struct abi_thread *thread, unsigned first, unsigned end)
{
    for (unsigned core = first; core < end; core++) {
        thread->thread[0] = core % __BANG_CLUSTER_CORES;
        thread->thread[1] = core / __BANG_CLUSTER_CORES;
        run_core(thread);
    }
}

void cores_run(const struct abi_kernel *code, const struct abi_launch *launch, void *scratch,
               struct fibers *fibers, uint64_t subtask)
{
    struct job state;
    job = &state;
    state.code = code;
    state.core_count = launch->block[0] * launch->block[1];
    state.round = 0;
    for (unsigned core = 0; core < state.core_count; core++) {
        bool is_absent = is_memory_core(core) && !(code->flags & ABI_MEMORY_CORE);
        state.cores[core] = (struct core){.state = is_absent ? ABSENT : RUNNING};
        state.copies[core / __BANG_CLUSTER_CORES].count = 0;
    }

    unsigned subtasks = cores_subtasks_per_job(code, launch), task = subtask % subtasks;
    uint64_t index = subtask / subtasks, row = index / launch->grid[0];
    struct abi_progress progress = {
        .block = {index % launch->grid[0], row % launch->grid[1], row / launch->grid[1]}};
    struct abi_thread thread = first_thread(launch, scratch, &progress);
    if (code->executor == ABI_FIBERS) {
        fibers_run_block(fibers, &(struct abi_kernel){.run_thread = run_core}, &thread, NULL);
    } else if (subtasks == 1) {
        run_in_turn(&thread, 0, state.core_count);
    } else { /* a memory core goes with the first task of its cluster */
        unsigned core = task + (task / __BANG_COMPUTE_CORES) + 1;
        run_in_turn(&thread, task % __BANG_COMPUTE_CORES ? core : core - 1, core + 1);
    }
    job = NULL;
}
