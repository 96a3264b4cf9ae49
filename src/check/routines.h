/* The libraries' code has no probes. What a call says it will use is checked as a whole, and its results
 * count as written. */
#ifndef HEDDLE_CHECK_ROUTINES_H
#define HEDDLE_CHECK_ROUTINES_H

#include "runtime/backend.h"

void routines_note_call(const char *name);
/* If the routine has no right to the patch, the first returns null and the second abandons it. */
void *routines_locate(const struct heddle_patch *patch);
void *routines_reach(const struct heddle_patch *patch);

#endif
