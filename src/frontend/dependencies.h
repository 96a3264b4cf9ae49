/* Rules for make that list the headers of a source. */
#ifndef HEDDLE_FRONTEND_DEPENDENCIES_H
#define HEDDLE_FRONTEND_DEPENDENCIES_H

#include "frontend/job.h"

/* Where the job wants the rule for `target`; NULL for standard output. */
char *dependencies_file(const struct job *job, const char *target);

/* Adds the flags that write that rule to `file`, if the job asks for one. */
void dependencies_add_flags(const struct job *job, Words *command, const char *target, const char *file);

/* Writes the job's rule from the files of the passes, which may have read different headers. */
void dependencies_merge(const struct job *job, const char *target, const Words *rules);

#endif
