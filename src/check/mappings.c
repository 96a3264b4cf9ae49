/* Mappings that adjoin are one region, as a kernel may run from one into the next. All such memory counts as
 * defined: it may have been written at another address, or by another process. */
#include "check/mappings.h"

#include "check/lock.h"
#include "check/regions.h"
#include "runtime/support.h"

struct reservation {
    struct reservation *next;
    char *start;
    size_t bytes;
    ptrdiff_t shift;
};

static const struct sharing *inner;
static struct reservation *reservations;

static enum status reserve(void **start, size_t bytes, size_t alignment, void *wish)
{
    void *storage;
    TRY(inner->reserve(&storage, bytes, alignment, wish));
    struct reservation *made = or_give_up(malloc(sizeof *made));
    HOLD_CHECKER_LOCK;
    char *first = (char *)roundup((uintptr_t)arena_reserve(bytes + alignment), alignment);
    *made = (struct reservation){reservations, first, bytes, (char *)storage - first};
    reservations = made;
    *start = first;
    return STATUS_OK;
}

static struct reservation *reservation_of(const void *address)
{
    struct reservation *reservation = reservations;
    while ((uintptr_t)address - (uintptr_t)reservation->start >= reservation->bytes)
        reservation = reservation->next;
    return reservation;
}

static char *storage_of(void *address)
{
    HOLD_CHECKER_LOCK;
    return (char *)address + reservation_of(address)->shift;
}

static void unreserve(void *start, size_t bytes)
{
    inner->unreserve(storage_of(start), bytes);
    HOLD_CHECKER_LOCK;
    AUTO_FREE struct reservation *reservation = reservation_of(start);
    LL_DELETE(reservations, reservation);
}

/* `freed` is where it was unmapped, or null. */
static void add_region(char *start, const char *end, const struct origin *freed)
{
    if (start >= end)
        return;
    struct region *region =
        region_add(REGION_DEVICE, start, end - start, start + reservation_of(start)->shift);
    region->is_borrowed = true;
    region->is_freed = freed != NULL;
    region->freed = freed;
    if (!freed)
        region_reset_cells(region, true);
}

static struct region *region_with(const char *address)
{
    struct region *region = region_find(address);
    return region && region_holds(region, address, 1) ? region : NULL;
}

/* Leaves no region in the range. */
static void clear(char *start, char *end)
{
    for (char *granule = start; granule < end; granule += GRANULE) {
        struct region *region = region_with(granule);
        if (!region)
            continue;
        region_remove(region);
        add_region(region->start, start, region->freed);
        add_region(end, region->start + region->bytes, region->freed);
    }
}

static enum status map(void *start, size_t bytes, const struct physical *physical)
{
    TRY(inner->map(storage_of(start), bytes, physical));
    HOLD_CHECKER_LOCK;
    char *first = start, *end = first + bytes;
    const struct region *below = region_with(first - 1), *above = region_with(end);
    first = below && !below->is_freed ? below->start : first;
    end += above && !above->is_freed ? above->bytes : 0;
    clear(first, end);
    add_region(first, end, NULL);
    return STATUS_OK;
}

static enum status permit(void *start, size_t bytes, int device, enum rights its, enum rights anyones)
{
    return inner->permit(storage_of(start), bytes, device, its, anyones);
}

static void unmap(void *start, size_t bytes)
{
    inner->unmap(storage_of(start), bytes);
    HOLD_CHECKER_LOCK;
    clear(start, (char *)start + bytes);
    add_region(start, (char *)start + bytes, origin_of_caller());
}

static char *lend(void *start)
{
    HOLD_CHECKER_LOCK;
    struct region *region = region_find(start);
    region_define(region, 0, region->bytes, true);
    return region->start + region->shift;
}

static enum status export_memory(struct ipc_handle *handle, void *start, size_t bytes)
{
    return inner->export_memory(handle, lend(start), bytes);
}

static enum status open_memory(void **start, size_t *bytes, const struct ipc_handle *handle)
{
    void *storage;
    TRY(inner->open_memory(&storage, bytes, handle));
    HOLD_CHECKER_LOCK;
    *start = arena_reserve(*bytes);
    region_add(REGION_DEVICE, *start, *bytes, storage)->is_borrowed = true;
    return STATUS_OK;
}

static void close_memory(void *start, size_t bytes)
{
    HOLD_CHECKER_LOCK;
    struct region *region = region_find(start);
    region_drop_cells(region);
    inner->close_memory(region->start + region->shift, bytes);
}

const struct sharing *checked_sharing(const struct sharing *cpu)
{
    static struct sharing checked;
    checked = *(inner = cpu);
    checked.reserve = reserve;
    checked.unreserve = unreserve;
    checked.map = map;
    checked.permit = permit;
    checked.unmap = unmap;
    checked.export_memory = export_memory;
    checked.open_memory = open_memory;
    checked.close_memory = close_memory;
    return &checked;
}
