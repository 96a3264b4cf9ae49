/* What happens when a block waits: others get to run, and a kernel that only waits is reported. */
#ifndef HEDDLE_STALLS_H
#define HEDDLE_STALLS_H

#include "common/abi.h"

#include <stdatomic.h>

/* What the runs of one launch share. */
struct stalls {
    atomic_uint runs, stalled;
    atomic_bool is_reported;
};

/* How long the blocks of one run have done nothing but wait. */
struct idleness {
    struct stalls *stalls; /* null if the kernel never waits */
    uint64_t nanoseconds, counted_until;
    unsigned rounds;
    bool is_stalled;
};

/* The calling thread runs blocks of a launch that has these `stalls`, between these two. */
void stalls_begin_run(struct stalls *stalls);
void stalls_end_run(void);

/* The rest is for kernel code. The first is the service of common/abi.h. */
void stalls_yield(struct abi_progress *progress);
void stalls_note_progress(void);
void stalls_count_wait(void); /* at the grid's barrier */

#endif
