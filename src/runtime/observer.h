/* How a tool watches a run. With an observer, kernels run on the CPU and carry the probes of common/probe.h.
 * Any thread may call a hook, and none is optional. */
#ifndef HEDDLE_OBSERVER_H
#define HEDDLE_OBSERVER_H

#include "common/abi.h"
#include "runtime/launch.h"
#include "runtime/memory.h"

struct observer {
    /* Returns a back end that passes its work on to `inner`, and so sees all of it. */
    const struct backend *(*wrap)(const struct backend *inner);

    /* The program's calls, before the core judges them. `configure` is the start of a <<<...>>>. */
    void (*configure)(void);
    void (*launch)(const struct function *function, const struct shape *shape);
    void (*transfer)(const struct transfer *transfer, unsigned flags);
    void (*free)(const void *memory, unsigned kinds);
    /* Their outcomes. */
    void (*track)(const struct allocation *allocation);
    void (*untrack)(const struct allocation *allocation);
    void (*fail)(const char *call, enum status status);
    void (*read_error)(void);

    /* Within the inner back end's `launch`. It may change the services, and returns what begin_run gets. */
    void *(*bind)(struct abi_launch *launch, const struct abi_kernel *code);
    /* A worker runs some of a launch's blocks between these two. */
    void (*begin_run)(void *binding);
    void (*end_run)(enum status outcome);
    /* Returns the block that has this turn, and gives the turn of each of its warps. */
    uint64_t (*begin_block)(uint64_t turn, uint8_t *warp_turns);
    /* Where the runtime can read what a kernel's pointer leads to. */
    const void *(*resolve)(const void *address);
};

/* Null, or set by a constructor before the device is opened. */
extern const struct observer *observer;

#define OBSERVE(hook, ...)                         \
    do {                                           \
        if (__builtin_expect(observer != NULL, 0)) \
            observer->hook(__VA_ARGS__);           \
    } while (0)

#endif
