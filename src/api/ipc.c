/* Memory, events and pools that processes share. The vendors' handles are all the core's. */
#include "api/ipc.h"

#include "common/log.h"
#include "runtime/event.h"
#include "runtime/ipc.h"
#include "runtime/pool.h"

_Static_assert(sizeof(struct ipc_handle) == CUDA_IPC_HANDLE_SIZE, "programs copy handles whole");

/* Theirs need not be aligned. */
static struct ipc_handle read_handle(const void *theirs)
{
    struct ipc_handle handle;
    memcpy(&handle, theirs, sizeof handle);
    return handle;
}

static enum status write_handle(void *theirs, struct ipc_handle handle)
{
    REQUIRE(theirs, InvalidValue);
    memcpy(theirs, &handle, sizeof handle);
    return STATUS_OK;
}

enum status api_IpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer)
{
    struct ipc_handle made;
    TRY(ipc_export(&made, pointer));
    return write_handle(handle, made);
}

enum status api_IpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned flags)
{
    REQUIRE(pointer && flags == cudaIpcMemLazyEnablePeerAccess, InvalidValue);
    struct ipc_handle ours = read_handle(&handle);
    return ipc_open(pointer, &ours);
}

enum status api_IpcCloseMemHandle(void *pointer)
{
    return ipc_close(pointer);
}

enum status api_IpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event)
{
    struct ipc_handle made;
    TRY(event_export(&made, (struct event *)event));
    return write_handle(handle, made);
}

enum status api_IpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle)
{
    REQUIRE(event, InvalidValue);
    struct ipc_handle ours = read_handle(&handle);
    return event_open((struct event **)event, &ours);
}

enum status api_check_handle_type(unsigned type)
{
    REQUIRE(type, InvalidValue);
    if (type == cudaMemHandleTypePosixFileDescriptor)
        return STATUS_OK;
    log_always("%s: handles other than file descriptors are not supported", caller.spelling);
    return STATUS_NotSupported;
}

enum status api_check_pool_sharing(unsigned type)
{
    if (device_hardware()->shares_pools)
        return api_check_handle_type(type);
    log_always("%s: pools that processes share are not supported on a card", caller.spelling);
    return STATUS_NotSupported;
}

enum status api_MemPoolExportToShareableHandle(void *handle, cudaMemPool_t pool,
                                               enum cudaMemAllocationHandleType type, unsigned flags)
{
    REQUIRE(handle && flags == 0, InvalidValue);
    TRY(api_check_pool_sharing(type));
    return pool_export((struct pool *)pool, handle);
}

enum status api_MemPoolImportFromShareableHandle(cudaMemPool_t *pool, void *handle,
                                                 enum cudaMemAllocationHandleType type, unsigned flags)
{
    REQUIRE(pool && flags == 0, InvalidValue);
    TRY(api_check_pool_sharing(type));
    return pool_import((struct pool **)pool, (int)(intptr_t)handle);
}

enum status api_MemPoolExportPointer(struct cudaMemPoolPtrExportData *data, void *pointer)
{
    struct ipc_handle made;
    TRY(ipc_export_block(&made, pointer));
    return write_handle(data, made);
}

enum status api_MemPoolImportPointer(void **pointer, cudaMemPool_t pool,
                                     struct cudaMemPoolPtrExportData *data)
{
    REQUIRE(pointer && data, InvalidValue);
    struct ipc_handle ours = read_handle(data);
    return ipc_import_block(pointer, (struct pool *)pool, &ours);
}
