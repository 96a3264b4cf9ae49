/* The Python stack of the calling thread, in a process that has an interpreter. */
#ifndef HEDDLE_CHECK_PYTHON_H
#define HEDDLE_CHECK_PYTHON_H

#include <stdbool.h>
#include <stddef.h>

bool python_is_present(void);

/* Writes the innermost frames of the user's own files that fit, as lines of a traceback; or else no text. The
 * caller holds the checker's lock. */
void python_trace(char *text, size_t size);

#endif
