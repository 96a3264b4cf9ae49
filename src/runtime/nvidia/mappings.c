#include "runtime/nvidia/mappings.h"

#include "runtime/device.h"
#include "runtime/nvidia/cards.h"

#include <cuda/cuda_driver_types.h>

static enum status reserve(void **start, size_t bytes, size_t alignment, void *wish)
{
    return driver.MemAddressReserve(start, bytes, alignment, wish, 0);
}

static void unreserve(void *start, size_t bytes)
{
    driver.MemAddressFree(start, bytes);
}

static CUmemLocation location_of(int device)
{
    return (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, card_handle(device)};
}

static enum status create(struct physical *physical)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .requestedHandleTypes =
                                          (CUmemAllocationHandleType)physical->is_exportable,
                                      .location = location_of(physical->device)};
    return driver.MemCreate(&physical->native, physical->bytes, &properties, 0);
}

static enum status import(struct physical *physical, int file)
{
    TRY(driver.MemImportFromShareableHandle(&physical->native, file,
                                            CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
    physical->bytes = SIZE_MAX;
    CUmemAllocationProp properties = {.location = location_of(physical->device)};
    driver.MemGetAllocationPropertiesFromHandle(&properties, physical->native);
    for (int device = 0; device < device_count(); device++)
        if (card_handle(device) == properties.location.id)
            physical->device = device;
    return STATUS_OK;
}

static enum status export(int *file, const struct physical *physical)
{
    return driver.MemExportToShareableHandle(file, physical->native, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                             0);
}

static void destroy(const struct physical *physical)
{
    driver.MemRelease(physical->native);
}

static enum status map(void *start, size_t bytes, const struct physical *physical)
{
    return driver.MemMap(start, bytes, 0, physical->native, 0);
}

static enum status permit(void *start, size_t bytes, int device, enum rights its, enum rights anyones)
{
    (void)anyones;
    return driver.MemSetAccess(start, bytes, &(CUmemAccessDesc){location_of(device), (CUmemAccess_flags)its},
                               1);
}

static void unmap(void *start, size_t bytes)
{
    driver.MemUnmap(start, bytes);
}

static enum status export_memory(struct ipc_handle *handle, void *start, size_t bytes)
{
    (void)bytes;
    TRY(card_enter(context_current()));
    return driver.IpcGetMemHandle(handle, start);
}

static enum status open_memory(void **start, size_t *bytes, const struct ipc_handle *handle)
{
    TRY(card_enter(context_current()));
    TRY(driver.IpcOpenMemHandle(start, *handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    void *base = *start;
    TRY(driver.MemGetAddressRange(&base, bytes, *start));
    *bytes -= (char *)*start - (char *)base;
    return STATUS_OK;
}

static void close_memory(void *start, size_t bytes)
{
    (void)bytes;
    if (!card_enter(context_current()))
        driver.IpcCloseMemHandle(start);
}

static struct marker *create_marker(void)
{
    struct marker *marker = NULL;
    return card_enter(context_current()) ||
                   driver.EventCreate(&marker, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING)
               ? NULL
               : marker;
}

static enum status export_marker(struct ipc_handle *handle, struct marker *marker)
{
    TRY(card_enter(context_current()));
    return driver.IpcGetEventHandle(handle, marker);
}

static enum status open_marker(struct marker **marker, const struct ipc_handle *handle)
{
    TRY(card_enter(context_current()));
    return driver.IpcOpenEventHandle(marker, *handle);
}

const struct sharing card_sharing = {
    .reserve = reserve,
    .unreserve = unreserve,
    .create = create,
    .import = import,
    .export = export,
    .destroy = destroy,
    .map = map,
    .permit = permit,
    .unmap = unmap,
    .export_memory = export_memory,
    .open_memory = open_memory,
    .close_memory = close_memory,
    .create_marker = create_marker,
    .export_marker = export_marker,
    .open_marker = open_marker,
};
