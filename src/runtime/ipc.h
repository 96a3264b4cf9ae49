/* Allocations that processes share. What is imported belongs to the current context. */
#ifndef HEDDLE_IPC_H
#define HEDDLE_IPC_H

#include "runtime/memory.h"
#include "runtime/stream.h"

/* A plain allocation. Opening a handle again gives the same address, and takes another closing. */
bool ipc_can_export(const struct allocation *allocation);
enum status ipc_export(struct ipc_handle *handle, const void *address);
enum status ipc_open(void **memory, const struct ipc_handle *handle);
enum status ipc_close(void *memory);

/* A block of a pool. It is freed like any other, in a stream. */
enum status ipc_export_block(struct ipc_handle *handle, const void *memory);
enum status ipc_import_block(void **memory, struct pool *pool, const struct ipc_handle *handle);
enum status ipc_free_block(void *memory, struct stream *stream);

/* For either kind, when it is no longer tracked and no work uses it. */
void ipc_drop(const struct allocation *allocation);

#endif
