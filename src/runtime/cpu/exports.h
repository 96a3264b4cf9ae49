/* The CPU's allocations, shared with other processes. */
#ifndef HEDDLE_EXPORTS_H
#define HEDDLE_EXPORTS_H

#include "runtime/sharing.h"

/* The back end's hooks. */
enum status exports_add(struct ipc_handle *handle, void *start, size_t bytes);
enum status exports_open(void **start, size_t *bytes, const struct ipc_handle *handle);
void exports_close(void *start, size_t bytes);

/* For the allocator's pages from here on. Returns whether any were shared, and so must not be used again. */
bool exports_withdraw(const void *pages);

#endif
