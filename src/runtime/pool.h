/* Stream-ordered allocation. Freed memory stays in its pool. Its own stream can take it again at once, in
 * pieces of any size, and so can one that has waited for a later event of that stream. Any other can once the
 * work before the free is done. */
#ifndef HEDDLE_POOL_H
#define HEDDLE_POOL_H

#include "runtime/memory.h"
#include "runtime/stream.h"

/* In the vendors' order. The first two are kept for the program, and change nothing. */
enum pool_figure {
    POOL_FOLLOWS_EVENTS,
    POOL_IS_OPPORTUNISTIC,
    POOL_ADDS_DEPENDENCIES,
    POOL_THRESHOLD, /* how many bytes it may keep when the host waits */
    POOL_RESERVED,
    POOL_RESERVED_PEAK,
    POOL_USED,
    POOL_USED_PEAK,
    POOL_FIGURES
};

/* Each function that takes a pool checks that it is a live one. */
enum status pool_create(struct pool **pool, size_t most_bytes); /* 0 for no bound */
enum status pool_destroy(struct pool *pool);
struct pool *pool_default(void);
struct pool *pool_current(void);
enum status pool_make_current(struct pool *pool);

/* Processes that have the file of a pool can import its blocks, which ipc.h does. */
enum status pool_make_shareable(struct pool *pool); /* a new one */
enum status pool_export(struct pool *pool, int *file);
enum status pool_import(struct pool **pool, int file);
uint64_t pool_token(const struct pool *pool); /* the same in every process, or 0 if it is not shared */

/* Peer access does not extend to pools: each has its own list of devices. */
enum status pool_set_access(struct pool *pool, int device, bool is_open);
enum status pool_get_access(struct pool *pool, int device, bool *is_open);
bool pool_admits(const struct pool *pool, int device); /* it need not be live */

/* `bytes` is not 0, and the memory to be freed is not null. */
enum status pool_allocate(struct pool *pool, void **memory, size_t bytes, struct stream *stream);
enum status pool_free(void *memory, struct stream *stream);
/* For memory that is no longer tracked, and that no work uses. */
void pool_take_back(const struct allocation *allocation);

enum status pool_get(struct pool *pool, enum pool_figure figure, uint64_t *value);
enum status pool_set(struct pool *pool, enum pool_figure figure, uint64_t value);
enum status pool_trim(struct pool *pool, size_t bytes);

/* Notes that the stream's later work comes after these frees. */
void pools_follow(struct stream *stream, struct horizon horizon);
/* After a wait: trims every pool to its threshold, and frees what destroyed graphs have left. */
void pools_settle(void);
/* Trims the device's pools as far as they go, and returns whether that freed anything. */
bool pools_make_room(void);
void pools_reset(bool whole_device);

#endif
