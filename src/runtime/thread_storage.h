/* State of a thread that is too large for thread-local storage. Ours is static, and a process has little of
 * that to spare for the libraries that it loads late. */
#ifndef HEDDLE_THREAD_STORAGE_H
#define HEDDLE_THREAD_STORAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Points the thread-local pointer at `slot` to zeros, unless it is set. It is null again when the thread
 * ends. Returns false for want of memory. */
bool thread_storage_provide(void *slot, size_t bytes);

#endif
