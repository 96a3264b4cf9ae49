/* Stream capture: while it lasts, work given to a stream becomes nodes of a graph. */
#ifndef HEDDLE_GRAPH_CAPTURE_H
#define HEDDLE_GRAPH_CAPTURE_H

#include "runtime/event.h"
#include "runtime/graph/graph.h"

/* Both are in the vendors' order. */
enum capture_mode { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };
enum capture_state { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALID };

struct capture_view {
    enum capture_state state;
    uint64_t id;
    struct graph *graph;
    const struct nodes *frontier; /* what the stream's next node will depend on */
};

extern atomic_uint captures_in_progress;
bool capture_reaches(const struct stream *stream);

/* Whether work for this stream must go through the functions below: it is being captured, or it is the legacy
 * stream and would be ordered with one that is. They fail in the second case. */
static inline bool capture_concerns(const struct stream *stream)
{
    return captures_in_progress > 0 && capture_reaches(stream);
}

enum status capture_add(struct stream *stream, const struct work *work);
enum status capture_allocate(struct stream *stream, void **memory, size_t bytes);
enum status capture_free(struct stream *stream, void *memory);
enum status capture_record(struct stream *stream, struct event *event);
/* Gives a queue whose work, until the stream's next call, becomes one node. */
enum status capture_lend_queue(struct stream *stream, struct queue **queue);
/* For a call that cannot be captured. */
enum status capture_refuse(struct stream *stream);
/* For one that would have been, had it not failed. */
enum status capture_fail(struct stream *stream, enum status why);

/* For a stream that is concerned, or an event that is captured. The stream joins the event's capture. */
enum status capture_follow(struct stream *stream, const struct event *event);
/* For the host's use of a captured event. */
enum status capture_refuse_event(const struct event *event);

/* The graph is null for a new one. */
enum status capture_begin(struct stream *stream, enum capture_mode mode, struct graph *graph,
                          struct node *const *dependencies, size_t count);
enum status capture_end(struct stream *stream, struct graph **graph);
enum status capture_look(struct stream *stream, struct capture_view *view);
enum status capture_set_frontier(struct stream *stream, struct node *const *nodes, size_t count, bool adds);
bool capture_builds(const struct graph *graph);

/* Calls that wait or allocate behind a capture's back end it, unless the modes allow them. */
enum status capture_check_unsafe_call(void);
enum status capture_check_device_wait(void);
enum capture_mode capture_exchange_mode(enum capture_mode mode);

#endif
