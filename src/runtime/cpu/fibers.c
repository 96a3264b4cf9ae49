/* One warp runs at a time, lane after lane, until none of its lanes can go on; then the next warp has its
 * turn. A fiber that stops chooses its successor and switches straight to it. The order is fixed, so a block
 * always gives the same result. */
#include "runtime/cpu/fibers.h"

#include "runtime/cpu/fcontext.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <assert.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    BALLOT = ABI_WARP_SIZE, /* in place of a source lane */
    MAX_GUARDS = 16384,     /* in the process: each costs two of the 65,530 mappings that Linux allows */
};

static_assert(ABI_WARP_SIZE == 32, "a set of lanes is a uint32_t");

struct fiber {
    struct fcontext *context; /* null until it starts */
    uint32_t key;             /* the mask of its exchange, or the number of its site */
    uint32_t value, source, result;
    struct abi_thread thread;
};

/* Sets of lanes. A lane that is in none is running, or has exited. */
struct warp {
    uint32_t ready, at_barrier, at_exchange, at_site, paused;
};

struct fibers {
    struct pages stacks;
    size_t stride; /* a guard page and a stack */
    unsigned guarded;

    const struct abi_kernel *kernel;
    unsigned warp_count;
    struct fiber *running, home;
    struct warp warps[ABI_MAX_THREADS / ABI_WARP_SIZE];
    struct fiber all[ABI_MAX_THREADS];
};

static _Thread_local struct fibers *block;
static atomic_uint guard_count;

#define EACH_LANE(lane, set) \
    for (uint32_t rest = (set), lane; rest && (lane = __builtin_ctz(rest), true); rest &= rest - 1)

static void release_stacks(struct fibers *fibers)
{
    pages_release(&fibers->stacks);
    guard_count -= fibers->guarded;
    fibers->guarded = fibers->stride = 0;
}

bool fibers_reserve(struct fibers **fibers, unsigned threads, size_t stack_bytes)
{
    struct fibers *f = *fibers = *fibers ? *fibers : calloc(1, sizeof *f);
    if (!f)
        return false;
    if (stack_bytes + host.page_bytes > f->stride) {
        release_stacks(f);
        size_t stride = roundup(stack_bytes, 64 * KIB) + host.page_bytes;
        if (!pages_reserve(&f->stacks, stride * ABI_MAX_THREADS, SMALL_PAGES))
            return false;
        f->stride = stride;
    }
    for (; f->guarded < threads && guard_count < MAX_GUARDS; f->guarded++, guard_count++)
        mprotect(f->stacks.start + f->guarded * f->stride, host.page_bytes, PROT_NONE);
    return true;
}

void fibers_destroy(struct fibers *fibers)
{
    if (fibers)
        release_stacks(fibers);
    free(fibers);
}

static uint32_t lanes_with_key(const struct fiber *lanes, uint32_t among, uint32_t key, uint32_t significant)
{
    uint32_t found = 0;
    EACH_LANE (lane, among)
        found |= (uint32_t)(((lanes[lane].key ^ key) & significant) == 0) << lane;
    return found;
}

static void exchange_values(struct fiber *lanes, uint32_t group)
{
    uint32_t votes = 0;
    EACH_LANE (lane, group)
        votes |= (uint32_t)(lanes[lane].value != 0) << lane;
    EACH_LANE (lane, group) {
        uint32_t source = lanes[lane].source;
        lanes[lane].result = source == BALLOT ? votes : group >> source & 1 ? lanes[source].value : 0;
    }
}

/* Lanes pair up if they name the same mask, wherever in the code they are. They do not wait for lanes that
 * have exited, nor for those at a barrier, which could never come. */
static void complete_exchanges(struct warp *warp, struct fiber *lanes)
{
    uint32_t expected = warp->at_exchange | warp->at_site | warp->paused;
    for (uint32_t left = warp->at_exchange; left;) {
        uint32_t mask = lanes[__builtin_ctz(left)].key, group = lanes_with_key(lanes, left, mask, expected);
        left &= ~group;
        if (mask & expected & ~group)
            continue;
        exchange_values(lanes, group);
        warp->at_exchange &= ~group;
        warp->ready |= group;
    }
}

static void open_lowest_site(struct warp *warp, struct fiber *lanes)
{
    uint32_t lowest = UINT32_MAX;
    EACH_LANE (lane, warp->at_site)
        lowest = MIN(lowest, lanes[lane].key);
    warp->ready = lanes_with_key(lanes, warp->at_site, lowest, UINT32_MAX);
    warp->at_site &= ~warp->ready;
    EACH_LANE (lane, warp->ready)
        lanes[lane].result = warp->ready;
}

static struct fiber *next_in_warp(unsigned index)
{
    struct warp *warp = &block->warps[index];
    struct fiber *lanes = &block->all[index * ABI_WARP_SIZE];
    if (!warp->ready)
        complete_exchanges(warp, lanes);
    if (!warp->ready)
        open_lowest_site(warp, lanes);
    if (!warp->ready)
        return NULL;
    struct fiber *next = &lanes[__builtin_ctz(warp->ready)];
    warp->ready &= warp->ready - 1;
    return next;
}

static _Noreturn void report_deadlock(void)
{
    const uint32_t *index = block->all->thread.block;
    output_add(CHANNEL_ERROR,
               "heddle: deadlock in block (%u, %u, %u): "
               "lanes wait for each other in warp operations whose masks differ\n",
               index[0], index[1], index[2]);
    runner_abandon(STATUS_LaunchFailure);
}

/* Every warp has had its turn. Returns false if all threads have exited. */
static bool start_round(void)
{
    struct warp any = {0};
    for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        assert(!warp->ready && !warp->at_site);
        any.paused |= warp->paused;
        any.at_exchange |= warp->at_exchange;
        any.at_barrier |= warp->at_barrier;
    }
    if (!any.paused && any.at_exchange)
        report_deadlock();
    if (any.paused)
        stalls_yield(block->all->thread.progress);
    for (struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        uint32_t *released = any.paused ? &warp->paused : &warp->at_barrier;
        warp->ready = *released;
        *released = 0;
    }
    return any.paused || any.at_barrier;
}

static struct fiber *choose_next(unsigned warp)
{
    do {
        for (; warp < block->warp_count; warp++) {
            struct fiber *next = next_in_warp(warp);
            if (next)
                return next;
        }
        warp = 0;
    } while (start_round());
    return &block->home;
}

static void start_fiber(struct fcontext_transfer transfer);

static void switch_to(struct fiber *next)
{
    struct fiber *self = block->running;
    if (next == self)
        return;
    if (!next->context) {
        /* The tops of the stacks are staggered, or they would all share a few sets of the cache. */
        size_t index = next - block->all;
        char *top = block->stacks.start + (index + 1) * block->stride - index % 16 * 192;
        next->context = make_fcontext(top, block->stride - host.page_bytes, start_fiber);
    }
    block->running = next;
    struct fcontext_transfer transfer = jump_fcontext(next->context, self);
    ((struct fiber *)transfer.data)->context = transfer.from;
}

static unsigned running_index(void)
{
    return block->running - block->all;
}

static void start_fiber(struct fcontext_transfer transfer)
{
    ((struct fiber *)transfer.data)->context = transfer.from;
    block->kernel->run_thread(&block->running->thread);
    switch_to(choose_next(running_index() / ABI_WARP_SIZE));
}

void fibers_run_block(struct fibers *fibers, const struct abi_kernel *kernel, const struct abi_thread *first,
                      const uint8_t *warp_turns)
{
    block = fibers;
    memset(block->warps, 0, sizeof block->warps);
    const uint32_t *size = first->launch->block;
    assert(block->stride > 0 && size[0] * size[1] * size[2] <= ABI_MAX_THREADS);
    unsigned count = 0;
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x++, count++) {
                unsigned warp = warp_turns ? warp_turns[count / ABI_WARP_SIZE] : count / ABI_WARP_SIZE;
                struct fiber *fiber = &block->all[warp * ABI_WARP_SIZE + count % ABI_WARP_SIZE];
                *fiber = (struct fiber){.thread = *first};
                memcpy(fiber->thread.thread, (uint32_t[]){x, y, z}, sizeof first->thread);
                block->warps[warp].ready |= 1U << count % ABI_WARP_SIZE;
            }
    block->kernel = kernel;
    block->warp_count = howmany(count, ABI_WARP_SIZE);
    block->running = &block->home;
    switch_to(choose_next(0));
}

struct fibers *fibers_suspend(void)
{
    return block;
}

void fibers_resume(struct fibers *fibers)
{
    block = fibers;
}

static struct warp *running_warp(void)
{
    return &block->warps[running_index() / ABI_WARP_SIZE];
}

static uint32_t wait_in(uint32_t *set)
{
    *set |= 1U << running_index() % ABI_WARP_SIZE;
    switch_to(choose_next(running_index() / ABI_WARP_SIZE));
    return block->running->result;
}

static uint32_t exchange(uint32_t mask, uint32_t value, uint32_t source)
{
    struct fiber *self = block->running;
    self->key = mask;
    self->value = value;
    self->source = source;
    return wait_in(&running_warp()->at_exchange);
}

void fiber_barrier(void)
{
    wait_in(&running_warp()->at_barrier);
}

uint32_t fiber_permute(uint32_t mask, uint32_t value, uint32_t lane)
{
    return exchange(mask, value, lane % ABI_WARP_SIZE);
}

uint32_t fiber_ballot(uint32_t mask, uint32_t predicate)
{
    return exchange(mask, predicate, BALLOT);
}

uint32_t fiber_converge(uint32_t site)
{
    block->running->key = site;
    return wait_in(&running_warp()->at_site);
}

void fiber_pause(void)
{
    wait_in(&running_warp()->paused);
}
