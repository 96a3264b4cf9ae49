/* A mapping is an allocation in the record of memory, which also keeps its rights. */
#include "runtime/virtual_memory.h"

#include "runtime/device.h"
#include "runtime/handles.h"
#include "runtime/pool.h"

struct backing {
    struct handle handle;
    struct physical physical;
    size_t holds, mappings;
};

struct reservation {
    struct reservation *prev, *next;
    char *start;
    size_t bytes, mappings;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct reservation *reservations;
static struct handles backings = HANDLES_INITIALIZER;

static bool is_granular(const void *start, size_t bytes)
{
    return bytes > 0 && bytes <= PTRDIFF_MAX && ((uintptr_t)start | bytes) % GRANULE == 0;
}

static struct reservation *find_reservation(const void *start, size_t bytes)
{
    struct reservation *reservation;
    DL_FOREACH (reservations, reservation)
        if (allocation_holds(&(struct allocation){.start = reservation->start, .bytes = reservation->bytes},
                             start, bytes))
            break;
    return reservation;
}

enum status virtual_reserve(void **start, size_t bytes, size_t alignment, void *wish)
{
    REQUIRE(is_granular(NULL, bytes) && (alignment & (alignment - 1)) == 0, InvalidValue);
    struct reservation *made = calloc(1, sizeof *made);
    REQUIRE(made, MemoryAllocation);
    enum status status = backend->sharing->reserve(start, bytes, MAX(alignment, GRANULE), wish);
    if (status) {
        free(made);
        return status;
    }
    *made = (struct reservation){.start = *start, .bytes = bytes};
    HOLD(&lock);
    DL_PREPEND(reservations, made);
    return STATUS_OK;
}

enum status virtual_unreserve(void *start, size_t bytes)
{
    HOLD(&lock);
    struct reservation *found = find_reservation(start, bytes);
    REQUIRE(found && found->bytes == bytes && found->mappings == 0, InvalidValue);
    backend->sharing->unreserve(start, bytes);
    DL_DELETE(reservations, found);
    free(found);
    return STATUS_OK;
}

static enum status adopt(struct backing **backing, struct physical physical)
{
    struct backing *made = malloc(sizeof *made);
    if (made)
        *made = (struct backing){.physical = physical, .holds = 1};
    if (made && handles_add(&backings, &made->handle)) {
        *backing = made;
        return STATUS_OK;
    }
    backend->sharing->destroy(&physical);
    free(made);
    return STATUS_MemoryAllocation;
}

enum status backing_create(struct backing **backing, struct physical wanted)
{
    REQUIRE(is_granular(NULL, wanted.bytes), InvalidValue);
    IN_CONTEXT(context_on(wanted.device));
    enum status status = backend->sharing->create(&wanted);
    if (status == STATUS_MemoryAllocation && pools_make_room())
        status = backend->sharing->create(&wanted);
    return status ? status : adopt(backing, wanted);
}

enum status backing_import(struct backing **backing, int file)
{
    struct physical physical = {.device = device_current(), .is_exportable = true};
    TRY(backend->sharing->import(&physical, file));
    return adopt(backing, physical);
}

static bool is_held(const struct backing *backing)
{
    return handles_contain(&backings, backing) && backing->holds > 0;
}

enum status backing_export(int *file, struct backing *backing)
{
    HOLD(&lock);
    REQUIRE(is_held(backing) && backing->physical.is_exportable, InvalidValue);
    return backend->sharing->export(file, &backing->physical);
}

enum status backing_describe(struct physical *physical, struct backing *backing)
{
    HOLD(&lock);
    REQUIRE(handles_contain(&backings, backing), InvalidValue);
    *physical = backing->physical;
    return STATUS_OK;
}

enum status backing_retain(struct backing **backing, const void *address)
{
    HOLD(&lock);
    struct allocation mapping;
    REQUIRE(memory_find(address, &mapping) && mapping.backing, InvalidValue);
    *backing = mapping.backing;
    mapping.backing->holds++;
    return STATUS_OK;
}

static void discard_if_unused(struct backing *backing)
{
    if (backing->holds > 0 || backing->mappings > 0)
        return;
    handles_remove(&backings, backing);
    backend->sharing->destroy(&backing->physical);
    free(backing);
}

enum status backing_release(struct backing *backing)
{
    HOLD(&lock);
    REQUIRE(is_held(backing), InvalidValue);
    backing->holds--;
    discard_if_unused(backing);
    return STATUS_OK;
}

static bool is_vacant(const char *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += GRANULE)
        if (memory_find(start + offset, &(struct allocation){0}))
            return false;
    return true;
}

enum status virtual_map(void *start, size_t bytes, struct backing *backing)
{
    HOLD(&lock);
    struct reservation *reservation = find_reservation(start, bytes);
    REQUIRE(is_granular(start, bytes) && reservation && is_held(backing), InvalidValue);
    REQUIRE(bytes <= backing->physical.bytes && is_vacant(start, bytes), InvalidValue);
    ON_DEVICE(backing->physical.device);
    TRY(backend->sharing->map(start, bytes, &backing->physical));
    if (memory_track(&(struct allocation){start, bytes, MEMORY_DEVICE, .flags = ALLOCATION_MAPPED,
                                          .backing = backing})) {
        backend->sharing->unmap(start, bytes);
        return STATUS_MemoryAllocation;
    }
    memory_note_span((char *)start + bytes - reservation->start);
    reservation->mappings++;
    backing->mappings++;
    return STATUS_OK;
}

static bool is_whole_mappings(const char *start, size_t bytes)
{
    struct allocation mapping;
    size_t offset = 0;
    while (offset < bytes && memory_find(start + offset, &mapping) && mapping.backing &&
           mapping.start == start + offset)
        offset += mapping.bytes;
    return bytes > 0 && offset == bytes;
}

enum status virtual_permit(void *start, size_t bytes, int device, enum rights rights)
{
    HOLD(&lock);
    REQUIRE(is_whole_mappings(start, bytes), InvalidValue);
    struct allocation mapping;
    for (char *next = start; next < (char *)start + bytes && memory_find(next, &mapping);
         next += mapping.bytes) {
        mapping.rights = (mapping.rights & ~((uint32_t)RIGHTS_ALL << 2 * device)) | (uint32_t)rights
                                                                                        << 2 * device;
        TRY(backend->sharing->permit(next, mapping.bytes, device, rights,
                                     allocation_widest_rights(&mapping)));
        memory_set_rights(next, mapping.rights);
    }
    return STATUS_OK;
}

enum status virtual_unmap(void *start, size_t bytes)
{
    HOLD(&lock);
    REQUIRE(is_whole_mappings(start, bytes), InvalidValue);
    backend->sharing->unmap(start, bytes);
    struct allocation mapping;
    for (char *next = start;
         next < (char *)start + bytes && memory_untrack(next, MEMORY_KIND(DEVICE), &mapping);
         next += mapping.bytes) {
        find_reservation(next, mapping.bytes)->mappings--;
        mapping.backing->mappings--;
        discard_if_unused(mapping.backing);
    }
    return STATUS_OK;
}
