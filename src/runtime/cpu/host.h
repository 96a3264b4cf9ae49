/* What this machine offers the process. */
#ifndef HEDDLE_HOST_H
#define HEDDLE_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct host {
    char model[128];
    uint64_t features; /* a hash of the processor's model and instruction sets */
    unsigned cores;    /* that affinity, the container's quota and other MPI ranks leave */
    unsigned clock_khz;
    size_t memory_bytes, free_bytes; /* within the container's limit */
    size_t cache_bytes;              /* of the last level */
    size_t page_bytes;
};

extern struct host host;

void host_survey(void);
bool host_is_traced(void); /* as by a debugger, right now */

#endif
