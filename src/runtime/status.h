/* What the runtime's functions return. The numbers are those that CUDA and MUSA share. */
#ifndef HEDDLE_STATUS_H
#define HEDDLE_STATUS_H

enum status {
    STATUS_OK = 0,
#define STATUS(name, code, text) STATUS_##name = code,
#include <cuda/tables/statuses.def>
#undef STATUS
};

/* Returns from the calling function if `call` fails. */
#define TRY(call)                   \
    do {                            \
        enum status tried = (call); \
        if (tried)                  \
            return tried;           \
    } while (0)

/* Returns STATUS_name from the calling function unless `condition` holds. */
#define REQUIRE(condition, name)  \
    do {                          \
        if (!(condition))         \
            return STATUS_##name; \
    } while (0)

#endif
