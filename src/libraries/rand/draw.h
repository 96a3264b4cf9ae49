/* One call's worth of random numbers, in the order of NVIDIA's generators. */
#ifndef HEDDLE_RAND_DRAW_H
#define HEDDLE_RAND_DRAW_H

#include "libraries/rand/twister.h"
#include "libraries/support.h"

#include <cuda/curand/mrg32k3a.h>
#include <cuda/curand/mtgp32.h>
#include <cuda/curand/xorwow.h>

enum engine {
    ENGINE_XORWOW,
    ENGINE_MRG,
    ENGINE_PHILOX,
    ENGINE_MT19937,
    ENGINE_MTGP,
    ENGINE_SOBOL32,
    ENGINE_SOBOL64
};
enum distribution { BITS, UNIFORM, NORMAL, LOG_NORMAL, POISSON };

/* A pseudorandom engine takes turns among subsequences, whose states last from one draw to the next. */
union lane {
    curandStateXORWOW_t xorwow;
    curandStateMRG32k3a_t mrg;
    uint64_t philox; /* the counter */
};

struct mtgp_lane {
    unsigned words[MTGP32_STATE_SIZE], oldest;
};

struct draw {
    enum engine engine;
    uint64_t seed,
        position; /* counts turns of the lanes, the numbers of Philox or a twister, or Sobol's points */
    union {
        union lane *lanes;
        struct twister *twisters;
        struct mtgp_lane *mtgp_lanes;
    };
    unsigned lane_count, dimensions;
    bool starts_lanes;
    const unsigned long long (*directions)[64];

    enum distribution distribution;
    double mean, deviation; /* or Poisson's lambda */
    void *values;
    size_t count, value_bytes;
    bool is_for_host;
};

static inline bool draw_is_twisted(const struct draw *draw)
{
    return draw->engine == ENGINE_MT19937 || draw->engine == ENGINE_MTGP;
}

/* How far it moves the position. */
uint64_t draw_turns(const struct draw *draw);
uint64_t draw_units(const struct draw *draw);
bool draw_run(const void *arguments, uint64_t unit);

#endif
