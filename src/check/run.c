#include "check/run.h"

#include "check/calls.h"
#include "check/cores.h"
#include "check/guards.h"
#include "check/loaded.h"
#include "check/lock.h"
#include "runtime/support.h"

#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Thread_local struct run *run;
const struct abi_services *cpu_services;
static _Thread_local struct operation *submitting;

void run_set_submitting(struct operation *operation)
{
    submitting = operation;
}

void run_close_windows(void)
{
    for (uint32_t site = 0; site < run->table->site_count; site++)
        run->memos[site].window.bytes = 0;
}

static void resume(void)
{
    run->order->resumed = history_begin_span(run->order->operation, run->order->block);
    run_close_windows();
}

static void let_others_run(void)
{
    controls->enter_library();
    if (checker_lock_yield())
        resume();
    controls->leave_library();
}

static void drop_lock(void)
{
    controls->enter_library();
    checker_lock_release(&(bool){true});
    controls->leave_library();
}

/* The first block to leave the grid's barrier does the bookkeeping for all. */
static void grid_wait(uint32_t token)
{
    drop_lock();
    cpu_services->grid_wait(token);
    controls->enter_library();
    checker_lock_take();
    struct operation *operation = run->order->operation;
    if (++run->rounds > operation->rounds) {
        operation->rounds = run->rounds;
        operation->synced = history_tick();
        if (operation->settled >= operation->submitted) /* no other stream is at work */
            operation->settled = operation->synced;
    }
    resume();
    controls->leave_library();
}

/* The kernel's own accesses reach it, so it must be memory that the checker knows. */
static void *grid_workspace(void)
{
    enum { BYTES = 8 };
    struct operation *operation = run->order->operation;
    if (operation->workspace || !cpu_services->grid_workspace())
        return operation->workspace;
    controls->enter_library();
    struct region *region =
        region_add(REGION_VARIABLE, arena_reserve(BYTES), BYTES, cpu_services->grid_workspace());
    region->name = "the grid's barrier";
    region_reset_cells(region, true);
    controls->leave_library();
    return operation->workspace = region->start;
}

static void pause_thread(void)
{
    cpu_services->pause();
    let_others_run();
}

static void sync_cores(uint32_t whom)
{
    cpu_services->sync_cores(whom);
    if (!whom)
        let_others_run();
}

/* Strings and constant tables are in the kernel's own file. */
static void admit_constants(const struct abi_kernel *code)
{
    struct loaded_file file;
    if (!region_find(code) && loaded_file_find(&file, code))
        region_add(REGION_PRIVATE, (char *)file.start, file.end - file.start, (char *)file.start);
}

void *run_bind(struct abi_launch *launch, const struct abi_kernel *code)
{
    static struct abi_services probed;
    HOLD_CHECKER_LOCK;
    if (!cpu_services) {
        cpu_services = launch->services;
        probed = *cpu_services;
        probed.pause = pause_thread;
        probed.grid_wait = grid_wait;
        probed.grid_workspace = grid_workspace;
        probed.sync_cores = sync_cores;
        add_memory_probes(&probed.probes);
        add_core_probes(&probed.probes);
        add_barrier_probes(&probed.probes);
    }
    launch->services = &probed;
    if (code->flags & ABI_WAITS)
        guards_note_first_touches(true);
    admit_constants(code);
    submitting->code = code;
    memcpy(submitting->grid, launch->grid, sizeof launch->grid);
    memcpy(submitting->block, launch->block, sizeof launch->block);
    submitting->dynamic_shared_bytes = launch->dynamic_shared_bytes;
    journal->launches++;
    return submitting;
}

void *run_bind_child(void *parent, const char *name, struct abi_launch *launch, const struct abi_kernel *code)
{
    HOLD_CHECKER_LOCK;
    submitting = history_add_child(parent);
    submitting->name = name;
    return run_bind(launch, code);
}

void run_begin(void *binding)
{
    struct operation *operation = binding;
    checker_lock_take();
    struct run *outer = run;
    run = or_give_up(aligned_alloc(alignof(struct run), sizeof *run));
    *run = (struct run){
        .outer = outer,
        .order = block_order_create(operation),
        .table = operation->code->sites,
        .memos = or_give_up(calloc(operation->code->sites->site_count + 1, sizeof(struct memo))),
        .waits = operation->code->flags & ABI_WAITS,
    };
    for (uint32_t site = 0; site < run->table->site_count; site++)
        run->order->warps_sync |= (run->table->sites[site].flags & SITE_MEETS) != 0;
    if (run->order->cores_synced)
        run->cores = cores_create();
}

void run_end(enum status outcome)
{
    checker_lock_take(); /* a fault may have come while another block had it */
    if (outcome == STATUS_LaunchFailure && run->cores)
        cores_report_deadlock();
    if (outcome)
        calls_note_fault(run->order->operation, outcome);
    /* The host may have to write what a waiting kernel polls. */
    guards_close_touched(run->waits && !calls_are_in_step() ? NULL : run->order->operation);
    guards_update();
    for (unsigned i = 0; i < run->shared_count; i++) {
        region_drop_cells(run->shared[i]);
        free(run->shared[i]);
    }
    free(run->shared);
    free(run->cores);
    for (uint32_t site = 0; site < run->table->site_count; site++)
        free(run->memos[site].skippers);
    free(run->memos);
    block_order_destroy(run->order);
    struct run *outer = run->outer;
    free(run);
    run = outer;
    if (!run)
        checker_lock_release(&(bool){true});
    else if (outcome)
        run_end(outcome);
    else
        resume();
}

/* The place of `index` in a shuffle of `count` things that `key` chooses. Each round is a bijection on the
 * numbers below the next power of two, and results beyond `count` go round again. */
static uint64_t shuffled(uint64_t index, uint64_t count, uint64_t key)
{
    unsigned bits = 64 - __builtin_clzll(count);
    do {
        for (uint64_t round = 0; round < 4; round++) {
            uint64_t random = XXH3_64bits_withSeed(&round, sizeof round, key);
            index = (index * (random | 1) + (random >> 32)) & (UINT64_MAX >> (64 - bits));
            index ^= index >> howmany(bits, 2);
        }
    } while (index >= count);
    return index;
}

uint64_t run_begin_block(uint64_t turn, uint8_t *warp_turns)
{
    struct block_order *order = run->order;
    const struct operation *operation = order->operation;
    const char *seed = getenv(SHUFFLE_VARIABLE);
    uint64_t key = seed ? XXH3_64bits_withSeed(seed, strlen(seed), operation->number) : 0, block = turn;
    if (seed && !run->waits) /* a block may wait for those before it */
        block = shuffled(turn, (uint64_t)operation->grid[0] * operation->grid[1] * operation->grid[2], key);
    unsigned warps = howmany(order->threads, ABI_WARP_SIZE);
    for (unsigned warp = 0; warp < warps; warp++)
        warp_turns[warp] = seed ? shuffled(warp, warps, key + block + 1) : warp;

    block_order_begin(order, block);
    run->has_diverged = false;
    if (run->cores)
        cores_begin_job();
    for (unsigned i = 0; !run->cores && i < run->shared_count; i++)
        region_define(run->shared[i], 0, run->shared[i]->bytes, false);
    return block;
}

struct region *run_add_region(uint32_t site, char *address, size_t bytes)
{
    const struct probe_site *about = &run->table->sites[site];
    struct region *region = or_give_up(malloc(sizeof *region));
    *region = (struct region){.start = address,
                              .bytes = bytes,
                              .kind = REGION_SHARED,
                              .name = about->bytes ? probe_string(run->table, about->object) : NULL};
    run->shared = or_give_up(reallocarray(run->shared, run->shared_count + 1, sizeof *run->shared));
    return run->shared[run->shared_count++] = region;
}

struct journal_finding *run_finding(enum finding_kind kind, uint32_t site, uint32_t thread, const char *what)
{
    struct journal_finding *finding = finding_open(kind, &run->table->sites[site], NULL);
    if (!finding)
        return NULL;
    const struct block_order *order = run->order;
    snprintf(finding->kernel, sizeof finding->kernel, "%s", order->operation->name);
    finding_point(finding, origin_of_site(run->table, site), "%s by %s", what,
                  describe_thread(order->operation, order->block, thread).text);
    return finding;
}

void run_explain_launch(struct journal_finding *finding)
{
    finding_point(finding, run->order->operation->origin, "launched here");
}
