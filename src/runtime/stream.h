/* Streams: the ones that programs create, and each context's default ones: the legacy stream, and one for
 * each thread. */
#ifndef HEDDLE_STREAM_H
#define HEDDLE_STREAM_H

#include "runtime/backend.h"
#include "runtime/handles.h"

/* Hints that streams and kernel nodes keep for the program. Only a stream's priority has an effect, on a GPU.
 */
struct tuning {
    int priority, policy, carveout, domain;
    unsigned char domain_map[2];
    struct {
        void *start;
        size_t bytes;
        float ratio;
        int hit, miss;
    } window;
};

#define DEFAULT_TUNING {.policy = -1, .carveout = -1, .domain_map = {0, 1}}

/* What a stream had been told to free, when all streams together had been told of so many frees. */
struct horizon {
    uint64_t stream, frees;
};

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

static inline int stream_nearest_priority(int priority)
{
    return MAX(GREATEST_PRIORITY, MIN(priority, LEAST_PRIORITY));
}

struct stream {
    struct handle handle;
    struct queue *queue;
    enum queue_kind kind;
    struct tuning tuning;
    uint64_t id;             /* never used again */
    struct stream *next;     /* among its thread's default streams */
    struct horizon followed; /* of the last event that it waited for; the pools' lock guards it */

    /* For the layer above, which captures streams. The core only calls the function, if there is one. */
    void *capture_state;
    void (*on_destroy)(struct stream *stream);
};

enum status streams_open(void);
void streams_reset(void);

enum status stream_create(struct stream **stream, enum queue_kind kind, int priority);
enum status stream_destroy(void *handle);
enum status stream_tune(struct stream *stream, struct tuning tuning);

enum status stream_find(struct stream **stream, void *handle);
enum status stream_of_thread(struct stream **stream);
struct stream *stream_legacy(void);

/* Makes the stream's later work wait for what the other has been given so far. */
enum status stream_follow(struct stream *stream, struct stream *other);
enum status stream_wait(struct stream *stream, enum wait_mode mode);

#endif
