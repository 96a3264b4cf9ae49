/* A program's calls on streams and events. Each is passed on to the core, or becomes a part of a graph if its
 * stream is being captured. The core knows nothing of that, so the API calls these and not the core's own. */
#ifndef HEDDLE_GRAPH_DISPATCH_H
#define HEDDLE_GRAPH_DISPATCH_H

#include "runtime/event.h"
#include "runtime/launch.h"
#include "runtime/pool.h"
#include "runtime/transfer.h"

enum status dispatch_launch(struct function *function, const struct launch_config *config,
                            void *const *arguments, struct stream *stream);
enum status dispatch_transfer(struct transfer transfer, unsigned flags, struct stream *stream);
enum status dispatch_allocate(struct pool *pool, void **memory, size_t bytes, struct stream *stream);
enum status dispatch_free(void *memory, struct stream *stream);
enum status dispatch_stream_wait(struct stream *stream, enum wait_mode mode);

/* These check that the event is a live one. */
enum status dispatch_event_record(struct event *event, struct stream *stream);
enum status dispatch_event_follow(struct event *event, struct stream *stream);
enum status dispatch_event_wait(struct event *event, enum wait_mode mode);

#endif
