#include "runtime/pool.h"

#include "runtime/device.h"
#include "runtime/graph/blocks.h"
#include "runtime/graph/capture.h"
#include "runtime/observer.h"

#include <stdatomic.h>

struct pool {
    struct pool *next;
    uint64_t figures[POOL_FIGURES];
    size_t most_bytes; /* in use at once, or 0 */
    int device;
    atomic_uint guests; /* a bit for each other device that may use its blocks */
    bool destroyed;     /* it stays in the list, as its blocks may outlive it */
};

struct spare {
    struct spare *prev, *next;
    struct allocation allocation;
    struct marker *freed;
    uint64_t stream;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool defaults[MAX_DEVICES], *pools;
static struct pool *_Atomic chosen[MAX_DEVICES]; /* null for the default */
static struct spare *spares;
static atomic_size_t spare_count;

static bool is_live(const struct pool *wanted)
{
    for (const struct pool *pool = pools; pool; pool = pool->next)
        if (pool == wanted)
            return !pool->destroyed;
    return false;
}

static struct pool *add(struct pool *pool)
{
    *pool = (struct pool){
        .figures = {[POOL_FOLLOWS_EVENTS] = 1, [POOL_IS_OPPORTUNISTIC] = 1, [POOL_ADDS_DEPENDENCIES] = 1},
        .device = device_current()};
    LL_PREPEND(pools, pool);
    return pool;
}

static struct pool *find_default(void)
{
    struct pool *pool = &defaults[device_current()];
    return is_live(pool) ? pool : add(pool);
}

/* Each amount is followed by its peak. */
static void account(struct pool *pool, enum pool_figure amount, int64_t change)
{
    pool->figures[amount] += change;
    pool->figures[amount + 1] = MAX(pool->figures[amount + 1], pool->figures[amount]);
}

static bool is_idle(const struct spare *spare)
{
    return backend->wait_for_marker(spare->freed, POLL) != STATUS_NotReady;
}

static char *take(struct spare *spare)
{
    char *memory = spare->allocation.start;
    DL_DELETE(spares, spare);
    spare_count--;
    backend->destroy_marker(spare->freed);
    free(spare);
    return memory;
}

static void trim(struct pool *pool, size_t bytes)
{
    struct spare *spare, *next;
    DL_FOREACH_SAFE (spares, spare, next) {
        struct allocation block = spare->allocation;
        if (block.pool == pool && pool->figures[POOL_RESERVED] > bytes && is_idle(spare)) {
            account(pool, POOL_RESERVED, -(int64_t)block.bytes);
            backend->release(block.kind, take(spare), block.bytes);
        }
    }
}

enum status pool_create(struct pool **pool, size_t most_bytes)
{
    *pool = malloc(sizeof **pool);
    REQUIRE(*pool, MemoryAllocation);
    HOLD(&lock);
    add(*pool)->most_bytes = most_bytes;
    return STATUS_OK;
}

enum status pool_destroy(struct pool *pool)
{
    HOLD(&lock);
    REQUIRE(is_live(pool) && pool != &defaults[pool->device], InvalidValue);
    pool->destroyed = true;
    pool->figures[POOL_THRESHOLD] = 0;
    if (chosen[pool->device] == pool)
        chosen[pool->device] = NULL;
    return STATUS_OK;
}

struct pool *pool_default(void)
{
    HOLD(&lock);
    return find_default();
}

struct pool *pool_current(void)
{
    struct pool *pool = chosen[device_current()];
    return pool ? pool : pool_default();
}

enum status pool_make_current(struct pool *pool)
{
    HOLD(&lock);
    REQUIRE(is_live(pool) && pool->device == device_current(), InvalidValue);
    chosen[pool->device] = pool;
    return STATUS_OK;
}

bool pool_admits(const struct pool *pool, int device)
{
    return device == pool->device || pool->guests >> device & 1;
}

enum status pool_set_access(struct pool *pool, int device, bool is_open)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    if (device == pool->device)
        return is_open ? STATUS_OK : STATUS_InvalidDevice;
    if (is_open && backend->link && !device_reaches(device, pool->device)) {
        ON_DEVICE(device); /* on a card, blocks are plain allocations */
        TRY(device_link(pool->device, true));
    }
    pool->guests = (pool->guests & ~(1U << device)) | (unsigned)is_open << device;
    return STATUS_OK;
}

enum status pool_get_access(struct pool *pool, int device, bool *is_open)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    *is_open = pool_admits(pool, device);
    return STATUS_OK;
}

static char *obtain(struct pool *pool, size_t bytes, const struct stream *stream)
{
    struct spare *spare;
    DL_FOREACH (spares, spare)
        if (spare->allocation.pool == pool && spare->allocation.bytes == bytes &&
            spare->allocation.kind == MEMORY_DEVICE && (spare->stream == stream->id || is_idle(spare)))
            return take(spare);
    trim(pool, pool->figures[POOL_THRESHOLD]);
    char *memory = backend->allocate(MEMORY_DEVICE, bytes);
    if (memory)
        account(pool, POOL_RESERVED, (int64_t)bytes);
    return memory;
}

static enum status try_to_allocate(struct pool *pool, void **memory, size_t bytes,
                                   const struct stream *stream)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    REQUIRE(!pool->most_bytes || bytes <= pool->most_bytes - pool->figures[POOL_USED], MemoryAllocation);
    ON_DEVICE(pool->device);
    struct allocation block = {obtain(pool, bytes, stream), bytes, MEMORY_DEVICE, .pool = pool,
                               .device = pool->device};
    REQUIRE(block.start, MemoryAllocation);
    if (memory_track(&block)) {
        account(pool, POOL_RESERVED, -(int64_t)bytes);
        backend->release(block.kind, block.start, bytes);
        return STATUS_MemoryAllocation;
    }
    account(pool, POOL_USED, (int64_t)bytes);
    *memory = block.start;
    return STATUS_OK;
}

enum status pool_allocate(struct pool *pool, void **memory, size_t bytes, struct stream *stream)
{
    *memory = NULL;
    if (bytes == 0)
        return STATUS_OK;
    if (capture_concerns(stream))
        return capture_allocate(stream, memory, bytes);
    TRY(capture_check_unsafe_call());
    enum status status = try_to_allocate(pool, memory, bytes, stream);
    if (status != STATUS_MemoryAllocation || spare_count == 0)
        return status;
    TRY(device_synchronise());
    TRY(pool_trim(pool, 0));
    return try_to_allocate(pool, memory, bytes, stream);
}

static enum status shelve(struct spare *spare, void *memory, const struct stream *stream)
{
    ON_DEVICE(stream->handle.device);
    spare->freed = backend->create_marker();
    REQUIRE(spare->freed, MemoryAllocation);
    TRY(backend->place_marker(stream->queue, spare->freed));
    struct allocation *block = &spare->allocation;
    REQUIRE(memory_untrack(memory, MEMORY_KIND(DEVICE) | MEMORY_KIND(MANAGED), block), InvalidValue);
    spare->stream = stream->id;
    HOLD(&lock);
    if (block->pool) {
        account(block->pool, POOL_USED, -(int64_t)block->bytes);
    } else {
        device_select(block->device);
        block->pool = find_default();
        account(block->pool, POOL_RESERVED, (int64_t)block->bytes);
    }
    DL_PREPEND(spares, spare);
    spare_count++;
    return STATUS_OK;
}

enum status pool_free(void *memory, struct stream *stream)
{
    if (!memory)
        return STATUS_OK;
    if (capture_concerns(stream))
        return capture_free(stream, memory);
    TRY(capture_check_unsafe_call());
    OBSERVE(free, memory, MEMORY_KIND(DEVICE) | MEMORY_KIND(MANAGED));
    enum status outcome;
    if (block_take_back(memory, &outcome))
        return outcome;
    struct spare *spare = calloc(1, sizeof *spare);
    REQUIRE(spare, MemoryAllocation);
    enum status status = shelve(spare, memory, stream);
    if (status) {
        if (spare->freed)
            backend->destroy_marker(spare->freed);
        free(spare);
    }
    return status;
}

void pool_forget(const struct allocation *allocation)
{
    HOLD(&lock);
    account(allocation->pool, POOL_USED, -(int64_t)allocation->bytes);
    account(allocation->pool, POOL_RESERVED, -(int64_t)allocation->bytes);
}

enum status pool_get(struct pool *pool, enum pool_figure figure, uint64_t *value)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    *value = pool->figures[figure];
    return STATUS_OK;
}

enum status pool_set(struct pool *pool, enum pool_figure figure, uint64_t value)
{
    HOLD(&lock);
    bool is_peak = figure == POOL_RESERVED_PEAK || figure == POOL_USED_PEAK;
    REQUIRE(is_live(pool) && (figure <= POOL_THRESHOLD || (is_peak && value == 0)), InvalidValue);
    pool->figures[figure] = value;
    return STATUS_OK;
}

enum status pool_trim(struct pool *pool, size_t bytes)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    trim(pool, bytes);
    return STATUS_OK;
}

void pools_settle(void)
{
    if (spare_count == 0)
        return;
    HOLD(&lock);
    for (struct pool *pool = pools; pool; pool = pool->next)
        trim(pool, pool->figures[POOL_THRESHOLD]);
}

void pools_reset(void)
{
    HOLD(&lock);
    for (struct pool *pool = pools; pool; pool = pool->next)
        if (pool->device == device_current()) {
            pool->figures[POOL_THRESHOLD] = 0;
            trim(pool, 0);
        }
    chosen[device_current()] = NULL;
}
