#include "runtime/graph_memory.h"

#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/observer.h"

#define LEAST_PURGED_BYTES (64 * KIB)
/* Pages cost more to get back than most kernels do to run. So other graphs keep this much, or as much as the
 * one being launched has if that is more, and two that alternate lose none. */
#define LEAST_KEPT_BYTES (128 * MIB)

enum { MAX_MISSES = 32 }; /* a search passes over so many busy blocks, and the next goes on from there */

struct block_list {
    struct block *first;
    atomic_size_t count;
    size_t bytes;
};

struct purge {
    struct block *block;
    uint64_t tenancy;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;
static struct block_list dormant[MAX_DEVICES]; /* with pages that hold nothing; the oldest use first */
static struct block_list abandoned;            /* that only their fence keeps */
static atomic_size_t total[MAX_DEVICES], peak[MAX_DEVICES];

static struct block *find(const void *start)
{
    struct block *block = NULL;
    HASH_FIND_PTR(blocks, &start, block);
    return block;
}

struct block *block_find(const void *start)
{
    HOLD(&lock);
    return find(start);
}

static bool can_purge(const struct block *block)
{
    return backend->purge && !observer && block->bytes >= LEAST_PURGED_BYTES;
}

static struct block_list *list_for(const struct block *block)
{
    if (!block->start || block->is_in_use)
        return NULL;
    if (block->references == 0)
        return &abandoned;
    return block->is_resident && can_purge(block) ? &dormant[block->device] : NULL;
}

/* Puts it at the end of the list that its state calls for. */
static void refile(struct block *block)
{
    struct block_list *list = block->list;
    if (list) {
        DL_DELETE(list->first, block); // NOLINT(clang-analyzer-core.NullDereference): it is in the list
        list->count--;
        list->bytes -= block->bytes;
    }
    list = block->list = list_for(block);
    if (list) {
        DL_APPEND(list->first, block);
        list->count++;
        list->bytes += block->bytes;
    }
}

static void set_resident(struct block *block, bool is_resident)
{
    if (block->is_resident != is_resident) {
        ptrdiff_t change = is_resident ? (ptrdiff_t)block->bytes : -(ptrdiff_t)block->bytes;
        block->is_resident = is_resident;
        total[block->device] += change;
        backend->charge(change);
    }
    refile(block);
}

static void note_peak(int device)
{
    peak[device] = MAX(peak[device], total[device]);
}

/* Returns the memory, which is then an ordinary allocation. */
static void *detach(struct block *block)
{
    void *memory = block->start;
    if (memory) {
        set_resident(block, true);
        HASH_DEL(blocks, block); // NOLINT(clang-analyzer-core.NullDereference): it is in the table
        total[block->device] -= block->is_condition ? 0 : block->bytes;
    }
    block->start = NULL;
    refile(block);
    fence_assign(&block->fence, NULL);
    if (block->references == 0)
        free(block);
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

void blocks_settle(void)
{
    if (abandoned.count == 0)
        return;
    HOLD(&lock);
    for (size_t misses = 0; misses < MIN(abandoned.count, MAX_MISSES);) {
        struct block *block = abandoned.first;
        if (fence_is_passed(block->fence)) {
            give_up(detach(block));
        } else {
            refile(block);
            misses++;
        }
    }
}

static bool enter(struct block *block)
{
    HOLD(&lock);
    HASH_ADD_PTR(blocks, start, block);
    if (block->hh.tbl && !block->is_condition) {
        total[block->device] += block->bytes;
        set_resident(block, !can_purge(block));
        note_peak(block->device);
    }
    return block->hh.tbl;
}

static enum status create(struct block **block, uint64_t graph, size_t bytes, bool is_condition)
{
    ON_DEVICE(device_current()); /* it may outlive the current context */
    blocks_settle();
    struct block *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct block){.bytes = bytes,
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
    *block = made;
    return STATUS_OK;
}

enum status block_create(struct block **block, uint64_t graph, size_t bytes)
{
    return create(block, graph, bytes, false);
}

void block_retain(struct block *block)
{
    HOLD(&lock);
    if (block->references++ == 0)
        refile(block);
}

void block_release(struct block *block)
{
    HOLD(&lock);
    if (--block->references > 0 || block->is_in_use)
        return;
    if (fence_is_passed(block->fence))
        give_up(detach(block));
    else
        refile(block);
}

static void purge_if_due(const struct purge *purge)
{
    HOLD(&lock);
    if (purge->block->start && purge->block->tenancy == purge->tenancy)
        backend->purge(purge->block->start, purge->block->bytes);
}

static void run_purge(void *data, enum status fault)
{
    (void)fault;
    AUTO_FREE struct purge *purge = data;
    purge_if_due(purge);
    block_release(purge->block);
}

/* For a block whose last use is still waiting in this stream. Submitting may wait, so it drops the lock. */
static bool purge_later(struct block *block, struct stream *stream)
{
    struct purge *purge = malloc(sizeof *purge);
    if (!purge)
        return false;
    *purge = (struct purge){block, block->tenancy};
    uint64_t tenancy = block->tenancy;
    block->purging_stream = 0;
    block->references += 2; /* the purge's, and ours */
    set_resident(block, false);
    pthread_mutex_unlock(&lock);
    if (backend->call(stream->queue, run_purge, purge)) {
        free(purge);
        block_release(block);
    }
    pthread_mutex_lock(&lock);
    block->purging_stream = block->tenancy == tenancy ? stream->id : 0;
    if (--block->references == 0)
        refile(block);
    return true;
}

static bool evict(struct block *block, struct stream *stream)
{
    if (fence_is_passed(block->fence)) {
        backend->purge(block->start, block->bytes);
        set_resident(block, false);
        return true;
    }
    return stream && block->fence->is_placed && block->fence->stream == stream->id &&
           purge_later(block, stream);
}

/* Takes the pages of dormant blocks, until `kept` bytes are left or those of the launch with this fence. */
static void shrink(int device, size_t kept, const struct fence *fence, struct stream *stream, size_t misses)
{
    struct block_list *list = &dormant[device];
    for (misses = MIN(misses, list->count); misses > 0 && list->bytes > kept;) {
        struct block *block = list->first;
        if (block->fence == fence || !evict(block, stream)) {
            refile(block);
            misses--;
        }
    }
}

static bool fits(const struct block *block)
{
    return block->is_resident || block->bytes <= backend->available();
}

enum status block_admit(struct block *block, struct fence *fence, struct stream *stream)
{
    HOLD(&lock);
    if (!fits(block))
        shrink(block->device, 0, fence, stream, SIZE_MAX);
    REQUIRE(fits(block), MemoryAllocation);
    block->tenancy += block->purging_stream != stream->id;
    fence_assign(&block->fence, fence);
    set_resident(block, true);
    return STATUS_OK;
}

/* The launch's own blocks have just gone to the end of the list. */
static size_t dormant_bytes_of(const struct fence *fence, const struct block_list *list)
{
    size_t bytes = 0;
    for (const struct block *block = list->first; block && block->prev->fence == fence && bytes < list->bytes;
         block = block->prev)
        bytes += block->prev->bytes;
    return bytes;
}

void blocks_make_room(const struct fence *fence, struct stream *stream)
{
    blocks_settle();
    HOLD(&lock);
    for (int device = 0; device < device_count(); device++) {
        size_t own = dormant_bytes_of(fence, &dormant[device]);
        shrink(device, own + MAX(own, LEAST_KEPT_BYTES), fence, stream, MAX_MISSES);
        note_peak(device);
    }
}

enum status block_set_in_use(struct block *block, bool is_in_use)
{
    HOLD(&lock);
    REQUIRE(block->start && block->is_in_use != is_in_use, InvalidValue);
    block->is_in_use = is_in_use;
    refile(block);
    return STATUS_OK;
}

static bool take_back(void *memory, struct fence *fence, enum status *outcome)
{
    HOLD(&lock);
    struct block *block = find(memory);
    if (!block)
        return false;
    *outcome = block->is_in_use ? STATUS_OK : STATUS_InvalidValue;
    if (*outcome)
        return true;
    if (block->references == 0)
        return !detach(block);
    block->is_in_use = false;
    fence_assign(&block->fence, fence);
    refile(block);
    return true;
}

bool block_take_back(void *memory, enum status *outcome)
{
    return take_back(memory, NULL, outcome);
}

bool block_take_back_in(struct stream *stream, void *memory, enum status *outcome)
{
    struct fence *fence;
    if (!block_find(memory))
        return false;
    *outcome = fence_create(&fence, stream);
    if (*outcome)
        return true;
    bool is_taken = take_back(memory, fence, outcome);
    fence_place(fence, stream);
    return is_taken;
}

bool block_is_idle(const void *memory)
{
    HOLD(&lock);
    const struct block *block = find(memory);
    return block && !block->is_in_use;
}

enum status condition_create(void **word, struct block **list, uint64_t graph, uint32_t initial)
{
    struct block *block;
    TRY(create(&block, graph, sizeof initial, true));
    block->initial = initial;
    LL_PREPEND2(*list, block, next_condition);
    *word = block->start;
    return STATUS_OK;
}

struct block *condition_find(const void *word)
{
    struct block *block = block_find(word);
    return block && block->is_condition && block->references > 0 ? block : NULL;
}

void conditions_clear(struct block *list)
{
    struct block *block, *next;
    LL_FOREACH_SAFE2(list, block, next, next_condition)
    block_release(block);
}

void blocks_trim(void)
{
    blocks_settle();
    HOLD(&lock);
    shrink(device_current(), 0, &(struct fence){0}, NULL, SIZE_MAX);
}

size_t blocks_bytes(void)
{
    blocks_settle();
    return total[device_current()];
}

size_t blocks_peak_bytes(void)
{
    return peak[device_current()];
}

void blocks_forget_peak(void)
{
    peak[device_current()] = total[device_current()];
}

/* The reset itself releases the memory. */
void blocks_reset(bool whole_device)
{
    HOLD(&lock);
    struct block *block, *next;
    HASH_ITER (hh, blocks, block, next)
        if (whole_device && block->device == device_current()) {
            block->is_in_use = false;
            detach(block);
        } else if (block->fence && block->fence->context == context_current()) {
            fence_assign(&block->fence, NULL);
        }
    if (whole_device)
        blocks_forget_peak();
}
