/* Compiled kernels: those on disk, and the compiler that makes the others. */
#ifndef HEDDLE_CACHE_H
#define HEDDLE_CACHE_H

#include "common/abi.h"
#include "common/image.h"
#include "runtime/status.h"

/* Reads HEDDLE_EXECUTOR. */
enum status cache_open(void);

/* Loads a kernel, compiling it first if need be. If it cannot, it says why, and returns
 * STATUS_OperatingSystem if another attempt might do better. */
enum status cache_load(const struct abi_kernel **code, const struct image *image,
                       const struct image_kernel *kernel, const struct abi_facts *facts);
/* Like loading, it takes the lock of the system's loader. */
void cache_unload(const struct abi_kernel *code);

#endif
