/* The memory of one pool: chunks from the back end, cut into spans. A freed span is *pending* until its
 * stream has got to the free, and then *idle*. The pools' lock guards all of it. */
#ifndef HEDDLE_ARENA_H
#define HEDDLE_ARENA_H

#include "runtime/memory.h"
#include "runtime/stream.h"

struct span;

struct arena {
    size_t reserved;    /* bytes, in all its chunks */
    void *free_spans;   /* a tree, by stream and then by size */
    struct span *empty; /* the idle spans that are a whole chunk */
};

/* Each returns null, or memory that the stream may use from now on. The first takes what the stream has freed
 * or knows to be free, the second what is idle, and the third a new chunk. The last makes the stream wait. */
char *arena_reuse(struct arena *arena, size_t bytes, const struct stream *stream);
char *arena_take_idle(struct arena *arena, size_t bytes);
char *arena_grow(struct arena *arena, size_t bytes, const struct stream *stream, bool is_tight);
char *arena_take_pending(struct arena *arena, size_t bytes, const struct stream *stream);

/* Makes an ordinary allocation a chunk, all of which has been taken. */
bool arena_adopt(struct arena *arena, const struct allocation *allocation);
/* The span is pending until `freed`, which it takes over, has been passed. With none it is idle.
 * `before` is its stream's horizon from before the marker was placed, or zeros. */
void arena_give(const char *memory, struct marker *freed, struct horizon before);
/* Releases empty chunks while more than `kept` bytes are reserved. */
void arena_trim(struct arena *arena, size_t kept);

/* Finds pending spans that have become idle, in all arenas, and tells of each arena that gains an empty
 * chunk. It gives up after `misses` that have not, and goes on from there the next time. */
void arenas_collect(size_t misses, void (*note_empty)(struct arena *arena));

/* These two need no lock. */
bool arenas_have_pending(void);
struct horizon arenas_horizon(const struct stream *stream); /* all that it has been told to free so far */

#endif
