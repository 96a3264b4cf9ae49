/* Turns one source into what the job's goal asks for: an object, unless the goal stops earlier. */
#ifndef HEDDLE_FRONTEND_COMPILE_H
#define HEDDLE_FRONTEND_COMPILE_H

#include "frontend/job.h"

/* `output` is NULL for standard output. `target` is what a rule for make is about. */
bool compile_source(struct job *job, const struct input *source, const char *output, const char *target);

#endif
