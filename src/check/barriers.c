/* The probes at barriers, warp operations and fences. */
#include "check/run.h"

#include "runtime/support.h"

static bool dominates(uint32_t first, uint32_t second)
{
    while (second != first && run->table->sites[second].dominator != second)
        second = run->table->sites[second].dominator;
    return second == first;
}

static unsigned count_waiting(uint32_t site)
{
    unsigned count = 0;
    for (uint32_t thread = 0; thread < run->order->threads; thread++)
        count += run->at_barrier[thread] == site + 1;
    return count;
}

static struct journal_finding *report_partial(uint32_t site, uint32_t thread)
{
    struct journal_finding *finding = run_finding(FINDING_BARRIER, site, thread, "reached");
    if (!finding)
        return NULL;
    finding_say(finding, "only %u of a block's %u threads reach this barrier", count_waiting(site),
                run->order->threads);
    finding_help(finding,
                 "move the barrier out of the condition, and give every thread the same number of turns in a "
                 "loop that holds one");
    return finding;
}

/* The conditional barrier is the one that the other threads went past: the earlier, unless they went round a
 * loop to one that all must pass first. */
static void report_divergence(uint32_t thread, uint32_t other_thread)
{
    uint32_t site = run->at_barrier[thread] - 1, other = run->at_barrier[other_thread] - 1;
    if (dominates(site, other) || (other < site && !dominates(other, site))) {
        report_divergence(other_thread, thread);
        return;
    }
    struct journal_finding *finding = report_partial(site, thread);
    if (finding)
        finding_point(finding, origin_of_site(run->table, other), "while %u wait here, such as %s",
                      count_waiting(other),
                      describe_thread(run->order->operation, run->order->block, other_thread).text);
}

static void detour(uint32_t site, uint32_t thread, uint32_t is_taken)
{
    if (!is_taken)
        return;
    struct skippers **skippers = &run->memos[site].skippers;
    if (!*skippers)
        *skippers = or_give_up(calloc(1, sizeof **skippers));
    if ((*skippers)->since != run->order->barrier)
        **skippers = (struct skippers){.since = run->order->barrier};
    (*skippers)->lanes[thread / ABI_WARP_SIZE] |= 1U << thread % ABI_WARP_SIZE;
}

/* If one of those that wait has skipped it too, then that was in an earlier turn of a loop, and all did. */
static bool was_skipped(uint32_t site)
{
    const struct skippers *skippers = run->memos[site].skippers;
    if (!skippers || skippers->since != run->order->barrier)
        return false;
    for (uint32_t thread = 0; thread < run->order->threads; thread++)
        if (run->at_barrier[thread] && skippers->lanes[thread / ABI_WARP_SIZE] >> thread % ABI_WARP_SIZE & 1)
            return false;
    return true;
}

/* The first thread to leave a barrier does the bookkeeping for all. */
static void barrier(uint32_t site, uint32_t thread)
{
    run->at_barrier[thread] = site + 1;
    run->is_at_barrier = true;
    cpu_services->barrier();
    if (!run->at_barrier[thread])
        return;
    for (uint32_t other = 0; other < run->order->threads && !run->has_diverged; other++)
        if (run->at_barrier[other] && run->at_barrier[other] != site + 1) {
            report_divergence(thread, other);
            run->has_diverged = true;
        }
    if (!run->has_diverged && was_skipped(site)) {
        report_partial(site, thread);
        run->has_diverged = true;
    }
    memset(run->at_barrier, 0, run->order->threads * sizeof *run->at_barrier);
    run->is_at_barrier = false;
    block_order_pass_barrier(run->order);
}

static void report_outsider(uint32_t site, uint32_t thread, uint32_t mask)
{
    struct journal_finding *finding = run_finding(FINDING_BARRIER, site, thread, "called");
    if (!finding)
        return;
    finding_say(finding, "lane %u takes part in a warp operation whose mask, 0x%08x, leaves it out",
                thread % ABI_WARP_SIZE, mask);
    finding_help(finding,
                 "name every lane that makes the call in the mask, or keep the others from making it");
}

static uint32_t lanes_at_barrier(uint32_t warp)
{
    uint32_t lanes = 0;
    for (unsigned lane = 0; run->is_at_barrier && lane < ABI_WARP_SIZE; lane++)
        lanes |= (uint32_t)(run->at_barrier[warp * ABI_WARP_SIZE + lane] != 0) << lane;
    return lanes;
}

static void sync_warp(uint32_t site, uint32_t thread, uint32_t mask)
{
    uint32_t warp = thread / ABI_WARP_SIZE, self = 1U << thread % ABI_WARP_SIZE;
    if (!(mask & self))
        report_outsider(site, thread, mask);
    run->in_warp_sync[warp] |= self;
    uint32_t lanes = cpu_services->ballot(mask, 1);
    if (run->in_warp_sync[warp] & self) {
        run->in_warp_sync[warp] &= ~lanes;
        block_order_sync_warp(run->order, warp, lanes,
                              lanes == UINT32_MAX ? lanes : lanes | (mask & ~lanes_at_barrier(warp)));
    }
}

static void fence(uint32_t site, uint32_t thread)
{
    block_order_fence(run->order, thread,
                      run->table->sites[site].flags & SITE_BLOCK_SCOPE ? WITHIN_BLOCK : WITHIN_DEVICE);
}

void add_barrier_probes(struct probes *probes)
{
    probes->barrier = barrier;
    probes->detour = detour;
    probes->meet = sync_warp;
    probes->fence = fence;
}
