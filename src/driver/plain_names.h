/* Older BANG C programs declare a kernel as a plain function in a file for g++, and launch it by its address.
 */
#ifndef HEDDLE_DRIVER_PLAIN_NAMES_H
#define HEDDLE_DRIVER_PLAIN_NAMES_H

#include "driver/job.h"

/* Gives each kernel in the object the name that such a declaration has, in place of clang's for its stub. */
bool plain_names_give(const struct job *job, const char *object);

#endif
