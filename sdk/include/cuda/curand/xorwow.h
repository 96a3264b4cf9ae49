/* Marsaglia's xorwow (2003). Its shifts are linear, so n steps are a polynomial in one step: a jump adds up
 * the next 160 states that the polynomial selects (Haramoto and others, 2008). Every thread takes the same
 * path through that. Valid as C and as C++. */
#ifndef CURAND_XORWOW_STATE_H_
#define CURAND_XORWOW_STATE_H_

#include "spares.h"

typedef struct curandStateXORWOW {
    unsigned d, v[5];
    __HEDDLE_SPARE_NORMALS;
} curandStateXORWOW_t, curandState_t, curandState;

enum { __heddle_xorwow_increment = 362437, __heddle_xorwow_first_jump = 8, __heddle_xorwow_subsequence = 67 };

static __HEDDLE_ANYWHERE void __heddle_xorwow_shift(unsigned *v)
{
    unsigned oldest = v[0] ^ v[0] >> 2, newest = v[4];
    v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = newest;
    v[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

static __HEDDLE_ANYWHERE unsigned __heddle_xorwow_next(curandStateXORWOW_t *state)
{
    __heddle_xorwow_shift(state->v);
    state->d += __heddle_xorwow_increment;
    return state->v[4] + state->d;
}

/* Shifts `times` times 2^power times. */
static __HEDDLE_ANYWHERE void __heddle_xorwow_jump(unsigned *state, int power, unsigned long long times)
{
    static const unsigned jumps[][5] = {
#include "xorwow_jumps.def"
    };
    for (; times; times >>= 1, power++) {
        if (!(times & 1))
            continue;
        unsigned v[5] = {state[0], state[1], state[2], state[3], state[4]}, sum[5] = {0, 0, 0, 0, 0};
        for (int i = 0; i < 160; i++, __heddle_xorwow_shift(v)) {
            unsigned mask = 0 - (jumps[power - __heddle_xorwow_first_jump][i / 32] >> i % 32 & 1);
            for (int j = 0; j < 5; j++)
                sum[j] ^= v[j] & mask;
        }
        for (int j = 0; j < 5; j++)
            state[j] = sum[j];
    }
}

static __HEDDLE_ANYWHERE void __heddle_xorwow_skip(curandStateXORWOW_t *state, unsigned long long steps)
{
    for (unsigned i = 0; i < steps % (1 << __heddle_xorwow_first_jump); i++)
        __heddle_xorwow_shift(state->v);
    __heddle_xorwow_jump(state->v, __heddle_xorwow_first_jump, steps >> __heddle_xorwow_first_jump);
    state->d += (unsigned)steps * __heddle_xorwow_increment;
}

static __HEDDLE_ANYWHERE void __heddle_xorwow_start(curandStateXORWOW_t *state, unsigned long long seed,
                                                    unsigned long long subsequence, unsigned long long offset)
{
    unsigned low = ((unsigned)seed ^ 0xaad26b49u) * 1099087573u;
    unsigned high = ((unsigned)(seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
    curandStateXORWOW_t made = {
        6615241 + low + high,
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
        0,
        0,
        0,
        0};
    __heddle_xorwow_jump(made.v, __heddle_xorwow_subsequence, subsequence);
    __heddle_xorwow_skip(&made, offset);
    *state = made;
}

#endif
