/* Takes the kernels' reports. Each worker tallies in memory of its own, and adds that to the launch's after a
 * run of blocks. Nothing is kept for each access, so the memory needed depends on the kernel's code alone. */
#include "profile/counting.h"
#include "profile/warp.h"
#include "runtime/support.h"

enum { PROGRESS_STEP = 1 << 20 };

/* One site. Most warps repeat the pattern of the one before, so that is remembered. */
struct slot {
    struct tally tally;
    struct reach reach;
    uint32_t last_lanes;
    struct tally last;
    struct reach last_reach;
    uint64_t last_offsets[ABI_WARP_SIZE];
    struct sample worst;
};

/* A kernel that waits for its children runs them itself, so a thread has a stack of these. */
struct worker {
    struct worker *outer, *inner;
    struct counting *counting;
    const struct probe_site *sites;
    struct slot *slots;
    size_t capacity;
    uint64_t instructions;          /* that the ledger has not heard of */
    uint64_t values[ABI_WARP_SIZE]; /* as fibers hand them in */
    uint32_t flagged;
    uint32_t copy;      /* BANG C's latest */
    bool copy_is_fresh; /* none of its pieces has come yet */
};

static pthread_key_t worker_key;
static _Thread_local struct worker *worker; /* of the innermost run that is counted */
static _Thread_local unsigned uncounted_runs;

static void learn_pattern(struct slot *slot, const struct probe_site *site, uint32_t lanes,
                          const uint64_t *addresses, uint64_t origin)
{
    slot->last_lanes = lanes;
    slot->last = warp_measure(site, lanes, addresses);
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++)
        slot->last_offsets[lane] = addresses[lane] - origin;
    struct reach reach = {UINT64_MAX, 0};
    if (site_is_global(site))
        EACH_SET_LANE (lane, lanes)
            reach = (struct reach){MIN(reach.low, addresses[lane]), MAX(reach.high, addresses[lane])};
    slot->last_reach = (struct reach){reach.low - origin, reach.high + site->bytes - origin};
    if (!sample_is_worse(slot->last.cost, lanes, &slot->worst))
        return;
    slot->worst.lanes = lanes;
    slot->worst.cost = slot->last.cost;
    memcpy(slot->worst.addresses, addresses, sizeof slot->worst.addresses);
}

static void count_access(struct slot *slot, const struct probe_site *site, uint32_t lanes,
                         const uint64_t *addresses)
{
    /* Moving every address by a multiple of this changes no cost. */
    uint64_t period = site_is_global(site) ? LINE_BYTES : MAX(site->bytes, BANK_BYTES);
    uint64_t origin = addresses[__builtin_ctz(lanes)] & -period, difference = 0;
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++)
        difference |= (addresses[lane] - origin) ^ slot->last_offsets[lane];
    if (difference || lanes != slot->last_lanes)
        learn_pattern(slot, site, lanes, addresses, origin);
    tally_add(&slot->tally, &slot->last);
    reach_widen(&slot->reach, (struct reach){origin + slot->last_reach.low, origin + slot->last_reach.high});
}

static void count_block(struct worker *w, uint32_t site, uint32_t running, uint32_t flagged)
{
    struct tally *tally = &w->slots[site].tally;
    tally->reports++;
    tally->lanes += running == UINT32_MAX ? ABI_WARP_SIZE : __builtin_popcount(running);
    tally->cost += flagged && flagged != running;
    w->instructions += w->sites[site].weight;
    if (w->instructions >= PROGRESS_STEP) {
        ledger->instructions += w->instructions;
        w->instructions = 0;
    }
}

static void count_for_core(struct worker *w, uint32_t site, uint64_t value)
{
    if (w->sites[site].kind == COUNT_COPY) {
        w->copy = site;
        w->copy_is_fresh = true;
    } else if (w->sites[site].kind == COUNT_INTRINSIC) {
        tally_add(&w->slots[site].tally, &(struct tally){.reports = 1, .cost = MAX((int64_t)value, 0)});
    } else if (w->copy) {
        tally_add(&w->slots[w->copy + 1 + (value % COUNT_DIRECTIONS)].tally,
                  &(struct tally){.reports = w->copy_is_fresh, .cost = value / COUNT_DIRECTIONS, .parts = 1});
        w->copy_is_fresh = false;
    }
}

static void count_warp(uint32_t site, uint32_t running, uint32_t flagged, const uint64_t *values)
{
    static const uint64_t zeros[ABI_WARP_SIZE];
    struct worker *w = worker;
    if (!running || !w || uncounted_runs)
        return;
    uint32_t kind = w->sites[site].kind;
    values = values ? values : zeros;
    if (kind == COUNT_JUMP || kind == COUNT_BRANCH)
        count_block(w, site, running, flagged);
    else if (flagged && kind >= COUNT_INTRINSIC)
        count_for_core(w, site, *values);
    else if (flagged)
        count_access(&w->slots[site], &w->sites[site], flagged, values);
}

static void count_lane(uint32_t site, uint32_t running, uint32_t lane, uint32_t is_flagged, uint64_t value)
{
    struct worker *w = worker;
    if (!w)
        return;
    w->values[lane] = value;
    w->flagged = (w->flagged & ~(1U << lane)) | is_flagged << lane;
    if (running >> lane == 1)
        count_warp(site, running, w->flagged & running, w->values);
}

const struct counters worker_counters = {count_warp, count_lane};

static void free_workers(void *outermost)
{
    for (struct worker *w = outermost, *inner; w; w = inner) {
        inner = w->inner;
        free(w->slots);
        free(w);
    }
}

static void make_key(void)
{
    pthread_key_create(&worker_key, free_workers);
}

static struct worker *add_worker(void)
{
    struct worker *w = calloc(1, sizeof *w);
    if (w)
        w->outer = worker;
    if (worker)
        worker->inner = w;
    else
        pthread_setspecific(worker_key, w);
    return w;
}

static struct worker *next_worker(size_t sites)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    struct worker *w = worker ? worker->inner : pthread_getspecific(worker_key);
    w = w ? w : add_worker();
    if (w && w->capacity < sites) {
        free(w->slots);
        w->slots = calloc(sites, sizeof *w->slots);
        w->capacity = w->slots ? sites : 0;
    }
    return w && w->slots ? w : NULL;
}

void worker_begin_run(void *counting)
{
    struct counting *c = counting;
    struct worker *w = c && !uncounted_runs ? next_worker(c->table->site_count) : NULL;
    if (!w) {
        uncounted_runs++;
        ledger->lost_launches += c != NULL;
        return;
    }
    w->counting = c;
    w->sites = c->table->sites;
    w->copy = 0;
    worker = w;
}

/* It leaves the slots ready for any kernel. */
static void hand_in(struct worker *w)
{
    for (uint32_t i = 0; i < w->counting->table->site_count; i++) {
        struct slot *slot = &w->slots[i];
        if (slot->tally.reports == 0 && slot->tally.parts == 0 && slot->last_lanes == 0)
            continue;
        counting_add(w->counting, i, &slot->tally, slot->reach, &slot->worst);
        memset(slot, 0, sizeof *slot);
    }
}

/* A fault ends all the runs of its thread at once. */
void worker_end_run(enum status outcome)
{
    do {
        if (uncounted_runs > 0) {
            uncounted_runs--;
        } else if (worker) {
            hand_in(worker);
            worker = worker->outer;
        }
    } while (outcome && (worker || uncounted_runs > 0));
}
