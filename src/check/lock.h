/* The lock on all of the checker's state. A worker holds it while it runs blocks, so probes need no other. It
 * is fair, so that a block which spins can yield it to the one that it waits for. */
#ifndef HEDDLE_CHECK_LOCK_H
#define HEDDLE_CHECK_LOCK_H

#include <stdbool.h>

/* A thread that holds it may take it again. */
bool checker_lock_take(void);
void checker_lock_release(const bool *taken);
/* Lets those who wait go first, and returns whether there were any. */
bool checker_lock_yield(void);

#define HOLD_CHECKER_LOCK \
    __attribute__((cleanup(checker_lock_release), unused)) const bool has_taken_lock = checker_lock_take()

#endif
