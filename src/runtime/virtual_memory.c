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
    REQUIRE(bytes == backing->physical.bytes || backing->physical.bytes == SIZE_MAX, NotSupported);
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

/* The length of the whole mappings that follow each other from `start`, up to `end`. */
static size_t measure_run(const char *start, const char *end)
{
    struct allocation mapping;
    const char *next = start;
    while (next < end && memory_find(next, &mapping) && mapping.backing && mapping.start == next &&
           mapping.bytes <= (size_t)(end - next))
        next += mapping.bytes;
    return next - start;
}

enum status virtual_permit(void *start, size_t bytes, int device, enum rights rights)
{
    HOLD(&lock);
    REQUIRE(is_granular(start, bytes) && measure_run(start, (char *)start + bytes) == bytes, InvalidValue);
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

static void unmap_run(char *start, size_t bytes)
{
    backend->sharing->unmap(start, bytes);
    struct allocation mapping;
    for (char *next = start; next < start + bytes && memory_untrack(next, MEMORY_KIND(DEVICE), &mapping);
         next += mapping.bytes) {
        find_reservation(next, mapping.bytes)->mappings--;
        mapping.backing->mappings--;
        discard_if_unused(mapping.backing);
    }
}

static bool is_inside_mapping(const char *address)
{
    struct allocation mapping;
    return memory_find(address, &mapping) && mapping.start != address;
}

enum status virtual_unmap(void *start, size_t bytes)
{
    HOLD(&lock);
    REQUIRE(is_granular(start, bytes), InvalidValue);
    char *end = (char *)start + bytes;
    REQUIRE(find_reservation(start, 1) && find_reservation(end - 1, 1), InvalidValue);
    REQUIRE(!is_inside_mapping(start) && !is_inside_mapping(end), InvalidValue);
    for (char *next = start; next < end;) {
        size_t run = measure_run(next, end);
        if (run > 0)
            unmap_run(next, run);
        next += MAX(run, GRANULE);
    }
    return STATUS_OK;
}

struct allocation virtual_reservation(const void *address)
{
    HOLD(&lock);
    const struct reservation *found = find_reservation(address, 1);
    return found ? (struct allocation){.start = found->start, .bytes = found->bytes} : (struct allocation){0};
}
