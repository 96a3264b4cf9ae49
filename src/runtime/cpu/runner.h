/* Runs kernel code on the calling thread, but on a stack of our own, which a fault can walk away from. */
#ifndef HEDDLE_RUNNER_H
#define HEDDLE_RUNNER_H

#include "common/abi.h"
#include "runtime/cpu/pages.h"
#include "runtime/cpu/stalls.h"
#include "runtime/status.h"

#include <pthread.h>

/* What a thread keeps from one kernel to the next. */
struct runner {
    struct runner *prev, *next;
    pthread_t thread;
    struct pages stack, signal_stack, scratch;
    struct fibers *fibers;
    struct fcontext *_Atomic home; /* set while kernel code runs */
    const char *_Atomic kernel;    /* the name of the one that it runs, or null */
    struct idleness idleness;
    volatile bool in_library;
    enum status outcome;
    uint64_t signals_trusted_until;
    struct runner *spare, *last_lent; /* a chain of runners that serve only as memory */
};

/* The calling thread's, or NULL if there is too little memory. */
struct runner *runner_get(void);

/* The second, which every run calls, does so only if it has not just now. */
void runner_intercept_signals(void);
void runner_watch_signals(struct runner *runner);

/* The name of a kernel that is running, or NULL. It takes no lock, and is for a signal handler. */
const char *runner_any_kernel(void);

/* Returns STATUS_OK, or what ended `body`. */
enum status runner_call(struct runner *runner, size_t stack_bytes, bool flush_denormals, void (*body)(void *),
                        void *data);
_Noreturn void runner_abandon(enum status outcome);

/* More memory for kernel code, with a stack of this size, until runner_call() returns; or NULL. */
struct runner *runner_borrow(size_t stack_bytes);

/* Kernel code runs `body` on the stack of the runner that it borrowed last, and so gives that back. */
void runner_call_nested(struct runner *lent, bool flush_denormals, void (*body)(void *), void *data);

/* Lets kernel code use the C library, to the end of the enclosing block, with no risk of being abandoned with
 * a lock held: a stack that is nearly full overflows here, and an interruption waits. */
#define USE_LIBRARY \
    __attribute__((cleanup(runner_leave_library), unused)) struct runner *entered = runner_enter_library()
struct runner *runner_enter_library(void);
void runner_leave_library(struct runner **runner);

/* The device's first fault since its last reset. It ends its running kernels, and later work is skipped. */
enum status runner_fault(void);
bool runner_set_fault(enum status fault); /* returns whether it is the first */
void runner_clear_fault(void);

size_t runner_stack_bytes(const struct abi_kernel *code); /* for one thread of the kernel */

#endif
