/* Turns one source into what the job's goal asks for: an object, unless the goal stops earlier. */
#ifndef HEDDLE_DRIVER_COMPILE_H
#define HEDDLE_DRIVER_COMPILE_H

#include "driver/job.h"

/* `output` is NULL for standard output. `target` is what a rule for make is about. */
bool compile_source(struct job *job, const struct input *source, const char *output, const char *target);

#endif
