/* From what was tallied at a kernel's sites to the numbers that users see. The runtime and the report both
 * use it. */
#ifndef HEDDLE_PROFILE_METRICS_H
#define HEDDLE_PROFILE_METRICS_H

#include "common/abi.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, BANKS = 32, BANK_BYTES = 4 };

struct metrics {
#define METRIC(name, label) uint64_t name;
#include "profile/metrics.def"
#undef METRIC
};

/* The sums at one site. */
struct tally {
    uint64_t reports, lanes;
    uint64_t cost;  /* sectors, wavefronts, divergent branches, or BANG C's elements or bytes */
    uint64_t least; /* what it would cost at best */
    uint64_t bytes; /* counted once in each request, however many lanes ask for them */
    uint64_t parts; /* cache lines, or the pieces of BANG C's copies */
};

#define EACH_SET_LANE(lane, set) \
    for (uint32_t rest = (set), lane; rest && (lane = __builtin_ctz(rest), true); rest &= rest - 1)

static inline bool site_is_global(const struct probe_site *site)
{
    return site->kind >= COUNT_GLOBAL_LOAD && site->kind <= COUNT_GLOBAL_ATOMIC;
}

static inline bool site_is_access(const struct probe_site *site)
{
    return site->kind >= COUNT_GLOBAL_LOAD && site->kind <= COUNT_SHARED_ATOMIC;
}

static inline void tally_add(struct tally *sum, const struct tally *more)
{
    sum->reports += more->reports;
    sum->lanes += more->lanes;
    sum->cost += more->cost;
    sum->least += more->least;
    sum->bytes += more->bytes;
    sum->parts += more->parts;
}

void metrics_add_site(struct metrics *sum, const struct probe_table *table, const struct tally *tallies,
                      uint32_t site);

uint64_t metrics_requests(const struct metrics *m); /* these three are of global memory */
uint64_t metrics_sectors(const struct metrics *m);
uint64_t metrics_used_bytes(const struct metrics *m);
uint64_t metrics_wavefronts(const struct metrics *m);

#endif
