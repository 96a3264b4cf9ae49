/* Virtual memory. A handle is the address of the core's backing. */
#include "api/driver/driver.h"

#include "api/ipc.h"
#include "common/log.h"

static enum status check_location(const CUmemLocation *location)
{
    REQUIRE(location && location->type != CU_MEM_LOCATION_TYPE_INVALID, InvalidValue);
    if (location->type == CU_MEM_LOCATION_TYPE_DEVICE)
        return api_check_device(location->id);
    log_always("%s: virtual memory of the host is not supported", caller.spelling);
    return STATUS_NotSupported;
}

/* Compression is a wish, and the properties of the result say that it was not granted. */
static enum status check_properties(const CUmemAllocationProp *properties)
{
    REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, InvalidValue);
    TRY(check_location(&properties->location));
    return properties->requestedHandleTypes ? api_check_handle_type(properties->requestedHandleTypes)
                                            : STATUS_OK;
}

enum status mappings_granularity(size_t *bytes, const CUmemAllocationProp *properties,
                                 CUmemAllocationGranularity_flags which)
{
    REQUIRE(properties && (unsigned)which <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, InvalidValue);
    RETURN_THROUGH(bytes, GRANULE);
}

enum status mappings_create(CUmemGenericAllocationHandle *handle, size_t bytes,
                            const CUmemAllocationProp *properties, unsigned long long flags)
{
    REQUIRE(handle && flags == 0, InvalidValue);
    TRY(check_properties(properties));
    struct physical wanted = {.bytes = bytes,
                              .device = properties->location.id,
                              .is_exportable = properties->requestedHandleTypes != 0};
    return backing_create((struct backing **)handle, wanted);
}

enum status mappings_describe(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle)
{
    struct physical found;
    TRY(backing_describe(&found, (struct backing *)handle));
    RETURN_THROUGH(properties, ((CUmemAllocationProp){
                                   .type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                   .requestedHandleTypes = (CUmemAllocationHandleType)found.is_exportable,
                                   .location = {CU_MEM_LOCATION_TYPE_DEVICE, found.device}}));
}

enum status mappings_map(CUdeviceptr start, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                         unsigned long long flags)
{
    REQUIRE(flags == 0, InvalidValue);
    REQUIRE(offset == 0, NotSupported);
    return virtual_map((void *)start, bytes, (struct backing *)handle);
}

enum status mappings_unmap(CUdeviceptr start, size_t bytes)
{
    for (int device = 0; device < device_count(); device++)
        TRY(contexts_wait(device));
    return virtual_unmap((void *)start, bytes);
}

enum status mappings_set_access(CUdeviceptr start, size_t bytes, const CUmemAccessDesc *list, size_t count)
{
    REQUIRE(list && count > 0, InvalidValue);
    for (size_t i = 0; i < count; i++) {
        TRY(check_location(&list[i].location));
        REQUIRE((unsigned)list[i].flags <= RIGHTS_READ || (unsigned)list[i].flags == RIGHTS_ALL,
                InvalidValue);
    }
    for (size_t i = 0; i < count; i++)
        TRY(virtual_permit((void *)start, bytes, list[i].location.id, (enum rights)list[i].flags));
    return STATUS_OK;
}

enum status mappings_access(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address)
{
    struct allocation mapping;
    TRY(check_location(location));
    REQUIRE(memory_find((void *)address, &mapping) && mapping.backing, InvalidValue);
    RETURN_THROUGH(flags, allocation_rights(&mapping, location->id));
}

enum status mappings_export(void *file, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
                            unsigned long long flags)
{
    REQUIRE(file && flags == 0, InvalidValue);
    TRY(api_check_handle_type(type));
    return backing_export(file, (struct backing *)handle);
}

enum status mappings_import(CUmemGenericAllocationHandle *handle, void *file, CUmemAllocationHandleType type)
{
    REQUIRE(handle, InvalidValue);
    TRY(api_check_handle_type(type));
    return backing_import((struct backing **)handle, (int)(intptr_t)file);
}
