/* Small things that all the libraries use. */
#ifndef HEDDLE_LIBRARIES_SUPPORT_H
#define HEDDLE_LIBRARIES_SUPPORT_H

#include "common/idioms.h"
#include "common/log.h"

#include <cuda/cuda_runtime_api.h>
#include <cuda/library_types.h>
#include <heddle/routines.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#define EXPORT __attribute__((visibility("default")))

/* Each library has statuses of its own, and in all of them zero is success. */
#define TRY(call)                   \
    do {                            \
        __auto_type tried = (call); \
        if (tried)                  \
            return tried;           \
    } while (0)

#define REQUIRE(condition, status) \
    do {                           \
        if (!(condition))          \
            return status;         \
    } while (0)

#define SAY_ONCE(...)                                        \
    do {                                                     \
        static bool said;                                    \
        if (!__atomic_test_and_set(&said, __ATOMIC_RELAXED)) \
            log_always(__VA_ARGS__);                         \
    } while (0)

/* How many units of a routine the current device can run at once, or 0 if there is no device. */
int device_workers(void);
/* Returns false for an unknown property, or if there is no place for it. */
bool give_version_part(int *value, libraryPropertyType property, int major, int minor, int patch);

#endif
