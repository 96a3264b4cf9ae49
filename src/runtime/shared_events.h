/* Events that processes share, for a back end that has none. Each counts its records in shared memory. A host
 * function marks a record as passed, and another holds a queue until then. */
#ifndef HEDDLE_SHARED_EVENTS_H
#define HEDDLE_SHARED_EVENTS_H

#include "runtime/sharing.h"

struct shared_event;

enum status shared_event_create(struct shared_event **event);
enum status shared_event_open(struct shared_event **event, const struct ipc_handle *handle);
void shared_event_export(struct ipc_handle *handle, const struct shared_event *event);
void shared_event_release(struct shared_event *event);

enum status shared_event_record(struct shared_event *event, struct queue *queue);
/* These two concern its latest record, in any process. */
enum status shared_event_follow(struct shared_event *event, struct queue *queue);
enum status shared_event_wait(struct shared_event *event, enum wait_mode mode);

#endif
