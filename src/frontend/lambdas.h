/* Finds the lambdas that are marked __device__, for the traits in <heddle/lambdas.h>. Macros often hold the
 * marks, so it reads preprocessed source. */
#ifndef HEDDLE_FRONTEND_LAMBDAS_H
#define HEDDLE_FRONTEND_LAMBDAS_H

#include "frontend/base/words.h"

/* Adds the flags that define the two lists of places. They are empty if the file cannot be read. */
void lambdas_list(const char *preprocessed, Words *flags);

#endif
