/* Runs the grids that kernels launch. */
#ifndef HEDDLE_WAVES_H
#define HEDDLE_WAVES_H

#include "runtime/cpu/requests.h"

/* Readies the task of a grid that the host launches, and whose kernel may launch others. */
void waves_adopt(struct grid *grid);

/* Kernel code calls this to run what it has launched so far, tail launches aside, on its own thread. */
void waves_run_at_once(struct requester *parent);

#endif
