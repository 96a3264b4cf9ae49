/* Allocation, plain and stream-ordered. */
#include "runtime/memory.h"
#include "api/contexts.h"
#include "api/ipc.h"
#include "common/log.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/dispatch.h"
#include "runtime/observer.h"

#include <stdio.h>

enum {
    PITCH_ALIGNMENT = 512,
    HOST_ALLOC_FLAGS = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined,
    HOST_REGISTER_FLAGS = cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                          cudaHostRegisterReadOnly,
};

static enum status allocate(void **pointer, enum memory_kind kind, size_t bytes, unsigned flags)
{
    TRY(device_check_caller());
    TRY(capture_check_unsafe_call());
    return memory_allocate(pointer, kind, bytes, flags);
}

enum status api_Malloc(void **pointer, size_t bytes)
{
    REQUIRE(pointer, InvalidValue);
    return allocate(pointer, MEMORY_DEVICE, bytes, 0);
}

enum status api_MallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(pointer && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost), InvalidValue);
    return allocate(pointer, MEMORY_MANAGED, bytes, flags);
}

enum status api_MallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    REQUIRE(pointer && pitch, InvalidValue);
    size_t padded = roundup(width, PITCH_ALIGNMENT), bytes;
    REQUIRE(padded >= width && !__builtin_mul_overflow(padded, height, &bytes), MemoryAllocation);
    TRY(api_Malloc(pointer, bytes));
    RETURN_THROUGH(pitch, bytes ? padded : 0);
}

enum status api_Malloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    REQUIRE(pointer, InvalidValue);
    size_t rows;
    REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), MemoryAllocation);
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return api_MallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

/* For a pool's memory it does not wait. */
enum status api_Free(void *pointer)
{
    TRY(capture_check_unsafe_call());
    struct allocation known;
    bool is_pooled = memory_find(pointer, &known) && (known.pool || known.flags & ALLOCATION_IMPORTED) &&
                     !(known.flags & ALLOCATION_OF_GRAPH);
    if (is_pooled && !capture_concerns(stream_legacy())) {
        IN_CONTEXT(allocation_context(&known));
        return dispatch_free(pointer, stream_legacy());
    }
    return memory_free(pointer, MEMORY_KIND(DEVICE) | MEMORY_KIND(MANAGED));
}

enum status api_HostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    REQUIRE(pointer && !(flags & ~HOST_ALLOC_FLAGS), InvalidValue);
    return allocate(pointer, MEMORY_PINNED, bytes, flags);
}

enum status api_MallocHost(void **pointer, size_t bytes)
{
    return api_HostAlloc(pointer, bytes, cudaHostAllocDefault);
}

enum status api_FreeHost(void *pointer)
{
    TRY(capture_check_unsafe_call());
    return memory_free(pointer, MEMORY_KIND(PINNED));
}

/* Whether the process has all of the range, with the right to write it if that is asked. */
static bool is_mapped(const void *pointer, size_t bytes, bool writes)
{
    FILE *maps = observer ? NULL : fopen("/proc/self/maps", "re"); /* the checker protects pages */
    if (!maps)
        return true;
    uintptr_t reached = (uintptr_t)pointer, end = reached + bytes;
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; reached < end && getline(&line, &size, maps) > 0;) {
        char *rest = line; /* first-last rwxp */
        uintptr_t first = strtoul(rest, &rest, 16), last = strtoul(rest + 1, &rest, 16);
        if (first <= reached && reached < last && (writes ? rest[2] == 'w' : rest[1] == 'r'))
            reached = last;
    }
    bool is_unknown = reached < end && !feof(maps);
    fclose(maps);
    return reached >= end || is_unknown;
}

enum status api_HostRegister(void *pointer, size_t bytes, unsigned flags)
{
    REQUIRE(pointer && bytes && !(flags & ~HOST_REGISTER_FLAGS), InvalidValue);
    REQUIRE(bytes <= device_hardware()->memory_bytes, MemoryAllocation);
    struct allocation known;
    REQUIRE(!memory_find(pointer, &known) || known.kind == MEMORY_REGISTERED, InvalidValue);
    REQUIRE(backend->pin || is_mapped(pointer, bytes, !(flags & cudaHostRegisterReadOnly)), InvalidValue);
    TRY(capture_check_unsafe_call());
    return memory_register(pointer, bytes, flags);
}

enum status api_HostUnregister(void *pointer)
{
    REQUIRE(pointer, InvalidValue);
    struct allocation known;
    REQUIRE(memory_find(pointer, &known), HostMemoryNotRegistered);
    TRY(capture_check_unsafe_call());
    return memory_free(pointer, MEMORY_KIND(REGISTERED));
}

static bool is_pinned(const struct allocation *allocation)
{
    return allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_REGISTERED;
}

enum status api_HostGetDevicePointer(void **mapped, void *pointer, unsigned flags)
{
    struct allocation known;
    REQUIRE(flags == 0 && memory_find(pointer, &known) && is_pinned(&known), InvalidValue);
    RETURN_THROUGH(mapped, pointer);
}

enum status api_HostGetFlags(unsigned *flags, void *pointer)
{
    struct allocation known;
    REQUIRE(memory_find(pointer, &known) && is_pinned(&known), InvalidValue);
    RETURN_THROUGH(flags, known.flags | cudaHostAllocMapped);
}

enum status api_MemGetInfo(size_t *available, size_t *total)
{
    if (available)
        *available = backend->available();
    if (total)
        *total = device_hardware()->memory_bytes;
    return STATUS_OK;
}

static enum cudaMemoryType type_of(const void *pointer)
{
    struct allocation known;
    if (!memory_find(pointer, &known))
        return cudaMemoryTypeUnregistered;
    if (allocation_is_managed(&known))
        return cudaMemoryTypeManaged;
    return is_pinned(&known) ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
}

enum status api_PointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    REQUIRE(attributes, InvalidValue);
    enum cudaMemoryType type = type_of(pointer);
    struct allocation known;
    bool is_known = memory_find(pointer, &known);
    *attributes = (struct cudaPointerAttributes){
        .type = type,
        .device = is_known ? context_device(known.context) : cudaInvalidDeviceId,
        .devicePointer = is_known ? (void *)pointer : NULL,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
    };
    return STATUS_OK;
}

enum status api_MallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{
    REQUIRE(pointer, InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    return dispatch_allocate((struct pool *)pool, pointer, bytes, found);
}

enum status api_MallocAsync(void **pointer, size_t bytes, cudaStream_t stream)
{
    REQUIRE(pointer, InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    IN_CONTEXT(found->handle.context);
    return dispatch_allocate(pool_current(), pointer, bytes, found);
}

enum status api_FreeAsync(void *pointer, cudaStream_t stream)
{
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    return dispatch_free(pointer, found);
}

static enum status check_pool_type(enum cudaMemAllocationType type)
{
    if ((int)type != CU_MEM_ALLOCATION_TYPE_MANAGED)
        return type == cudaMemAllocationTypePinned ? STATUS_OK : STATUS_InvalidValue;
    log_always("pools of managed memory are not supported");
    return STATUS_NotSupported;
}

enum status api_MemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    REQUIRE(pool && properties, InvalidValue);
    TRY(check_pool_type(properties->allocType));
    if (properties->location.type != cudaMemLocationTypeDevice) {
        log_always("memory pools on the host are not supported");
        return STATUS_NotSupported;
    }
    if (properties->handleTypes)
        TRY(api_check_pool_sharing(properties->handleTypes));
    TRY(api_check_device(properties->location.id));
    ON_DEVICE(properties->location.id);
    struct pool *made;
    TRY(pool_create(&made, properties->maxSize));
    enum status status = properties->handleTypes ? pool_make_shareable(made) : STATUS_OK;
    if (status)
        pool_destroy(made);
    else
        *pool = (cudaMemPool_t)made;
    return status;
}

enum status api_MemPoolDestroy(cudaMemPool_t pool)
{
    return pool_destroy((struct pool *)pool);
}

enum status api_DeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    TRY(api_check_device(device));
    ON_DEVICE(device);
    RETURN_THROUGH(pool, (cudaMemPool_t)pool_default());
}

enum status api_DeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    TRY(api_check_device(device));
    ON_DEVICE(device);
    RETURN_THROUGH(pool, (cudaMemPool_t)pool_current());
}

enum status api_DeviceSetMemPool(int device, cudaMemPool_t pool)
{
    TRY(api_check_device(device));
    ON_DEVICE(device);
    return pool_make_current((struct pool *)pool);
}

/* Attributes count from 1. The switches among them are ints, and the sizes have 64 bits. */
enum status api_MemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    unsigned figure = attribute - 1;
    REQUIRE(value && figure < POOL_FIGURES, InvalidValue);
    return pool_set((struct pool *)pool, figure,
                    figure < POOL_THRESHOLD ? *(int *)value != 0 : *(uint64_t *)value);
}

enum status api_MemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    unsigned figure = attribute - 1;
    REQUIRE(value && figure < POOL_FIGURES, InvalidValue);
    uint64_t number;
    TRY(pool_get((struct pool *)pool, figure, &number));
    if (figure < POOL_THRESHOLD)
        RETURN_THROUGH((int *)value, (int)number);
    RETURN_THROUGH((uint64_t *)value, number);
}

enum status api_MemPoolTrimTo(cudaMemPool_t pool, size_t bytes)
{
    return pool_trim((struct pool *)pool, bytes);
}

static enum status check_guest(struct cudaMemLocation location)
{
    REQUIRE(location.type == cudaMemLocationTypeDevice, InvalidValue);
    return api_check_device(location.id);
}

enum status api_MemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *list, size_t count)
{
    REQUIRE(list || count == 0, InvalidValue);
    for (size_t i = 0; i < count; i++) {
        TRY(check_guest(list[i].location));
        REQUIRE(!list[i].flags || list[i].flags == cudaMemAccessFlagsProtReadWrite, InvalidValue);
        TRY(pool_set_access((struct pool *)pool, list[i].location.id, list[i].flags));
    }
    return STATUS_OK;
}

enum status api_MemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 struct cudaMemLocation *location)
{
    REQUIRE(location, InvalidValue);
    TRY(check_guest(*location));
    bool is_open;
    TRY(pool_get_access((struct pool *)pool, location->id, &is_open));
    RETURN_THROUGH(flags, is_open ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone);
}

static enum status check_pool_place(const struct cudaMemLocation *location, enum cudaMemAllocationType type)
{
    REQUIRE(location, InvalidValue);
    TRY(check_pool_type(type));
    if (location->type == cudaMemLocationTypeDevice)
        return STATUS_OK;
    log_always("memory pools on the host are not supported");
    return STATUS_NotSupported;
}

enum status api_MemGetDefaultMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
                                     enum cudaMemAllocationType type)
{
    TRY(check_pool_place(location, type));
    return api_DeviceGetDefaultMemPool(pool, location->id);
}

enum status api_MemGetMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type)
{
    TRY(check_pool_place(location, type));
    return api_DeviceGetMemPool(pool, location->id);
}

enum status api_MemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
                              cudaMemPool_t pool)
{
    TRY(check_pool_place(location, type));
    return api_DeviceSetMemPool(location->id, pool);
}
