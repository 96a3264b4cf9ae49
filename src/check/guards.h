/* Catches the host where it must not be. Its code has no probes, so the arena's pages do the work: those of
 * device memory are always closed, and those of managed and pinned memory while work that the host has not
 * waited for uses them. */
#ifndef HEDDLE_CHECK_GUARDS_H
#define HEDDLE_CHECK_GUARDS_H

#include "check/regions.h"

void guards_open(void);

/* Notes what the running operation uses of a guarded region. The second closes those pages. */
void guards_touch(struct region *region, size_t offset, size_t bytes, bool writes);
void guards_close_touched(const struct operation *operation);

/* Opens the pages of the work that the host now knows to be done. */
void guards_update(void);

#endif
