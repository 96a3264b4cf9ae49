/* The way of one kernel from an image's bitcode to IR that is ready for the processor. */
#ifndef HEDDLE_COMPILER_PIPELINE_H
#define HEDDLE_COMPILER_PIPELINE_H

#include "compiler/cpu/target/compilation.h"

void pipeline_run(struct compilation *c);
void pipeline_run_named_passes(struct compilation *c, const char *names); /* for tests */

#endif
