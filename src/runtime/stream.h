/* Streams: the ones that programs create, the legacy default stream, and each thread's default stream. */
#ifndef HEDDLE_STREAM_H
#define HEDDLE_STREAM_H

#include "runtime/backend.h"
#include "runtime/handles.h"

struct stream {
    struct handle handle;
    struct queue *queue;
    enum queue_kind kind;
    int priority; /* kept for the program; it does not change the order of work */
    uint64_t id;  /* never used again */
};

enum status streams_open(void);
void streams_reset(void);

enum status stream_create(struct stream **stream, enum queue_kind kind, int priority);
enum status stream_destroy(void *handle);

enum status stream_find(struct stream **stream, void *handle);
enum status stream_of_thread(struct stream **stream);
struct stream *stream_legacy(void);

enum status stream_wait(struct stream *stream, enum patience patience);

#endif
