/* The monotonic clock, by which the runtime spins, sleeps and times work. */
#ifndef HEDDLE_CLOCK_H
#define HEDDLE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

#endif
