/* The fiber executor: each thread of a block runs on its own stack until it has to wait for others. */
#ifndef HEDDLE_FIBERS_H
#define HEDDLE_FIBERS_H

#include "common/abi.h"

#include <stddef.h>

struct fibers;

/* Makes *fibers, which may be null, fit for blocks of this many threads. */
bool fibers_reserve(struct fibers **fibers, unsigned threads, size_t stack_bytes);
void fibers_destroy(struct fibers *fibers);

static inline struct abi_thread first_thread(const struct abi_launch *launch, void *scratch,
                                             struct abi_progress *progress)
{
    return (struct abi_thread){launch, scratch, progress,
                               .block = {progress->block[0], progress->block[1], progress->block[2]}};
}

/* Runs the block that `first` is thread 0 of. It must be called within runner_call(). Warps take turns in
 * their order, unless `warp_turns` gives another. */
void fibers_run_block(struct fibers *fibers, const struct abi_kernel *kernel, const struct abi_thread *first,
                      const uint8_t *warp_turns);

/* For whatever runs another block in the middle of one: it comes back with what the first returned. */
struct fibers *fibers_suspend(void);
void fibers_resume(struct fibers *fibers);

/* The services of common/abi.h. */
void fiber_barrier(void);
uint32_t fiber_permute(uint32_t mask, uint32_t value, uint32_t lane);
uint32_t fiber_ballot(uint32_t mask, uint32_t predicate);
uint32_t fiber_converge(uint32_t site);
void fiber_pause(void);

#endif
