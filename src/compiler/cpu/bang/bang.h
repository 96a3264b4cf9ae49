/* The passes for BANG C's kernels alone. Each file introduces its own. */
#ifndef HEDDLE_COMPILER_BANG_H
#define HEDDLE_COMPILER_BANG_H

#include "compiler/cpu/target/target.h"

bool is_bang_kernel(LLVMValueRef kernel);

void prepare_tasks(struct compilation *c);
void declare_on_chip_variables(struct compilation *c); /* a part of that */
void expand_task_variables(struct compilation *c);
void place_on_chip_variables(struct compilation *c);
void vectorise_intrinsics(struct compilation *c);

#endif
