/* nvcc's host compiler. NVIDIA's nvcc compiles a .cu file's host code with it, so what it does unasked counts
 * there: mpicxx finds mpi.h, and a cross compiler has another target. Clang must be told both. */
#ifndef HEDDLE_FRONTEND_HOST_COMPILER_H
#define HEDDLE_FRONTEND_HOST_COMPILER_H

#include "frontend/job.h"

/* Both results last as long as the process. */
const char *host_compiler_path(const struct job *job);
const Words *host_compiler_flags(const struct job *job); /* for clang */

/* Tells the prelude the compiler's version, if it is gcc. */
void host_compiler_add_version(const struct job *job, Words *command);

#endif
