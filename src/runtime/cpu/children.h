/* Runs the grids that kernels launch. */
#ifndef HEDDLE_CHILDREN_H
#define HEDDLE_CHILDREN_H

#include "runtime/cpu/requests.h"

/* Readies the task of a grid that the host launches, and whose kernel may launch others. */
void children_allow(struct grid *grid);

/* Kernel code calls this to run what it has launched so far, tail launches aside, on its own thread. */
void children_run_at_once(struct requester *parent);

#endif
