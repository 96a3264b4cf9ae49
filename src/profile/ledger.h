/* What a profiled process leaves for `heddle profile`: one sparse file in the folder that LEDGER_VARIABLE
 * names. The process maps it and writes in place, so it holds every finished launch however the process ends.
 */
#ifndef HEDDLE_PROFILE_LEDGER_H
#define HEDDLE_PROFILE_LEDGER_H

#include "profile/metrics.h"

#include <stdatomic.h>

#define LEDGER_VARIABLE "HEDDLE_PROFILE_LEDGERS"
#define LEDGER_DEVICES 16

enum {
    MAX_EVENTS = 100000,
    MAX_CALLS = 512,
    MAX_CONFIGURATIONS = 16,
    LABEL_BYTES = 128,
    KERNEL_SPACE = 256 << 20
};

/* What launches ask of a card's parts. */
struct demand {
    uint64_t blocks;
    uint64_t memory_bytes;  /* that must come from DRAM or go there, if the caches keep all else */
    uint64_t written_bytes; /* those of them that go there */
    uint64_t float_operations, double_operations;
    uint64_t cache_turns;    /* cache lines and wavefronts, of which an SM serves one in a cycle */
    uint64_t stored_sectors; /* which all go on to L2 */
    uint64_t instructions;
};

/* One warp's request. */
struct sample {
    uint32_t lanes, cost;
    uint64_t addresses[ABI_WARP_SIZE];
};

/* The launches with one block shape and amount of shared memory. The last takes in any beyond it. */
struct configuration {
    uint32_t block[3], shared_bytes;
    uint32_t grid[3]; /* the largest */
    uint64_t launches;
    struct demand demand;
};

/* One compiled variant of a kernel. The three offsets count from the record. */
struct ledger_kernel {
    _Atomic uint64_t size; /* written last */
    uint64_t table, tallies, samples;
    uint32_t is_bang, configuration_count;
    struct configuration configurations[MAX_CONFIGURATIONS];
};

enum event_kind {
    EVENT_VOID, /* its call failed */
    EVENT_KERNEL,
    EVENT_COPY_IN,
    EVENT_COPY_OUT,
    EVENT_COPY_WITHIN,
    EVENT_FILL,
    EVENT_ROUTINE,
    EVENT_HOST_FUNCTION,
    EVENT_QUEUE, /* is created; `detail` is its enum ledger_ordering */
    EVENT_WAIT,  /* for the queue, or else for the marker `subject`, or else for all */
    EVENT_PLACE, /* of the marker `subject`, as is the next */
    EVENT_FOLLOW,
    EVENT_NAME, /* of the queue, or else of the thread `subject` */
    EVENT_MARK, /* the rest are NVTX's; a range that is not on a stack has a `subject` */
    EVENT_BEGIN,
    EVENT_END,
};

/* Work in the legacy stream and work in a blocking stream run in the order of their submission. */
enum ledger_ordering { LEDGER_LEGACY, LEDGER_BLOCKING, LEDGER_INDEPENDENT };

enum { COPY_HOLDS_HOST = 1 << 0, COPY_IS_PAGEABLE = 1 << 1, COPY_IS_ASYNCHRONOUS = 1 << 2 };

struct ledger_event {
    uint32_t kind, detail;
    int32_t thread, device;
    uint64_t queue, subject;                      /* a kernel's subject is its offset in `kernels` */
    uint64_t called, returned, started, finished; /* in nanoseconds; the last two are of its work */
    struct demand demand;
    union {
        char label[LABEL_BYTES];
        struct {
            uint32_t grid[3], block[3], static_shared_bytes, dynamic_shared_bytes;
            struct metrics metrics;
        };
    };
};

/* The calls of one function of the API, in nanoseconds. */
struct ledger_call {
    char name[LABEL_BYTES];
    uint64_t count, total, least, most;
};

struct ledger {
    _Atomic uint64_t launches, instructions; /* so far; the second is by warp, and for showing progress */
    _Atomic uint64_t event_count;            /* even those that did not fit */
    _Atomic uint64_t kernel_bytes;
    _Atomic uint64_t lost_launches; /* for want of memory, or as they could not be compiled */
    int32_t process;
    struct ledger_call calls[MAX_CALLS];
    struct ledger_event events[MAX_EVENTS];
    char kernels[KERNEL_SPACE];
};

#define LEDGER_PART(kernel, part) ((void *)((char *)(kernel) + (kernel)->part))

static inline uint64_t volume_of(const uint32_t sides[3])
{
    return (uint64_t)sides[0] * sides[1] * sides[2];
}

static inline bool sample_is_worse(uint32_t cost, uint32_t lanes, const struct sample *than)
{
    return cost > than->cost ||
           (cost == than->cost && __builtin_popcount(lanes) > __builtin_popcount(than->lanes));
}

/* Adds to the one of `count` that is like `more`, or else to the next, if there is room. Returns the count.
 */
unsigned configurations_add(struct configuration *all, unsigned count, const struct configuration *more);

#endif
