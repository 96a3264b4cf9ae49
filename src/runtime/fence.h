/* The end of one use of graphs' memory: a marker that any number of buffers can share. */
#ifndef HEDDLE_FENCE_H
#define HEDDLE_FENCE_H

#include "runtime/stream.h"

#include <stdatomic.h>

struct fence {
    struct marker *marker;
    uint64_t stream; /* an id */
    int context;
    atomic_bool is_placed;
    atomic_size_t references;
};

/* The caller has the one reference. It submits the work, and then places the fence, which gives that up. */
enum status fence_create(struct fence **fence, const struct stream *stream);
void fence_place(struct fence *fence, struct stream *stream);

/* A null fence has been passed. */
void fence_assign(struct fence **holder, struct fence *fence);
bool fence_is_passed(const struct fence *fence);

#endif
