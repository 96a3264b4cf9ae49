/* Notes that follow clang's errors, where the cause is a missing flag or something that Heddle lacks. */
#ifndef HEDDLE_FRONTEND_HINTS_H
#define HEDDLE_FRONTEND_HINTS_H

#include <glib.h>

void hints_print(const GPtrArray *diagnostics);

#endif
