/* Catches the host where it must not be. Its code has no probes, so the arena's pages do the work: those of
 * device memory are always closed, and those of managed and pinned memory while work that the host has not
 * waited for uses them. */
#ifndef HEDDLE_CHECK_GUARDS_H
#define HEDDLE_CHECK_GUARDS_H

#include "check/regions.h"

#include <signal.h>

void guards_open(void);
/* Where a signal goes that the guards have no use for, or null if they never catch that signal. */
struct sigaction *guards_action_behind(int number);
/* For a system call that was given `start`, and has moved so many bytes. */
void guards_judge_call(char *start, size_t bytes, bool writes);

/* Notes what the running operation uses of a guarded region. The second closes those pages. */
void guards_touch(struct region *region, size_t offset, size_t bytes, bool writes);
void guards_close_touched(const struct operation *operation);

/* These two surround each operation. */
void guards_lend(void);
void guards_take_back(void);

/* A page that is not resident has never been written. The second defines those that have become resident, or
 * all. */
void guards_watch_first_touches(struct region *region);
void guards_note_first_touches(bool all);

/* Opens the pages of the work that the host now knows to be done. */
void guards_update(void);

#endif
