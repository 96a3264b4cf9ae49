#include "runtime/memory.h"

#include "common/log.h"
#include "runtime/advice.h"
#include "runtime/device.h"
#include "runtime/graph_memory.h"
#include "runtime/ipc.h"
#include "runtime/observer.h"
#include "runtime/peers.h"
#include "runtime/pool.h"
#include "runtime/support.h"

#include <search.h>
#include <stdatomic.h>

/* What a reset will release. */
struct listed {
    struct listed *next;
    char *start;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static void *tree;
static unsigned tracked[MEMORY_VARIABLE + 1]; /* ever, of each kind */
static atomic_size_t largest;
static size_t widest_span;

/* Ranges that overlap are equal. */
static int compare(const void *first, const void *second)
{
    const struct allocation *a = first, *b = second;
    uintptr_t left = (uintptr_t)a->start, right = (uintptr_t)b->start;
    if (left < right)
        return right - left < a->bytes ? 0 : -1;
    return left - right < b->bytes ? 0 : 1;
}

static struct allocation *find(const void *address)
{
    struct allocation **node =
        tfind(&(struct allocation){.start = (char *)address, .bytes = 1}, &tree, compare);
    return node ? *node : NULL;
}

enum status memory_track(const struct allocation *allocation)
{
    struct allocation *record = malloc(sizeof *record);
    REQUIRE(record, MemoryAllocation);
    *record = *allocation;
    record->context = context_current();
    HOLD(&lock);
    struct allocation **node = tsearch(record, &tree, compare);
    if (!node || *node != record) {
        free(record);
        return node ? STATUS_HostMemoryAlreadyRegistered : STATUS_MemoryAllocation;
    }
    record->number = ++tracked[record->kind];
    largest = MAX(largest, record->bytes);
    OBSERVE(track, record);
    return STATUS_OK;
}

bool memory_untrack(const void *start, unsigned kinds, struct allocation *removed)
{
    HOLD(&lock);
    struct allocation *record = find(start);
    if (!record || record->start != start || !(kinds & 1U << record->kind))
        return false;
    *removed = *record;
    OBSERVE(untrack, record);
    if (allocation_is_managed(record))
        advice_forget(record);
    tdelete(record, &tree, compare);
    free(record);
    return true;
}

enum status memory_make_copies_wait(const void *address, bool waits)
{
    HOLD(&lock);
    struct allocation *record = find(address);
    REQUIRE(record, InvalidValue);
    record->makes_copies_wait = waits;
    return STATUS_OK;
}

void memory_set_rights(const void *mapping, uint32_t rights)
{
    HOLD(&lock);
    find(mapping)->rights = rights;
}

bool memory_find(const void *address, struct allocation *found)
{
    HOLD(&lock);
    const struct allocation *record = find(address);
    if (record)
        *found = *record;
    return record;
}

bool allocation_holds(const struct allocation *allocation, const void *address, size_t bytes)
{
    size_t offset = (uintptr_t)address - (uintptr_t)allocation->start;
    return offset <= allocation->bytes && bytes <= allocation->bytes - offset;
}

enum rights allocation_rights(const struct allocation *allocation, int device)
{
    return allocation->rights >> 2 * device & RIGHTS_ALL;
}

enum rights allocation_widest_rights(const struct allocation *allocation)
{
    return allocation->rights & 0xaaaaaaaa ? RIGHTS_ALL : allocation->rights ? RIGHTS_READ : RIGHTS_NONE;
}

bool allocation_admits(const struct allocation *allocation, const void *address, size_t bytes, bool writes)
{
    if (!(allocation->flags & ALLOCATION_MAPPED))
        return allocation_holds(allocation, address, bytes);
    struct allocation piece = *allocation;
    while (allocation_widest_rights(&piece) >= (writes ? RIGHTS_ALL : RIGHTS_READ)) {
        if ((size_t)(piece.start + piece.bytes - (const char *)address) >= bytes)
            return true;
        if (!memory_find(piece.start + piece.bytes, &piece))
            break;
    }
    return false;
}

bool allocation_is_managed(const struct allocation *allocation)
{
    return allocation->kind == MEMORY_MANAGED ||
           (allocation->kind == MEMORY_VARIABLE && allocation->flags == IMAGE_MANAGED);
}

bool allocation_is_reachable(const struct allocation *allocation)
{
    if (allocation->flags & ALLOCATION_BORROWED)
        return allocation->flags & ALLOCATION_IMPORTED || allocation_rights(allocation, device_current());
    if (allocation->pool)
        return pool_admits(allocation->pool, device_current());
    bool is_private = allocation->kind == MEMORY_DEVICE ||
                      (allocation->kind == MEMORY_VARIABLE && !allocation_is_managed(allocation));
    return !is_private || peers_reach(context_current(), allocation->context);
}

static bool is_of_device(const struct allocation *allocation)
{
    return allocation->pool || allocation->flags & (ALLOCATION_OF_GRAPH | ALLOCATION_MAPPED);
}

int allocation_context(const struct allocation *allocation)
{
    return is_of_device(allocation) ? context_on(context_device(allocation->context)) : allocation->context;
}

enum status memory_allocate(void **memory, enum memory_kind kind, size_t bytes, unsigned flags)
{
    *memory = NULL;
    if (bytes == 0)
        return STATUS_OK;
    struct allocation allocation = {backend->allocate(kind, bytes), bytes, kind, .flags = flags};
    if (!allocation.start && pools_make_room())
        allocation.start = backend->allocate(kind, bytes);
    REQUIRE(allocation.start, MemoryAllocation);
    if (memory_track(&allocation)) {
        backend->release(kind, allocation.start, bytes);
        return STATUS_MemoryAllocation;
    }
    *memory = allocation.start;
    log_print(LOG_MEMORY, "allocate %zu bytes at %p", bytes, *memory);
    return STATUS_OK;
}

enum status memory_register(void *memory, size_t bytes, unsigned flags)
{
    struct allocation allocation = {
        .start = memory, .bytes = bytes, .kind = MEMORY_REGISTERED, .flags = flags};
    TRY(memory_track(&allocation));
    enum status status = backend->pin ? backend->pin(memory, bytes, flags) : STATUS_OK;
    if (status)
        memory_untrack(memory, MEMORY_KIND(REGISTERED), &allocation);
    return status;
}

static void release(const struct allocation *allocation)
{
    if (allocation->flags & ALLOCATION_IMPORTED)
        ipc_drop(allocation);
    else if (allocation->pool)
        pool_take_back(allocation);
    else if (allocation->kind < MEMORY_REGISTERED)
        backend->release(allocation->kind, allocation->start, allocation->bytes);
    else if (allocation->kind == MEMORY_REGISTERED && backend->unpin)
        backend->unpin(allocation->start);
}

enum status memory_free(void *memory, unsigned kinds)
{
    if (!memory)
        return STATUS_OK;
    OBSERVE(free, memory, kinds);
    struct allocation allocation;
    REQUIRE(memory_find(memory, &allocation) && !(allocation.flags & ALLOCATION_BORROWED), InvalidValue);
    IN_CONTEXT(allocation_context(&allocation));
    TRY(device_synchronise());
    enum status outcome;
    if (allocation.flags & ALLOCATION_OF_GRAPH && graph_buffer_take_back(memory, &outcome))
        return outcome;
    REQUIRE(memory_untrack(memory, kinds, &allocation), InvalidValue);
    release(&allocation);
    log_print(LOG_MEMORY, "free %zu bytes at %p", allocation.bytes, memory);
    return STATUS_OK;
}

size_t memory_largest(void)
{
    return largest;
}

void memory_note_span(size_t bytes)
{
    HOLD(&lock);
    widest_span = MAX(widest_span, bytes);
    largest = MAX(largest, bytes);
}

struct scan {
    struct listed *list;
    const void *unlisted; /* one for which the list had no room */
    bool whole_device;
    size_t largest; /* of those that stay */
};

static bool is_released_by_reset(const struct allocation *record, bool whole_device)
{
    if (record->flags & ALLOCATION_MAPPED)
        return false;
    if (is_of_device(record))
        return whole_device && context_device(record->context) == device_current();
    return record->kind != MEMORY_VARIABLE && record->context == context_current();
}

static void note_if_current(const void *node, VISIT visit, void *data)
{
    const struct allocation *record = *(struct allocation *const *)node;
    struct scan *scan = data;
    if (!is_released_by_reset(record, scan->whole_device)) {
        scan->largest = MAX(scan->largest, record->bytes);
    } else if (visit == postorder || visit == leaf) {
        struct listed *listed = malloc(sizeof *listed);
        if (listed) {
            listed->start = record->start;
            LL_PREPEND(scan->list, listed);
        } else {
            scan->unlisted = record->start;
        }
    }
}

static struct scan list_current(bool whole_device)
{
    HOLD(&lock);
    struct scan scan = {.whole_device = whole_device, .largest = widest_span};
    twalk_r(tree, note_if_current, &scan);
    largest = scan.largest;
    return scan;
}

static void take_away(const void *start)
{
    struct allocation allocation;
    if (memory_untrack(start, ~0U, &allocation))
        release(&allocation);
}

void memory_reset(bool whole_device)
{
    struct scan scan;
    do {
        scan = list_current(whole_device);
        struct listed *listed, *next;
        LL_FOREACH_SAFE (scan.list, listed, next) {
            take_away(listed->start);
            free(listed);
        }
        take_away(scan.unlisted);
    } while (scan.unlisted);
}
