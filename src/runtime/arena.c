/* Best fit, with neighbours merged as they are freed. */
#include "runtime/arena.h"

#include "runtime/device.h"
#include "runtime/observer.h"

#include <search.h>
#include <stdatomic.h>

#define LINE ((size_t)256)
/* Whatever lies in a chunk keeps all of it, so a large empty one is not broken into for very little. */
#define SMALL_CHUNK (32 * MIB)
enum { LEAST_SHARE = 16, MAX_TRIES = 16 };

struct span {
    struct arena *arena;
    char *start;
    size_t bytes;
    enum memory_kind kind;
    bool is_reusable;            /* not if it is managed, or goes with a context that the program created */
    struct span *lower, *higher; /* in its chunk */
    bool is_free;
    struct horizon freed_at;  /* zeros if it is idle */
    struct marker *freed;     /* while it is pending */
    struct span *prev, *next; /* among the pending, or the empty */
    UT_hash_handle hh;        /* while it is taken */
};

/* A search for the free spans on either side of a key. */
struct probe {
    struct span key;
    struct span *below, *above;
};

static struct span *taken, *pending;
static atomic_size_t pending_count;
static _Atomic uint64_t frees;

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare(const void *first, const void *second)
{
    const struct span *a = first, *b = second;
    if (a->freed_at.stream != b->freed_at.stream)
        return order(a->freed_at.stream, b->freed_at.stream);
    if (a->bytes != b->bytes)
        return order(a->bytes, b->bytes);
    if (a->freed_at.frees != b->freed_at.frees)
        return order(a->freed_at.frees, b->freed_at.frees);
    return order((uintptr_t)a->start, (uintptr_t)b->start);
}

static int narrow(const void *key, const void *node)
{
    struct probe *probe = (struct probe *)key;
    struct span *span = (struct span *)node;
    int side = compare(&probe->key, span) < 0 ? -1 : 1;
    if (span->freed_at.stream == probe->key.freed_at.stream)
        *(side < 0 ? &probe->above : &probe->below) = span;
    return side;
}

static struct probe probe_at(const struct arena *arena, struct span key)
{
    struct probe probe = {.key = key};
    tfind(&probe, &arena->free_spans, narrow);
    return probe;
}

static struct probe probe_for(const struct arena *arena, size_t bytes, uint64_t stream)
{
    return probe_at(arena, (struct span){.bytes = bytes, .freed_at.stream = stream});
}

static bool is_whole(const struct span *span)
{
    return !span->lower && !span->higher;
}

/* One for which the tree has no room is not found again, but it is still merged and released. */
static void file(struct span *span)
{
    span->is_free = true;
    if (span->is_reusable)
        tsearch(span, &span->arena->free_spans, compare);
    if (span->freed) {
        DL_APPEND(pending, span);
        pending_count++;
    } else if (is_whole(span)) {
        DL_APPEND(span->arena->empty, span);
    }
}

static void unfile(struct span *span)
{
    span->is_free = false;
    tdelete(span, &span->arena->free_spans, compare);
    if (span->freed) {
        DL_DELETE(pending, span);
        pending_count--;
    } else if (is_whole(span)) {
        DL_DELETE(span->arena->empty, span);
    }
}

static void forget_free(struct span *span)
{
    if (span->freed)
        backend->destroy_marker(span->freed);
    span->freed = NULL;
    span->freed_at = (struct horizon){0};
}

static bool is_within(const struct span *span, struct horizon horizon)
{
    return !span->freed || (span->freed_at.stream == horizon.stream && span->freed_at.frees <= horizon.frees);
}

/* The span's own free stands for any that came before it in its stream. */
static void absorb(struct span *span, struct span *neighbour, struct horizon before)
{
    if (!neighbour || !neighbour->is_free || !is_within(neighbour, before))
        return;
    unfile(neighbour);
    forget_free(neighbour);
    span->bytes += neighbour->bytes;
    if (neighbour == span->lower) {
        span->start = neighbour->start;
        span->lower = neighbour->lower;
        if (span->lower)
            span->lower->higher = span;
    } else {
        span->higher = neighbour->higher;
        if (span->higher)
            span->higher->lower = span;
    }
    free(neighbour);
}

static void merge_and_file(struct span *span, struct horizon before)
{
    absorb(span, span->lower, before);
    absorb(span, span->higher, before);
    file(span);
}

/* A gap follows each allocation, so a pointer to its end is not also a pointer to the next. An odd number of
 * lines keeps arrays of one size out of each other's cache sets. */
static void split(struct span *span, size_t bytes)
{
    size_t front = ((howmany(bytes, LINE) + 1) | 1) * LINE;
    struct span *rest = span->bytes >= front + LINE ? malloc(sizeof *rest) : NULL;
    if (!rest)
        return;
    *rest = *span;
    rest->start += front;
    rest->bytes -= front;
    rest->lower = span;
    if (rest->higher)
        rest->higher->lower = rest;
    span->higher = rest;
    span->bytes = front;
    span->freed = NULL;
    file(rest);
}

static bool hand_out(struct span *span)
{
    HASH_ADD_PTR(taken, start, span);
    return span->hh.tbl;
}

static char *take(struct span *span, size_t bytes)
{
    if (!span || !hand_out(span))
        return NULL;
    unfile(span);
    split(span, bytes);
    forget_free(span);
    return span->start;
}

/* The checker knows an allocation by the bounds that the back end was asked for. */
static bool suits(const struct span *span, size_t bytes)
{
    if (IS_OBSERVED(track))
        return span->bytes == bytes;
    if (span->bytes == bytes && span->higher) /* it would leave no gap */
        return false;
    return !is_whole(span) || span->bytes <= SMALL_CHUNK || bytes >= span->bytes / LEAST_SHARE;
}

static struct span *find(const struct arena *arena, size_t bytes, struct horizon horizon)
{
    struct span *span = probe_for(arena, bytes, horizon.stream).above;
    for (int tries = 1; span && !(is_within(span, horizon) && suits(span, bytes)); tries++)
        span = tries < MAX_TRIES ? probe_at(arena, *span).above : NULL;
    return span;
}

char *arena_reuse(struct arena *arena, size_t bytes, const struct stream *stream)
{
    struct span *span = find(arena, bytes, arenas_horizon(stream));
    if (!span && stream->followed.frees > 0)
        span = find(arena, bytes, stream->followed);
    return take(span, bytes);
}

char *arena_take_idle(struct arena *arena, size_t bytes)
{
    return take(find(arena, bytes, (struct horizon){0}), bytes);
}

char *arena_take_pending(struct arena *arena, size_t bytes, const struct stream *stream)
{
    struct span *span;
    DL_FOREACH (pending, span)
        if (span->arena == arena && span->is_reusable && span->bytes >= bytes && suits(span, bytes))
            return backend->follow_marker(stream->queue, span->freed) ? NULL : take(span, bytes);
    return NULL;
}

static struct span *add_chunk(struct arena *arena, const struct allocation *memory)
{
    bool is_reusable = memory->kind == MEMORY_DEVICE && memory->context == context_device(memory->context);
    struct span *span = malloc(sizeof *span);
    if (span)
        *span = (struct span){arena, memory->start, memory->bytes, memory->kind, .is_reusable = is_reusable};
    if (!span || !hand_out(span)) {
        free(span);
        return NULL;
    }
    arena->reserved += memory->bytes;
    return span;
}

bool arena_adopt(struct arena *arena, const struct allocation *allocation)
{
    return add_chunk(arena, allocation);
}

static char *take_from_new_chunk(struct arena *arena, size_t bytes, size_t chunk_bytes)
{
    char *memory = backend->allocate(MEMORY_DEVICE, chunk_bytes);
    struct allocation chunk = {memory, chunk_bytes, MEMORY_DEVICE, .context = context_current()};
    struct span *span = memory ? add_chunk(arena, &chunk) : NULL;
    if (span)
        split(span, bytes);
    else if (memory)
        backend->release(MEMORY_DEVICE, memory, chunk_bytes);
    return span ? memory : NULL;
}

/* Sizes that creep upwards would each need a chunk, so a new one is half as large again as the one that has
 * been outgrown. */
char *arena_grow(struct arena *arena, size_t bytes, const struct stream *stream, bool is_tight)
{
    size_t roomy = 0;
    const uint64_t sources[] = {stream->id, stream->followed.stream, 0};
    for (size_t i = 0; i < COUNT_OF(sources) && !is_tight && !IS_OBSERVED(track); i++) {
        const struct span *outgrown = probe_for(arena, bytes, sources[i]).below;
        if (outgrown && is_whole(outgrown))
            roomy = MAX(roomy, outgrown->bytes + outgrown->bytes / 2);
    }
    char *memory = roomy > bytes ? take_from_new_chunk(arena, bytes, roomy) : NULL;
    return memory ? memory : take_from_new_chunk(arena, bytes, bytes);
}

void arena_give(const char *memory, struct marker *freed, struct horizon before)
{
    struct span *span = NULL;
    HASH_FIND_PTR(taken, &memory, span);
    HASH_DEL(taken, span); // NOLINT(clang-analyzer-core.NullDereference): it is in the table
    span->freed = freed;
    if (freed)
        span->freed_at = (struct horizon){before.stream, ++frees};
    merge_and_file(span, before);
}

void arena_trim(struct arena *arena, size_t kept)
{
    while (arena->empty && arena->reserved > kept) {
        struct span *chunk = arena->empty;
        unfile(chunk);
        arena->reserved -= chunk->bytes;
        backend->release(chunk->kind, chunk->start, chunk->bytes);
        free(chunk);
    }
}

void arenas_collect(size_t misses, void (*note_empty)(struct arena *arena))
{
    for (size_t missed = 0; missed < MIN(misses, pending_count);) {
        struct span *span = pending;
        if (backend->wait_for_marker(span->freed, POLL) == STATUS_NotReady) {
            DL_DELETE(pending, span);
            DL_APPEND(pending, span);
            missed++;
            continue;
        }
        unfile(span);
        forget_free(span);
        merge_and_file(span, (struct horizon){0});
        if (is_whole(span))
            note_empty(span->arena);
    }
}

bool arenas_have_pending(void)
{
    return pending_count > 0;
}

struct horizon arenas_horizon(const struct stream *stream)
{
    return (struct horizon){stream->id, frees};
}
