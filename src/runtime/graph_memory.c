#include "runtime/graph_memory.h"

#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/observer.h"

#include <assert.h>

#define LEAST_PURGED_BYTES (64 * KIB)
/* Pages cost more to get back than most kernels do to run. So other graphs keep this much, or as much as the
 * one being launched has if that is more, and two that alternate lose none. */
#define LEAST_KEPT_BYTES (128 * MIB)

enum { MAX_MISSES = 32 }; /* a search passes over so many busy buffers, and the next goes on from there */

struct buffer_list {
    struct graph_buffer *first;
    atomic_size_t count;
    size_t bytes;
};

struct purge {
    struct graph_buffer *buffer;
    uint64_t generation;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct graph_buffer *buffers;
static struct buffer_list dormant[MAX_DEVICES]; /* with pages that hold nothing; the oldest use first */
static struct buffer_list abandoned;            /* that only their fence keeps */
static atomic_size_t total[MAX_DEVICES], peak[MAX_DEVICES];

static struct graph_buffer *find(const void *start)
{
    struct graph_buffer *buffer = NULL;
    HASH_FIND_PTR(buffers, &start, buffer);
    return buffer;
}

struct graph_buffer *graph_buffer_find(const void *start)
{
    HOLD(&lock);
    return find(start);
}

static bool can_purge(const struct graph_buffer *buffer)
{
    return backend->purge && !observer && buffer->bytes >= LEAST_PURGED_BYTES;
}

static struct buffer_list *list_for(const struct graph_buffer *buffer)
{
    if (!buffer->start || buffer->is_in_use)
        return NULL;
    if (buffer->references == 0)
        return &abandoned;
    return buffer->is_resident && can_purge(buffer) ? &dormant[buffer->device] : NULL;
}

/* Puts it at the end of the list that its state calls for. */
static void refile(struct graph_buffer *buffer)
{
    struct buffer_list *list = buffer->list;
    if (list) {
        DL_DELETE(list->first, buffer); // NOLINT(clang-analyzer-core.NullDereference): it is in the list
        list->count--;
        list->bytes -= buffer->bytes;
    }
    list = buffer->list = list_for(buffer);
    if (list) {
        DL_APPEND(list->first, buffer);
        list->count++;
        list->bytes += buffer->bytes;
    }
}

static void set_resident(struct graph_buffer *buffer, bool is_resident)
{
    if (buffer->is_resident != is_resident) {
        ptrdiff_t change = is_resident ? (ptrdiff_t)buffer->bytes : -(ptrdiff_t)buffer->bytes;
        buffer->is_resident = is_resident;
        total[buffer->device] += change;
        backend->charge(change);
    }
    refile(buffer);
}

static void note_peak(int device)
{
    peak[device] = MAX(peak[device], total[device]);
}

/* Returns the memory, which is then an ordinary allocation. */
static void *detach(struct graph_buffer *buffer)
{
    void *memory = buffer->start;
    if (memory) {
        set_resident(buffer, true);
        HASH_DEL(buffers, buffer); // NOLINT(clang-analyzer-core.NullDereference): it is in the table
        total[buffer->device] -= buffer->is_condition ? 0 : buffer->bytes;
    }
    buffer->start = NULL;
    refile(buffer);
    fence_assign(&buffer->fence, NULL);
    if (buffer->references == 0)
        free(buffer);
    return memory;
}

/* Unlike the program's own free, this waits for nothing. */
static void give_up(void *memory)
{
    struct allocation allocation;
    if (!memory_untrack(memory, MEMORY_KIND(DEVICE), &allocation))
        return;
    IN_CONTEXT(allocation.context);
    backend->release(allocation.kind, memory, allocation.bytes);
}

void graph_memory_settle(void)
{
    if (abandoned.count == 0)
        return;
    HOLD(&lock);
    for (size_t misses = 0; misses < MIN(abandoned.count, MAX_MISSES);) {
        struct graph_buffer *buffer = abandoned.first;
        if (fence_is_passed(buffer->fence)) {
            give_up(detach(buffer));
        } else {
            refile(buffer);
            misses++;
        }
    }
}

static bool enter(struct graph_buffer *buffer)
{
    HOLD(&lock);
    HASH_ADD_PTR(buffers, start, buffer);
    if (buffer->hh.tbl && !buffer->is_condition) {
        total[buffer->device] += buffer->bytes;
        set_resident(buffer, !can_purge(buffer));
        note_peak(buffer->device);
    }
    return buffer->hh.tbl;
}

static enum status create(struct graph_buffer **buffer, uint64_t graph, size_t bytes, bool is_condition)
{
    ON_DEVICE(device_current()); /* it may outlive the current context */
    graph_memory_settle();
    struct graph_buffer *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct graph_buffer){.bytes = bytes,
                                  .device = device_current(),
                                  .references = 1,
                                  .graph = graph,
                                  .is_condition = is_condition,
                                  .is_resident = true};
    if (memory_allocate(&made->start, MEMORY_DEVICE, bytes, ALLOCATION_OF_GRAPH) || !enter(made)) {
        give_up(made->start);
        free(made);
        return STATUS_MemoryAllocation;
    }
    *buffer = made;
    return STATUS_OK;
}

enum status graph_buffer_create(struct graph_buffer **buffer, uint64_t graph, size_t bytes)
{
    return create(buffer, graph, bytes, false);
}

void graph_buffer_retain(struct graph_buffer *buffer)
{
    HOLD(&lock);
    if (buffer->references++ == 0)
        refile(buffer);
}

void graph_buffer_release(struct graph_buffer *buffer)
{
    HOLD(&lock);
    assert(buffer->references > 0);
    if (--buffer->references > 0 || buffer->is_in_use)
        return;
    if (fence_is_passed(buffer->fence))
        give_up(detach(buffer));
    else
        refile(buffer);
}

static void purge_if_due(const struct purge *purge)
{
    HOLD(&lock);
    if (purge->buffer->start && purge->buffer->generation == purge->generation)
        backend->purge(purge->buffer->start, purge->buffer->bytes);
}

static void run_purge(void *data, enum status fault)
{
    (void)fault;
    AUTO_FREE struct purge *purge = data;
    purge_if_due(purge);
    graph_buffer_release(purge->buffer);
}

/* For a buffer whose last use is still waiting in this stream. Submitting may wait, so it drops the lock. */
static bool purge_later(struct graph_buffer *buffer, struct stream *stream)
{
    struct purge *purge = malloc(sizeof *purge);
    if (!purge)
        return false;
    *purge = (struct purge){buffer, buffer->generation};
    uint64_t generation = buffer->generation;
    buffer->purging_stream = 0;
    buffer->references += 2; /* the purge's, and ours */
    set_resident(buffer, false);
    pthread_mutex_unlock(&lock);
    if (backend->call(stream->queue, run_purge, purge)) {
        free(purge);
        graph_buffer_release(buffer);
    }
    pthread_mutex_lock(&lock);
    buffer->purging_stream = buffer->generation == generation ? stream->id : 0;
    if (--buffer->references == 0)
        refile(buffer);
    return true;
}

static bool evict(struct graph_buffer *buffer, struct stream *stream)
{
    if (fence_is_passed(buffer->fence)) {
        backend->purge(buffer->start, buffer->bytes);
        set_resident(buffer, false);
        return true;
    }
    return stream && buffer->fence->is_placed && buffer->fence->stream == stream->id &&
           purge_later(buffer, stream);
}

/* Takes the pages of dormant buffers, until `kept` bytes are left or those of the launch with this fence. */
static void shrink(int device, size_t kept, const struct fence *fence, struct stream *stream, size_t misses)
{
    struct buffer_list *list = &dormant[device];
    for (misses = MIN(misses, list->count); misses > 0 && list->bytes > kept;) {
        struct graph_buffer *buffer = list->first;
        if (buffer->fence == fence || !evict(buffer, stream)) {
            refile(buffer);
            misses--;
        }
    }
}

static bool fits(const struct graph_buffer *buffer)
{
    return buffer->is_resident || buffer->bytes <= backend->available();
}

enum status graph_buffer_admit(struct graph_buffer *buffer, struct fence *fence, struct stream *stream)
{
    HOLD(&lock);
    if (!fits(buffer))
        shrink(buffer->device, 0, fence, stream, SIZE_MAX);
    REQUIRE(fits(buffer), MemoryAllocation);
    buffer->generation += buffer->purging_stream != stream->id;
    fence_assign(&buffer->fence, fence);
    set_resident(buffer, true);
    return STATUS_OK;
}

/* The launch's own buffers have just gone to the end of the list. */
static size_t dormant_bytes_of(const struct fence *fence, const struct buffer_list *list)
{
    size_t bytes = 0;
    for (const struct graph_buffer *buffer = list->first;
         buffer && buffer->prev->fence == fence && bytes < list->bytes; buffer = buffer->prev)
        bytes += buffer->prev->bytes;
    return bytes;
}

void graph_memory_make_room(const struct fence *fence, struct stream *stream)
{
    graph_memory_settle();
    HOLD(&lock);
    for (int device = 0; device < device_count(); device++) {
        size_t own = dormant_bytes_of(fence, &dormant[device]);
        shrink(device, own + MAX(own, LEAST_KEPT_BYTES), fence, stream, MAX_MISSES);
        note_peak(device);
    }
}

enum status graph_buffer_set_in_use(struct graph_buffer *buffer, bool is_in_use)
{
    HOLD(&lock);
    REQUIRE(buffer->start && buffer->is_in_use != is_in_use, InvalidValue);
    buffer->is_in_use = is_in_use;
    refile(buffer);
    return STATUS_OK;
}

static bool take_back(void *memory, struct fence *fence, enum status *outcome)
{
    HOLD(&lock);
    struct graph_buffer *buffer = find(memory);
    if (!buffer)
        return false;
    *outcome = buffer->is_in_use ? STATUS_OK : STATUS_InvalidValue;
    if (*outcome)
        return true;
    if (buffer->references == 0)
        return !detach(buffer);
    buffer->is_in_use = false;
    fence_assign(&buffer->fence, fence);
    refile(buffer);
    return true;
}

bool graph_buffer_take_back(void *memory, enum status *outcome)
{
    return take_back(memory, NULL, outcome);
}

bool graph_buffer_take_back_in(struct stream *stream, void *memory, enum status *outcome)
{
    struct fence *fence;
    if (!graph_buffer_find(memory))
        return false;
    *outcome = fence_create(&fence, stream);
    if (*outcome)
        return true;
    bool is_taken = take_back(memory, fence, outcome);
    fence_place(fence, stream);
    return is_taken;
}

bool graph_buffer_is_idle(const void *memory)
{
    HOLD(&lock);
    const struct graph_buffer *buffer = find(memory);
    return buffer && !buffer->is_in_use;
}

enum status condition_create(void **word, struct graph_buffer **list, uint64_t graph, uint32_t initial)
{
    struct graph_buffer *buffer;
    TRY(create(&buffer, graph, sizeof initial, true));
    buffer->initial = initial;
    LL_PREPEND2(*list, buffer, next_condition);
    *word = buffer->start;
    return STATUS_OK;
}

struct graph_buffer *condition_find(const void *word)
{
    struct graph_buffer *buffer = graph_buffer_find(word);
    return buffer && buffer->is_condition && buffer->references > 0 ? buffer : NULL;
}

void conditions_clear(struct graph_buffer *list)
{
    struct graph_buffer *buffer, *next;
    LL_FOREACH_SAFE2(list, buffer, next, next_condition)
    graph_buffer_release(buffer);
}

void graph_memory_trim(void)
{
    graph_memory_settle();
    HOLD(&lock);
    shrink(device_current(), 0, &(struct fence){0}, NULL, SIZE_MAX);
}

size_t graph_memory_bytes(void)
{
    graph_memory_settle();
    return total[device_current()];
}

size_t graph_memory_peak_bytes(void)
{
    return peak[device_current()];
}

void graph_memory_forget_peak(void)
{
    peak[device_current()] = total[device_current()];
}

/* The reset itself releases the memory. */
void graph_memory_reset(bool whole_device)
{
    HOLD(&lock);
    struct graph_buffer *buffer, *next;
    HASH_ITER (hh, buffers, buffer, next)
        if (whole_device && buffer->device == device_current()) {
            buffer->is_in_use = false;
            detach(buffer);
        } else if (buffer->fence && buffer->fence->context == context_current()) {
            fence_assign(&buffer->fence, NULL);
        }
    if (whole_device)
        graph_memory_forget_peak();
}
