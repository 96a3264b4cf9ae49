/* Normal numbers are made in pairs, and a state keeps the second for the next call. */
#ifndef CURAND_SPARES_H_
#define CURAND_SPARES_H_

#include "../vector_types.h"

/* What a flag says of its spare number; 0 is that there is none. */
#define EXTRA_FLAG_NORMAL 1
#define EXTRA_FLAG_LOG_NORMAL 2

#define __HEDDLE_SPARE_NORMALS                 \
    int boxmuller_flag, boxmuller_flag_double; \
    float boxmuller_extra;                     \
    double boxmuller_extra_double

#define __HEDDLE_DROP_SPARES(state)                                \
    ((state)->boxmuller_flag = (state)->boxmuller_flag_double = 0, \
     (state)->boxmuller_extra_double = (state)->boxmuller_extra = 0)

#endif
