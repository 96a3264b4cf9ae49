/* Launches, and the limits that they must keep. */
#ifndef HEDDLE_RUNTIME_LAUNCH_H
#define HEDDLE_RUNTIME_LAUNCH_H

#include "runtime/device.h"
#include "runtime/module.h"
#include "runtime/stream.h"

const struct limits *function_limits(const struct function *function);
int function_max_threads(const struct function *function);
int function_max_dynamic_shared_bytes(const struct function *function);
int function_default_dynamic_shared_bytes(const struct function *function); /* were its own limit unset */
int function_carveout(const struct function *function);
bool function_fits(const struct function *function,
                   const struct launch_config *config); /* shared memory aside */
enum status function_footprint(struct footprint *footprint, const struct function *function);

/* How many blocks a multiprocessor holds at once, and the parts of that answer. */
enum status function_occupancy(int *blocks, const struct function *function, int threads,
                               size_t shared_bytes);
int function_blocks_by_threads(const struct function *function, int threads);
int function_shared_bytes_left(const struct function *function);  /* the most that may be dynamic */
int function_fixed_shared_bytes(const struct function *function); /* that a block takes besides */

/* `arguments` points to each argument. A bad configuration gives the error of the kernel's own vendor. */
enum status launch_check(const struct function *function, const struct launch_config *config,
                         void *const *arguments);
/* For a graph's kernel, which was checked when it was added. */
enum status launch_again(const struct function *function, const struct launch_config *config,
                         void *const *arguments, struct queue *queue);
/* The stream and the function belong to one context. */
enum status launch(struct function *function, const struct launch_config *config, void *const *arguments,
                   struct stream *stream);

#endif
