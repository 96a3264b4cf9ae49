/* Counts one launch, and adds it to the ledger. */
#ifndef HEDDLE_PROFILE_COUNTING_H
#define HEDDLE_PROFILE_COUNTING_H

#include "profile/ledger.h"
#include "runtime/status.h"

extern struct ledger *ledger;

/* The addresses that a site has touched lie within it. */
struct reach {
    uint64_t low, high;
};

struct counting {
    const struct probe_table *table;
    struct ledger_kernel *kernel;
    struct configuration config;
    struct reach *reaches;
    struct tally tallies[];
};

/* counting.c. The first returns null if there is no room, and the launch then runs uncounted. The last frees
 * it, and its `event` may be null. */
struct counting *counting_open(struct abi_launch *launch, const struct abi_kernel *code);
void counting_add(struct counting *counting, uint32_t site, const struct tally *tally, struct reach reach,
                  const struct sample *worst);
void counting_close(struct counting *counting, struct ledger_event *event);

/* calls.c */
void calls_enter(const char *name);
void calls_leave(void);

/* worker.c */
extern const struct counters worker_counters;
void worker_begin_run(void *counting);
void worker_end_run(enum status outcome);

static inline void reach_widen(struct reach *reach, struct reach more)
{
    reach->low = reach->high && reach->low < more.low ? reach->low : more.low;
    reach->high = reach->high > more.high ? reach->high : more.high;
}

#endif
