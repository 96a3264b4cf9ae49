/* One worker's part of a launch, and the probes that its kernel calls. */
#ifndef HEDDLE_CHECK_RUN_H
#define HEDDLE_CHECK_RUN_H

#include "check/races.h"

#include <stdalign.h>

enum { SINK_BYTES = 256 };

/* What a site accessed last. */
struct memo {
    struct region *region;
    /* A copy of what a plain read of whole words needs, if `bytes` is not 0. */
    struct window {
        uintptr_t start, bytes, alignment_mask, words;
        struct cell *cells;
        const uint8_t *states;
        const uint32_t *floor;
        ptrdiff_t shift;
    } window;
    struct region *undefined_in; /* where it last read what nothing had written */
    size_t undefined_offset;
    struct skippers { /* of a barrier, since the block last passed one */
        uint32_t since, lanes[MAX_WARPS];
    } *skippers;
};

struct run {
    struct run *outer; /* the parent that waits for it */
    struct block_order *order;
    const struct probe_table *table;
    struct memo *memos;
    struct region **shared;
    unsigned shared_count;
    struct core *cores; /* null unless it is BANG C */
    bool waits;         /* volatile accesses may then be flags */

    uint32_t at_barrier[ABI_MAX_THREADS]; /* a site, plus 1 */
    uint32_t rounds;                      /* of the grid's barrier, that the block has passed */
    bool has_diverged, is_at_barrier;
    uint32_t in_warp_sync[MAX_WARPS];
    alignas(64) char sink[SINK_BYTES]; /* takes the place of memory that must not be touched */
};

extern _Thread_local struct run *run;
/* What kernels would call without the checker. It is known from the first launch on. */
extern const struct abi_services *cpu_services;

/* The hooks of runtime/observer.h. The first binds the operation that run_set_submitting named. */
void run_set_submitting(struct operation *operation);
void *run_bind(struct abi_launch *launch, const struct abi_kernel *code);
void *run_bind_child(void *parent, const char *name, struct abi_launch *launch,
                     const struct abi_kernel *code);
void run_begin(void *binding);
void run_end(enum status outcome);
uint64_t run_begin_block(uint64_t turn, uint8_t *warp_turns);

/* Opens a finding at a site of the running kernel; `what` is what the thread does there. */
struct journal_finding *run_finding(enum finding_kind kind, uint32_t site, uint32_t thread, const char *what);
void run_explain_launch(struct journal_finding *finding);

/* For when a region may have been freed. */
void run_close_windows(void);

/* A shared or on-chip variable, which lasts as long as the run. */
struct region *run_add_region(uint32_t site, char *address, size_t bytes);
struct region *run_find_region(const char *base, const char *address);

void add_memory_probes(struct probes *probes);
void add_barrier_probes(struct probes *probes);

#endif
