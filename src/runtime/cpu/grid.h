/* A launch as a task, whose units are its blocks. */
#ifndef HEDDLE_GRID_H
#define HEDDLE_GRID_H

#include "runtime/backend.h"

enum status grid_launch(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                        const struct shape *shape, void *const *arguments);

#endif
