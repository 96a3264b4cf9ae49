/* OpenBLAS, opened when it is first needed. */
#ifndef HEDDLE_BLAS_OPENBLAS_H
#define HEDDLE_BLAS_OPENBLAS_H

#include <stdbool.h>

/* Both say what is missing if they fail. */
bool openblas_open(void);
void *openblas_find(const char *symbol);

/* Whether it has threads of its own, as it does if the program loaded it first. */
bool openblas_is_threaded(void);

#endif
