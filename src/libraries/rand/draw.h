/* One call's worth of random numbers, in the order of NVIDIA's generators. */
#ifndef HEDDLE_RAND_DRAW_H
#define HEDDLE_RAND_DRAW_H

#include "libraries/support.h"

#include <cuda/curand/mrg32k3a.h>
#include <cuda/curand/xorwow.h>

enum engine { ENGINE_XORWOW, ENGINE_MRG, ENGINE_PHILOX, ENGINE_SOBOL32, ENGINE_SOBOL64 };
enum distribution { BITS, UNIFORM, NORMAL, LOG_NORMAL, POISSON };

/* A pseudorandom engine takes turns among subsequences, whose states last from one draw to the next. */
union lane {
    curandStateXORWOW_t xorwow;
    curandStateMRG32k3a_t mrg;
    uint64_t philox; /* the counter */
};

struct draw {
    enum engine engine;
    uint64_t seed, position; /* counts turns of the lanes, Philox's numbers, or Sobol's points */
    union lane *lanes;
    unsigned lane_count, dimensions;
    bool starts_lanes;
    const unsigned long long (*directions)[64];

    enum distribution distribution;
    double mean, deviation; /* or Poisson's lambda */
    void *values;
    size_t count, value_bytes;
    bool is_for_host;
};

/* How far it moves the position. */
uint64_t draw_turns(const struct draw *draw);
uint64_t draw_units(const struct draw *draw);
bool draw_run(const void *arguments, uint64_t unit);

#endif
