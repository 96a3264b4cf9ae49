/* Small things that the whole runtime uses. */
#ifndef HEDDLE_SUPPORT_H
#define HEDDLE_SUPPORT_H

#include "common/idioms.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Tables are keyed by address. One that cannot grow leaves the new entry's hh.tbl null. */
#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_address(*(const void *const *)(key)))
#include <uthash.h>
#include <utlist.h>

static inline unsigned hash_address(const void *address)
{
    return (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

#endif
