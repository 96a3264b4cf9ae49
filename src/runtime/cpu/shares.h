/* Hands a task's subtasks out to the threads that run it, in runs of adjacent ones. */
#ifndef HEDDLE_SHARES_H
#define HEDDLE_SHARES_H

#include "runtime/cpu/order.h"

/* Prepares a task for this many threads, before the first claim. */
void shares_divide(struct task *task, unsigned threads);

/* Claims a run of at least one grain, and otherwise of at most `most` subtasks; returns its length, or 0 if
 * none is left. Needs no lock. `share` starts as the thread's own number, and moves on as shares run out. */
uint64_t shares_claim(struct task *task, unsigned *share, uint64_t most, uint64_t *first);

#endif
