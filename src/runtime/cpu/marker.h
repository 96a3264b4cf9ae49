/* Markers, and the clock that they read. It stands still while the device is idle for want of a kernel that
 * is being compiled, so a program that times its first launch sees the kernel alone. */
#ifndef HEDDLE_MARKER_H
#define HEDDLE_MARKER_H

#include "runtime/cpu/order.h"

/* The back end's hooks. */
struct marker *marker_create(void);
void marker_destroy(struct marker *marker);
enum status marker_place(struct queue *queue, struct marker *marker);
enum status marker_follow(struct queue *queue, struct marker *marker);
double marker_seconds_between(struct marker *start, struct marker *end);

/* Bracket a compilation. */
uint64_t marker_stop_clock(void);
void marker_restart_clock(uint64_t stopped);

/* These need the scheduler's lock. */
struct scope marker_scope(const struct marker *marker);
void marker_pass(struct marker *marker, uint64_t ticket);
void marker_note_idle(void);

#endif
