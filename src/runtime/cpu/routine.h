/* A library's native code as a task, or on its caller's thread. */
#ifndef HEDDLE_CPU_ROUTINE_H
#define HEDDLE_CPU_ROUTINE_H

#include "runtime/backend.h"

enum status routine_submit(struct queue *queue, const struct heddle_routine *routine);
enum status routine_run_here(struct queue *queue, const char *name, void (*run)(void *data), void *data);

#endif
