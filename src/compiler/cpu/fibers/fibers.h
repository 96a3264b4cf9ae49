/* The passes that make code for the fiber executor. Each file introduces its own. */
#ifndef HEDDLE_COMPILER_FIBERS_H
#define HEDDLE_COMPILER_FIBERS_H

#include "compiler/cpu/target/target.h"

void add_switch_points(struct compilation *c);
void add_task_switch_points(struct compilation *c); /* in its place, for BANG C */
void lower_to_threads(struct compilation *c);

#endif
