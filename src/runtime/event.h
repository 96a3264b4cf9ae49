/* Events: points in streams that the host and other streams can wait for, and that can be timed. */
#ifndef HEDDLE_EVENT_H
#define HEDDLE_EVENT_H

#include "runtime/stream.h"

struct event;

/* Each function but the first two checks that it was given a live event. */
enum status event_create(struct event **event, bool timed);
bool event_is_live(const struct event *event);
int event_context(const struct event *event);
enum status event_destroy(struct event *event);
enum status event_record(struct event *event, struct stream *stream);
/* Makes the stream's later work wait for the event's latest record. */
enum status event_follow(struct event *event, struct stream *stream);
enum status event_wait(struct event *event, enum patience patience);
enum status event_seconds_between(double *seconds, struct event *start, struct event *end);

void events_reset(void);

#endif
