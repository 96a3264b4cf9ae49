/* The device's memory. It lies apart from the host's heap, is padded, and holds none of our records, so the
 * small overruns that a GPU forgives do no harm here either. */
#ifndef HEDDLE_ALLOCATOR_H
#define HEDDLE_ALLOCATOR_H

#include "runtime/backend.h"

void *allocator_take(enum memory_kind kind, size_t bytes);
void allocator_give(enum memory_kind kind, void *memory, size_t bytes);
size_t allocator_available(void);
void allocator_purge(void *memory, size_t bytes);
void allocator_charge(ptrdiff_t bytes);

#endif
