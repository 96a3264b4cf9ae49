/* Compiled kernels on disk. A file is complete before it gets its name, and never changes after that, so any
 * number of processes can share the cache without a lock. */
#ifndef HEDDLE_CACHE_H
#define HEDDLE_CACHE_H

#include "common/abi.h"
#include "common/image.h"
#include "runtime/status.h"

/* Reads HEDDLE_EXECUTOR. */
enum status cache_open(void);

/* Loads a kernel for good, compiling it first if need be. Returns NULL after saying why not. */
const struct abi_kernel *cache_load(const struct image *image, const char *name,
                                    const struct abi_facts *facts);

#endif
