#include "runtime/pool.h"

#include "runtime/arena.h"
#include "runtime/device.h"
#include "runtime/graph_memory.h"
#include "runtime/ipc.h"
#include "runtime/ipc_files.h"
#include "runtime/observer.h"
#include "runtime/peers.h"

#include <assert.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

/* So that no call costs more for there being many frees that wait. */
enum { MISSES_IN_ALLOCATION = 4, MISSES_AFTER_WAIT = 64 };

struct pool {
    struct arena arena;
    const void *self;
    UT_hash_handle hh;
    uint64_t figures[POOL_FIGURES]; /* but the arena knows what is reserved */
    size_t most_bytes;              /* in use at once, or 0 */
    int device;
    atomic_uint peers; /* a bit for each other device that may use its memory */
    bool destroyed;    /* it stays until its last chunk has gone */
    bool has_surplus;  /* perhaps, and is in that list */
    struct pool *next_with_surplus;
    struct ipc_file file; /* empty: it stands for a pool that processes share, and its token names that */
    bool is_imported;     /* it has only the token, and no memory of its own */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool defaults[MAX_DEVICES], *created;
static struct pool *_Atomic chosen[MAX_DEVICES]; /* null for the default */
static struct pool *_Atomic with_surplus;

static bool is_default(const struct pool *pool)
{
    return (uintptr_t)pool - (uintptr_t)defaults < sizeof defaults;
}

static bool is_live(const struct pool *wanted)
{
    struct pool *pool = NULL;
    if (is_default(wanted))
        return wanted->self == wanted;
    HASH_FIND_PTR(created, &wanted, pool);
    return pool && !pool->destroyed;
}

static struct pool *set_up(struct pool *pool)
{
    *pool = (struct pool){
        .self = pool,
        .figures = {[POOL_FOLLOWS_EVENTS] = 1, [POOL_IS_OPPORTUNISTIC] = 1, [POOL_ADDS_DEPENDENCIES] = 1},
        .device = device_current()};
    return pool;
}

static struct pool *find_default(void)
{
    struct pool *pool = &defaults[device_current()];
    return pool->self ? pool : set_up(pool);
}

static void note_peaks(struct pool *pool)
{
    pool->figures[POOL_RESERVED_PEAK] = MAX(pool->figures[POOL_RESERVED_PEAK], pool->arena.reserved);
    pool->figures[POOL_USED_PEAK] = MAX(pool->figures[POOL_USED_PEAK], pool->figures[POOL_USED]);
}

/* For whatever may have left it with more than its threshold, and with chunks that can go. */
static void note_surplus(struct arena *arena)
{
    struct pool *pool = (struct pool *)arena;
    if (pool->has_surplus)
        return;
    pool->has_surplus = true;
    pool->next_with_surplus = with_surplus;
    with_surplus = pool;
}

static void trim(struct pool *pool, size_t kept)
{
    ON_DEVICE(pool->device);
    arena_trim(&pool->arena, kept);
}

/* The checker remembers the pool of memory that has been freed. */
static void release_surplus(void)
{
    for (struct pool *pool; (pool = with_surplus);) {
        with_surplus = pool->next_with_surplus;
        pool->has_surplus = false;
        trim(pool, pool->figures[POOL_THRESHOLD]);
        if (pool->destroyed && pool->arena.reserved == 0 && !IS_OBSERVED(track)) {
            HASH_DEL(created, pool); // NOLINT(clang-analyzer-core.NullDereference): it is in the table
            free(pool);
        }
    }
}

enum status pool_create(struct pool **pool, size_t most_bytes)
{
    struct pool *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    set_up(made)->most_bytes = most_bytes;
    HOLD(&lock);
    HASH_ADD_PTR(created, self, made);
    if (!made->hh.tbl) {
        free(made);
        return STATUS_MemoryAllocation;
    }
    *pool = made;
    return STATUS_OK;
}

enum status pool_make_shareable(struct pool *pool)
{
    HOLD(&lock);
    return ipc_file_create(&pool->file, 0);
}

enum status pool_export(struct pool *pool, int *file)
{
    HOLD(&lock);
    REQUIRE(is_live(pool) && pool->file.token && !pool->is_imported, InvalidValue);
    *file = fcntl(pool->file.descriptor, F_DUPFD_CLOEXEC, 0);
    return *file >= 0 ? STATUS_OK : STATUS_OperatingSystem;
}

enum status pool_import(struct pool **pool, int file)
{
    uint64_t token = ipc_file_token(file);
    REQUIRE(token, InvalidValue);
    TRY(pool_create(pool, 0));
    HOLD(&lock);
    (*pool)->file.token = token;
    (*pool)->is_imported = true;
    return STATUS_OK;
}

uint64_t pool_token(const struct pool *pool)
{
    HOLD(&lock);
    return is_live(pool) ? pool->file.token : 0;
}

enum status pool_destroy(struct pool *pool)
{
    HOLD(&lock);
    REQUIRE(is_live(pool) && !is_default(pool), InvalidValue);
    pool->destroyed = true;
    if (pool->file.token && !pool->is_imported)
        close(pool->file.descriptor);
    pool->figures[POOL_THRESHOLD] = 0;
    if (chosen[pool->device] == pool)
        chosen[pool->device] = NULL;
    note_surplus(&pool->arena);
    arenas_collect(MISSES_IN_ALLOCATION, note_surplus);
    release_surplus();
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
    REQUIRE(is_live(pool) && !pool->is_imported && pool->device == device_current(), InvalidValue);
    chosen[pool->device] = pool;
    return STATUS_OK;
}

bool pool_admits(const struct pool *pool, int device)
{
    return device == pool->device || pool->peers >> device & 1;
}

enum status pool_set_access(struct pool *pool, int device, bool is_open)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    if (device == pool->device)
        return is_open ? STATUS_OK : STATUS_InvalidDevice;
    if (is_open && backend->link && !peers_reach(context_on(device), pool->device)) {
        IN_CONTEXT(context_on(device)); /* on a card, blocks are plain allocations of the primary context */
        TRY(peers_link(pool->device, true));
    }
    pool->peers = (pool->peers & ~(1U << device)) | (unsigned)is_open << device;
    return STATUS_OK;
}

enum status pool_get_access(struct pool *pool, int device, bool *is_open)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    *is_open = pool_admits(pool, device);
    return STATUS_OK;
}

/* Gives up what the device's pools are only keeping, whatever their thresholds. */
static bool release_all_empty(void)
{
    arenas_collect(SIZE_MAX, note_surplus);
    struct pool *pool = find_default(), *next;
    bool has_released = pool->arena.empty;
    trim(pool, 0);
    HASH_ITER (hh, created, pool, next)
        if (pool->device == device_current()) {
            has_released |= pool->arena.empty != NULL;
            trim(pool, 0);
        }
    return has_released;
}

static char *obtain(struct pool *pool, size_t bytes, const struct stream *stream)
{
    struct arena *arena = &pool->arena;
    char *memory = arena_reuse(arena, bytes, stream);
    if (memory)
        return memory;
    arenas_collect(MISSES_IN_ALLOCATION, note_surplus);
    memory = arena_take_idle(arena, bytes);
    if (memory)
        return memory;
    memory = arena_grow(arena, bytes, stream, pool->most_bytes > 0);
    trim(pool, pool->figures[POOL_THRESHOLD]);
    if (!memory && release_all_empty())
        memory = arena_grow(arena, bytes, stream, true);
    if (!memory && pool->figures[POOL_ADDS_DEPENDENCIES])
        memory = arena_take_pending(arena, bytes, stream);
    return memory;
}

static struct marker *mark(const struct stream *stream)
{
    IN_CONTEXT(stream->handle.context);
    struct marker *marker = backend->create_marker();
    if (!marker || backend->place_marker(stream->queue, marker) == STATUS_OK)
        return marker;
    backend->destroy_marker(marker);
    return NULL;
}

/* The memory is null if there was none, and otherwise it is the caller's to give back if this fails. */
static enum status try_to_allocate(struct pool *pool, void **memory, size_t bytes,
                                   const struct stream *stream)
{
    HOLD(&lock);
    REQUIRE(is_live(pool) && !pool->is_imported, InvalidValue);
    REQUIRE(!pool->most_bytes || bytes <= pool->most_bytes - pool->figures[POOL_USED], MemoryAllocation);
    ON_DEVICE(pool->device);
    struct allocation block = {obtain(pool, bytes, stream), bytes, MEMORY_DEVICE, .pool = pool,
                               .context = pool->device};
    *memory = block.start;
    REQUIRE(block.start && memory_track(&block) == STATUS_OK, MemoryAllocation);
    pool->figures[POOL_USED] += bytes;
    note_peaks(pool);
    return STATUS_OK;
}

/* The stream's earlier work may still be using it. */
static void give_back_unused(struct pool *pool, void **memory, const struct stream *stream)
{
    backend->wait(stream->queue, BLOCK);
    HOLD(&lock);
    arena_give(*memory, NULL, (struct horizon){0});
    note_surplus(&pool->arena);
    *memory = NULL;
}

enum status pool_allocate(struct pool *pool, void **memory, size_t bytes, struct stream *stream)
{
    assert(bytes > 0);
    *memory = NULL;
    enum status status = try_to_allocate(pool, memory, bytes, stream);
    if (status == STATUS_MemoryAllocation && !*memory && arenas_have_pending()) {
        IN_CONTEXT(stream->handle.context);
        TRY(device_synchronise());
        status = try_to_allocate(pool, memory, bytes, stream);
    }
    if (status && *memory)
        give_back_unused(pool, memory, stream);
    return status;
}

/* Memory from cudaMalloc goes to its device's default pool. */
static enum status shelve(void *memory, struct marker *freed, struct horizon before)
{
    HOLD(&lock);
    struct allocation block;
    unsigned kinds = MEMORY_KIND(DEVICE) | MEMORY_KIND(MANAGED);
    REQUIRE(memory_find(memory, &block) && block.start == memory && kinds & 1U << block.kind, InvalidValue);
    REQUIRE(!(block.flags & ALLOCATION_BORROWED), InvalidValue);
    if (block.pool) {
        block.pool->figures[POOL_USED] -= block.bytes;
    } else {
        ON_DEVICE(context_device(block.context));
        REQUIRE(arena_adopt(&find_default()->arena, &block), MemoryAllocation);
        note_peaks(find_default());
    }
    memory_untrack(memory, kinds, &block);
    arena_give(memory, freed, before);
    return STATUS_OK;
}

enum status pool_free(void *memory, struct stream *stream)
{
    OBSERVE(free, memory, MEMORY_KIND(DEVICE) | MEMORY_KIND(MANAGED));
    enum status status;
    if (graph_buffer_take_back_in(stream, memory, &status))
        return status;
    struct allocation block;
    if (memory_find(memory, &block) && block.flags & ALLOCATION_IMPORTED)
        return ipc_free_block(memory, stream);
    struct horizon before = arenas_horizon(stream);
    struct marker *freed = mark(stream);
    REQUIRE(freed, MemoryAllocation);
    status = shelve(memory, freed, before);
    if (status)
        backend->destroy_marker(freed);
    return status;
}

void pool_take_back(const struct allocation *allocation)
{
    HOLD(&lock);
    allocation->pool->figures[POOL_USED] -= allocation->bytes;
    arena_give(allocation->start, NULL, (struct horizon){0});
    note_surplus(&allocation->pool->arena);
    release_surplus();
}

enum status pool_get(struct pool *pool, enum pool_figure figure, uint64_t *value)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    *value = figure == POOL_RESERVED ? pool->arena.reserved : pool->figures[figure];
    return STATUS_OK;
}

/* A peak that is set to 0 starts again from the present amount. */
enum status pool_set(struct pool *pool, enum pool_figure figure, uint64_t value)
{
    HOLD(&lock);
    bool is_peak = figure == POOL_RESERVED_PEAK || figure == POOL_USED_PEAK;
    REQUIRE(is_live(pool) && (figure <= POOL_THRESHOLD || (is_peak && value == 0)), InvalidValue);
    pool->figures[figure] = value;
    note_peaks(pool);
    note_surplus(&pool->arena);
    return STATUS_OK;
}

enum status pool_trim(struct pool *pool, size_t bytes)
{
    HOLD(&lock);
    REQUIRE(is_live(pool), InvalidValue);
    arenas_collect(SIZE_MAX, note_surplus);
    trim(pool, bytes);
    return STATUS_OK;
}

void pools_follow(struct stream *stream, struct horizon horizon)
{
    if (horizon.frees == 0 || horizon.stream == 0 || horizon.stream == stream->id)
        return;
    HOLD(&lock);
    stream->followed = horizon;
}

void pools_settle(void)
{
    graph_memory_settle();
    if (!arenas_have_pending() && !with_surplus)
        return;
    HOLD(&lock);
    arenas_collect(MISSES_AFTER_WAIT, note_surplus);
    release_surplus();
}

bool pools_make_room(void)
{
    HOLD(&lock);
    return release_all_empty();
}

static void drop_thresholds(void)
{
    struct pool *pool, *next;
    find_default()->figures[POOL_THRESHOLD] = 0;
    HASH_ITER (hh, created, pool, next)
        if (pool->device == device_current())
            pool->figures[POOL_THRESHOLD] = 0;
}

/* The markers of the context's frees must go before it does, and so must memory that came from it. */
void pools_reset(bool whole_device)
{
    HOLD(&lock);
    if (whole_device) {
        drop_thresholds();
        chosen[device_current()] = NULL;
    }
    release_all_empty();
    release_surplus();
}
