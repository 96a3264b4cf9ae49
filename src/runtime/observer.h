/* How a tool watches a run. With an observer, kernels run on the CPU and carry the probes of common/probe.h
 * or the counters of common/count.h.
 * Any thread may call a hook. All are optional but `wrap` and those that bind. */
#ifndef HEDDLE_OBSERVER_H
#define HEDDLE_OBSERVER_H

#include "common/abi.h"
#include "runtime/launch.h"
#include "runtime/memory.h"

enum annotation { ANNOTATE_NAME, ANNOTATE_MARK, ANNOTATE_BEGIN, ANNOTATE_END };

/* What the CPU's back end lets an observer do, beyond the services that each launch hands to `bind`. */
struct observer_controls {
    /* While a thread holds it, its waits print nothing: they are the observer's, and not the program's. */
    void (*hold_output)(bool is_held);

    /* The rest are for probes, which run as a part of kernel code. The first ends the thread's run. */
    void (*abandon)(enum status outcome);
    /* Between these two, a fault elsewhere does not end the run, so it may lock and use the C library. */
    void (*enter_library)(void);
    void (*leave_library)(void);
    size_t (*stack_bytes)(const struct abi_kernel *code); /* of one of the kernel's threads */
};

extern const struct observer_controls cpu_controls;

struct observer {
    const char *instrumentation; /* the compiler's option */

    /* Returns a back end that passes its work on to `inner`, and so sees all of it. */
    const struct backend *(*wrap)(const struct backend *inner, const struct observer_controls *controls);

    /* The program's calls, before the core judges them. `configure` is the start of a <<<...>>>. */
    void (*configure)(void);
    void (*launch)(const struct function *function, const struct launch_config *config);
    void (*transfer)(const struct transfer *transfer, unsigned flags);
    void (*free)(const void *memory, unsigned kinds);
    /* Their outcomes. */
    void (*track)(const struct allocation *allocation);
    void (*untrack)(const struct allocation *allocation);
    void (*fail)(const char *call, enum status status);
    void (*read_error)(void);

    /* Around each call of the runtime API. The second may also come alone. */
    void (*enter)(const char *call);
    void (*leave)(void);

    /* NVTX. A name is for `queue`, or else for the thread `subject`. A range has a `subject` unless it nests.
     */
    void (*annotate)(enum annotation kind, const struct queue *queue, uint64_t subject, const char *text);

    /* Under the scheduler's lock. The first is called as work is submitted, and returns what the others get:
     * the second whenever a thread takes part in it, and the third once it is done. */
    void *(*note_task)(void);
    void (*begin_task)(void *note);
    void (*end_task)(void *note);

    /* Within the inner back end's `launch`. It may change the services, and returns what begin_run gets. */
    void *(*bind)(struct abi_launch *launch, const struct abi_kernel *code);
    /* Replaces `bind` for a launch that a kernel made, on any thread. If the parent waits for it, the child's
     * run begins and ends within the parent's; after a fault only one end_run comes for them all. */
    void *(*bind_child)(void *parent, const char *name, struct abi_launch *launch,
                        const struct abi_kernel *code);
    void (*unbind_child)(void *binding); /* once it is done */
    /* A worker runs some of a launch's blocks between these two. */
    void (*begin_run)(void *binding);
    void (*end_run)(enum status outcome);
    /* Returns the block that has this turn, and gives the turn of each of its warps. An observer that has
     * this hook gets a grid's blocks one by one. */
    uint64_t (*begin_block)(uint64_t turn, uint8_t *warp_turns);
    /* Where the runtime can read what a kernel's pointer leads to. */
    const void *(*resolve)(const void *address);
};

/* Null, or set by a constructor before the device is opened. */
extern const struct observer *observer;

#define IS_OBSERVED(hook) (__builtin_expect(observer != NULL, 0) && observer->hook)
#define OBSERVE(hook, ...)               \
    do {                                 \
        if (IS_OBSERVED(hook))           \
            observer->hook(__VA_ARGS__); \
    } while (0)

#endif
