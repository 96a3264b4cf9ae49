/* Keeps a source's leading run of #include lines precompiled, with the prelude, as clangd does. Libraries
 * such as CuPy give NVRTC thousands of small kernels, each behind the same long headers. */
#ifndef HEDDLE_FRONTEND_PREAMBLE_H
#define HEDDLE_FRONTEND_PREAMBLE_H

#include "frontend/job.h"

/* Adds the flags that include the preamble to the device pass's `command`, and returns the path of a copy of
 * the source without it. Or it does nothing, and returns NULL. */
char *preamble_precompile(const struct job *job, const char *source, Words *command);

#endif
