/* Conditionals, as nodes of the driver's own graphs. */
#ifndef HEDDLE_NVIDIA_CONDITIONALS_H
#define HEDDLE_NVIDIA_CONDITIONALS_H

#include "runtime/backend.h"

enum status conditionals_record(struct queue *queue,
                                const struct conditional *conditional); /* the back end's hook */

#endif
