/* L'Ecuyer's MRG32k3a (1999): two recurrences of order 3. A jump of n steps is x^n modulo each one's
 * characteristic polynomial. Valid as C and as C++. */
#ifndef CURAND_MRG32K3A_STATE_H_
#define CURAND_MRG32K3A_STATE_H_

#include "spares.h"

typedef struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    __HEDDLE_SPARE_NORMALS;
} curandStateMRG32k3a_t;

#define __HEDDLE_MRG_MODULUS(second) ((second) ? 4294944443ULL : 4294967087ULL)

typedef struct {
    unsigned long long of[3];
} __heddle_triple;

/* x^3, in lower powers. */
static __HEDDLE_ANYWHERE __heddle_triple __heddle_mrg_cube(int second)
{
    __heddle_triple cube = {{__HEDDLE_MRG_MODULUS(second) - (second ? 1370589 : 810728),
                             second ? 0u : 1403580u, second ? 527612u : 0u}};
    return cube;
}

static __HEDDLE_ANYWHERE unsigned __heddle_mrg_combine(__heddle_triple weights, const unsigned *values,
                                                       int second)
{
    unsigned long long sum = 0;
    for (int i = 0; i < 3; i++)
        sum = (sum + weights.of[i] * values[i]) % __HEDDLE_MRG_MODULUS(second);
    return (unsigned)sum;
}

static __HEDDLE_ANYWHERE unsigned __heddle_mrg_step(unsigned *values, int second)
{
    unsigned next = __heddle_mrg_combine(__heddle_mrg_cube(second), values, second);
    values[0] = values[1], values[1] = values[2], values[2] = next;
    return next;
}

/* From 1 to the first modulus. */
static __HEDDLE_ANYWHERE unsigned __heddle_mrg_next(curandStateMRG32k3a_t *state)
{
    unsigned first = __heddle_mrg_step(state->s1, 0), second = __heddle_mrg_step(state->s2, 1);
    return first - second + (first > second ? 0 : (unsigned)__HEDDLE_MRG_MODULUS(0));
}

static __HEDDLE_ANYWHERE unsigned __heddle_mrg_bits(curandStateMRG32k3a_t *state)
{
    return (unsigned)(__heddle_mrg_next(state) * 1.000000048662);
}

static __HEDDLE_ANYWHERE double __heddle_mrg_uniform(curandStateMRG32k3a_t *state)
{
    return __heddle_mrg_next(state) * 2.3283065498378288e-10;
}

static __HEDDLE_ANYWHERE __heddle_triple __heddle_mrg_square(__heddle_triple a, int second)
{
    __heddle_triple square = {{0, 0, 0}}, cube = __heddle_mrg_cube(second);
    for (int i = 2; i >= 0; i--) {
        unsigned long long top = square.of[2];
        for (int j = 2; j >= 0; j--)
            square.of[j] = ((j ? square.of[j - 1] : 0) + top * cube.of[j] % __HEDDLE_MRG_MODULUS(second) +
                            a.of[i] * a.of[j]) %
                           __HEDDLE_MRG_MODULUS(second);
    }
    return square;
}

static __HEDDLE_ANYWHERE void __heddle_mrg_jump(unsigned *values, int second, __heddle_triple jump,
                                                unsigned long long times)
{
    for (; times; times >>= 1, jump = times ? __heddle_mrg_square(jump, second) : jump) {
        unsigned ahead[3] = {values[0], values[1], values[2]};
        for (int i = 0; times & 1 && i < 3; i++, __heddle_mrg_step(ahead, second))
            values[i] = __heddle_mrg_combine(jump, ahead, second);
    }
}

enum __heddle_mrg_stride { __heddle_mrg_steps, __heddle_mrg_subsequences, __heddle_mrg_sequences };

static __HEDDLE_ANYWHERE void __heddle_mrg_skip(curandStateMRG32k3a_t *state, enum __heddle_mrg_stride stride,
                                                unsigned long long times)
{
    /* 1, 2^76 and 2^127 steps. */
    const __heddle_triple jumps[3][2] = {
        {{{0, 1, 0}}, {{0, 1, 0}}},
        {{{82758667u, 1871391091u, 4127413238u}}, {{1511326704u, 3759209742u, 1610795712u}}},
        {{{2427906178u, 3580155704u, 949770784u}}, {{1464411153u, 277697599u, 1610723613u}}}};
    __heddle_mrg_jump(state->s1, 0, jumps[stride][0], times);
    __heddle_mrg_jump(state->s2, 1, jumps[stride][1], times);
}

static __HEDDLE_ANYWHERE void __heddle_mrg_start(curandStateMRG32k3a_t *state, unsigned long long seed,
                                                 unsigned long long subsequence, unsigned long long offset)
{
    unsigned long long low = seed ? (unsigned)seed ^ 0x55555555u : 1,
                       high = seed ? seed >> 32 ^ 0xaaaaaaaau : 1;
    for (int i = 0; i < 3; i++) {
        state->s1[i] = (unsigned)((i == 1 ? high : low) * 12345 % __HEDDLE_MRG_MODULUS(0));
        state->s2[i] = (unsigned)((i == 1 ? low : high) * 12345 % __HEDDLE_MRG_MODULUS(1));
    }
    __heddle_mrg_skip(state, __heddle_mrg_subsequences, subsequence);
    __heddle_mrg_skip(state, __heddle_mrg_steps, offset);
    __HEDDLE_DROP_SPARES(state);
}

#endif
