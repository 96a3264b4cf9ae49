/* Judges the host's calls: frees, copies and launches. */
#ifndef HEDDLE_CHECK_CALLS_H
#define HEDDLE_CHECK_CALLS_H

#include "check/regions.h"
#include "runtime/observer.h"

/* The hooks of runtime/observer.h. */
void calls_configure(void);
void calls_launch(const struct function *function, const struct launch_config *config);
void calls_transfer(const struct transfer *transfer, unsigned flags);
void calls_free(const void *memory, unsigned kinds);
void calls_fail(const char *call, enum status status);
void calls_read_error(void);

/* Where the launch that this thread is making was written. It then counts as made. */
const struct origin *calls_take_launch(void);
const char *calls_kernel_name(void);

/* Returns whether a region of one of these kinds starts at `memory`, and reports if not. */
bool calls_check_free(const void *memory, unsigned kinds, const struct origin *origin);
void calls_note_fault(const struct operation *operation, enum status fault);
void calls_report_leaks(void);

/* Whether all work so far was done before the call that submitted it returned; see backend.c. */
bool calls_are_in_step(void);
const struct backend *checked_backend(const struct backend *cpu,
                                      const struct observer_controls *its_controls);
extern const struct observer_controls *controls; /* those that it was given */

#endif
