#include "runtime/ipc.h"

#include "runtime/device.h"
#include "runtime/pool.h"

struct import {
    struct import *prev, *next;
    struct ipc_handle handle;
    void *start;
    size_t bytes, openings;
    int context;
    bool is_block;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct import *imports;

bool ipc_can_export(const struct allocation *allocation)
{
    return allocation->bytes > 0 && allocation->kind == MEMORY_DEVICE && !allocation->pool &&
           !allocation->mipmap && !(allocation->flags & (ALLOCATION_OF_GRAPH | ALLOCATION_BORROWED));
}

static enum status export(struct ipc_handle *handle, const struct allocation *allocation)
{
    *handle = (struct ipc_handle){0};
    IN_CONTEXT(allocation_context(allocation));
    return backend->sharing->export_memory(handle, allocation->start, allocation->bytes);
}

enum status ipc_export(struct ipc_handle *handle, const void *address)
{
    struct allocation found;
    REQUIRE(memory_find(address, &found) && ipc_can_export(&found), InvalidValue);
    return export(handle, &found);
}

enum status ipc_export_block(struct ipc_handle *handle, const void *memory)
{
    struct allocation found;
    REQUIRE(memory_find(memory, &found) && found.pool && pool_token(found.pool), InvalidValue);
    TRY(export(handle, &found));
    handle->pool = pool_token(found.pool);
    return STATUS_OK;
}

static enum status attach(struct import *import)
{
    TRY(backend->sharing->open_memory(&import->start, &import->bytes, &import->handle));
    enum status status = memory_track(
        &(struct allocation){import->start, import->bytes, MEMORY_DEVICE, .flags = ALLOCATION_IMPORTED});
    if (status)
        backend->sharing->close_memory(import->start, import->bytes);
    return status;
}

static enum status add_import(void **memory, const struct ipc_handle *handle, bool is_block)
{
    struct import *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made =
        (struct import){.handle = *handle, .openings = 1, .context = context_current(), .is_block = is_block};
    enum status status = attach(made);
    if (status) {
        free(made);
        return status;
    }
    DL_APPEND(imports, made);
    *memory = made->start;
    return STATUS_OK;
}

enum status ipc_open(void **memory, const struct ipc_handle *handle)
{
    HOLD(&lock);
    for (struct import *import = imports; import; import = import->next)
        if (import->context == context_current() &&
            memcmp(import->handle.bytes, handle->bytes, sizeof handle->bytes) == 0) {
            import->openings++;
            *memory = import->start;
            return STATUS_OK;
        }
    return add_import(memory, handle, false);
}

enum status ipc_import_block(void **memory, struct pool *pool, const struct ipc_handle *handle)
{
    REQUIRE(handle->pool && handle->pool == pool_token(pool), InvalidValue);
    HOLD(&lock);
    return add_import(memory, handle, true);
}

static struct import *find(const void *start)
{
    struct import *import;
    DL_SEARCH_SCALAR(imports, import, start, start);
    return import;
}

/* Gives it to the caller, untracked, if that was its last opening. */
static enum status take(struct import **taken, const void *memory, bool is_block)
{
    HOLD(&lock);
    struct import *import = find(memory);
    REQUIRE(import && import->is_block == is_block, InvalidValue);
    *taken = --import->openings == 0 ? import : NULL;
    if (*taken) {
        DL_DELETE(imports, import);
        memory_untrack(memory, MEMORY_KIND(DEVICE), &(struct allocation){0});
    }
    return STATUS_OK;
}

static void detach(void *data, enum status fault)
{
    (void)fault;
    AUTO_FREE struct import *import = data;
    IN_CONTEXT(import->context);
    backend->sharing->close_memory(import->start, import->bytes);
}

enum status ipc_close(void *memory)
{
    struct allocation found;
    REQUIRE(memory_find(memory, &found), InvalidValue);
    IN_CONTEXT(found.context);
    TRY(device_synchronise());
    struct import *taken;
    TRY(take(&taken, memory, false));
    if (taken)
        detach(taken, STATUS_OK);
    return STATUS_OK;
}

enum status ipc_free_block(void *memory, struct stream *stream)
{
    struct import *taken;
    TRY(take(&taken, memory, true));
    if (taken && backend->call(stream->queue, detach, taken))
        detach(taken, stream_wait(stream, BLOCK));
    return STATUS_OK;
}

void ipc_drop(const struct allocation *allocation)
{
    HOLD(&lock);
    struct import *import = find(allocation->start);
    DL_DELETE(imports, import);
    detach(import, STATUS_OK);
}
