/* A copy or a fill as a task, whose subtasks are equal shares of its bytes. */
#ifndef HEDDLE_COPY_H
#define HEDDLE_COPY_H

#include "runtime/backend.h"

enum status copy_submit(struct queue *queue, const struct transfer *transfer);

#endif
