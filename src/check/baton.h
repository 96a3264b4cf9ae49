/* The lock on all of the checker's state. A worker holds it while it runs blocks, so probes need no other. It
 * is fair, so that a block which spins can hand it to the one that it waits for. */
#ifndef HEDDLE_CHECK_BATON_H
#define HEDDLE_CHECK_BATON_H

#include <stdbool.h>

/* A thread that holds it may take it again. */
bool baton_take(void);
void baton_release(const bool *taken);
/* Lets those who wait go first, and returns whether there were any. */
bool baton_pass(void);

#define HOLD_BATON __attribute__((cleanup(baton_release), unused)) const bool has_taken_baton = baton_take()

#endif
