/* A library's native code as a task. */
#ifndef HEDDLE_CPU_ROUTINE_H
#define HEDDLE_CPU_ROUTINE_H

#include "runtime/backend.h"

enum status routine_submit(struct queue *queue, const struct heddle_routine *routine);

#endif
