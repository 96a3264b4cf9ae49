/* Launches, and the limits that they must keep. */
#ifndef HEDDLE_RUNTIME_LAUNCH_H
#define HEDDLE_RUNTIME_LAUNCH_H

#include "runtime/device.h"
#include "runtime/module.h"
#include "runtime/stream.h"

const struct limits *function_limits(const struct function *function);
int function_max_threads(const struct function *function);
int function_max_dynamic_shared_bytes(const struct function *function);
enum status function_footprint(struct footprint *footprint, const struct function *function);

/* `arguments` points to each argument. A bad shape gives the error of the kernel's own vendor. */
enum status launch(struct function *function, const struct shape *shape, void *const *arguments,
                   struct stream *stream);

#endif
