/* Runs kernel code on the calling thread, but on a stack of our own, from which a fault can simply walk away.
 */
#ifndef HEDDLE_RUNNER_H
#define HEDDLE_RUNNER_H

#include "runtime/cpu/pages.h"
#include "runtime/status.h"

/* What a thread keeps from one kernel to the next. */
struct runner {
    struct pages stack, signal_stack, scratch;
    struct fibers *fibers;
    struct context *home; /* set while kernel code runs */
    enum status outcome;
};

/* The calling thread's, or NULL if there is too little memory. */
struct runner *runner_get(void);

/* Returns STATUS_OK, or what ended `body`. */
enum status runner_call(struct runner *runner, size_t stack_bytes, bool flush_denormals, void (*body)(void *),
                        void *data);
_Noreturn void runner_abandon(enum status outcome);

/* Overflows the stack now, if it is nearly full, and not later inside the C library with a lock held. */
void runner_probe_stack(void);

/* The first fault since the last reset. Work that has not begun by then is skipped. */
enum status runner_fault(void);
void runner_set_fault(enum status fault);
void runner_clear_fault(void);

#endif
