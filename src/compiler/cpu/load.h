/* Reads one kernel of an image. */
#ifndef HEDDLE_COMPILER_LOAD_H
#define HEDDLE_COMPILER_LOAD_H

#include "compiler/cpu/target/compilation.h"

void load_kernel(struct compilation *c, const void *bytes, size_t size, const char *name);

#endif
