/* Philox4x32-10 (Salmon and others, 2011). The seed is the key; the counter's high half is the subsequence,
 * and its low half counts fours of numbers. Valid as C and as C++. */
#ifndef CURAND_PHILOX_STATE_H_
#define CURAND_PHILOX_STATE_H_

#include "spares.h"

typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE; /* how much of the output is used */
    __HEDDLE_SPARE_NORMALS;
} curandStatePhilox4_32_10_t;

static __HEDDLE_ANYWHERE uint4 curand_Philox4x32_10(uint4 block, uint2 key)
{
    for (int round = 0; round < 10; round++, key.x += 0x9e3779b9u, key.y += 0xbb67ae85u) {
        unsigned long long first = block.x * 0xd2511f53ULL, second = block.z * 0xcd9e8d57ULL;
        block = make_uint4((unsigned)(second >> 32) ^ block.y ^ key.x, (unsigned)second,
                           (unsigned)(first >> 32) ^ block.w ^ key.y, (unsigned)first);
    }
    return block;
}

static __HEDDLE_ANYWHERE void __heddle_philox_advance(curandStatePhilox4_32_10_t *state,
                                                      unsigned long long subsequences,
                                                      unsigned long long fours)
{
    uint4 old = state->ctr;
    unsigned long long low = ((unsigned long long)old.y << 32 | old.x) + fours;
    unsigned long long high = ((unsigned long long)old.w << 32 | old.z) + subsequences + (low < fours);
    state->ctr = make_uint4((unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32));
    state->output = curand_Philox4x32_10(state->ctr, state->key);
}

static __HEDDLE_ANYWHERE unsigned __heddle_philox_word(uint4 four, unsigned index)
{
    return index == 0 ? four.x : index == 1 ? four.y : index == 2 ? four.z : four.w;
}

static __HEDDLE_ANYWHERE unsigned __heddle_philox_next(curandStatePhilox4_32_10_t *state)
{
    unsigned word = __heddle_philox_word(state->output, state->STATE);
    state->STATE = (state->STATE + 1) % 4;
    if (state->STATE == 0)
        __heddle_philox_advance(state, 0, 1);
    return word;
}

static __HEDDLE_ANYWHERE void __heddle_philox_start(curandStatePhilox4_32_10_t *state,
                                                    unsigned long long seed, unsigned long long subsequence,
                                                    unsigned long long offset)
{
    state->ctr = make_uint4(0, 0, 0, 0);
    state->key = make_uint2((unsigned)seed, (unsigned)(seed >> 32));
    state->STATE = offset % 4;
    __heddle_philox_advance(state, subsequence, offset / 4);
    __HEDDLE_DROP_SPARES(state);
}

#endif
