/* Events: points in streams that the host and other streams can wait for, and that can be timed. */
#ifndef HEDDLE_EVENT_H
#define HEDDLE_EVENT_H

#include "runtime/sharing.h"
#include "runtime/stream.h"

struct event;

enum event_kind { EVENT_TIMED, EVENT_UNTIMED, EVENT_SHARED /* by processes, and untimed */ };

enum status event_create(struct event **event, enum event_kind kind);
enum status event_open(struct event **event, const struct ipc_handle *handle);
bool event_is_live(const struct event *event);
/* These three check that they were given live events. */
enum status event_export(struct ipc_handle *handle, const struct event *event);
enum status event_destroy(struct event *event);
enum status event_seconds_between(double *seconds, struct event *start, struct event *end);

/* The rest need a live one. */
int event_context(const struct event *event);
enum status event_record(struct event *event, struct stream *stream); /* of the same context */
bool event_was_recorded(const struct event *event);
/* Makes the stream's later work wait for the event's latest record. */
enum status event_follow(struct event *event, struct stream *stream);
enum status event_wait(struct event *event, enum wait_mode mode);

/* The id of the capture in which it was last recorded, or 0. Such an event has no time. */
uint64_t event_capture(const struct event *event);
void event_set_capture(struct event *event, uint64_t capture);

void events_reset(void);

#endif
