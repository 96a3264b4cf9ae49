/* The Mersenne Twister for graphics processors (Saito and Matsumoto, 2013). Its state is a ring of words, in
 * which 256 threads can each make a new one without reading another's. Valid as C and as C++. */
#ifndef CURAND_MTGP32_STATE_H_
#define CURAND_MTGP32_STATE_H_

#include "../vector_types.h"

#define MTGPDC_MEXP 11213
#define MTGPDC_N 351
#define MTGP32_STATE_SIZE 1024
#define MTGP32_STATE_MASK (MTGP32_STATE_SIZE - 1)
#define CURAND_NUM_MTGP32_PARAMS 200

/* A table holds the products of a matrix with each value of four bits. */
typedef struct mtgp32_params_fast {
    int mexp, pos, sh1, sh2;
    unsigned tbl[16], tmp_tbl[16], flt_tmp_tbl[16];
    unsigned mask;
    unsigned char poly_sha1[21];
} mtgp32_params_fast_t;

typedef struct mtgp32_kernel_params {
    unsigned pos_tbl[CURAND_NUM_MTGP32_PARAMS];
    unsigned param_tbl[CURAND_NUM_MTGP32_PARAMS][16];
    unsigned temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
    unsigned single_temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
    unsigned sh1_tbl[CURAND_NUM_MTGP32_PARAMS], sh2_tbl[CURAND_NUM_MTGP32_PARAMS];
    unsigned mask[1];
} mtgp32_kernel_params_t;

typedef struct curandStateMtgp32 {
    unsigned s[MTGP32_STATE_SIZE];
    int offset, pIdx;
    mtgp32_kernel_params_t *k;
} curandStateMtgp32_t;

/* `lane` is the number of the set, which varies the seed. */
static __HEDDLE_ANYWHERE void __heddle_mtgp_start(unsigned *ring, const mtgp32_params_fast_t *set,
                                                  unsigned long long seed, unsigned lane)
{
    unsigned hidden = set->tbl[4] ^ set->tbl[8] << 16, folded = hidden + (hidden >> 16);
    unsigned filler = (folded + (folded >> 8)) % 256 * 0x01010101u;
    ring[0] = (unsigned)(seed ^ seed >> 32) + lane + 1;
    for (unsigned i = 1; i < MTGPDC_N; i++)
        ring[i] = (i == 1 ? hidden : filler) ^ (1812433253u * (ring[i - 1] ^ ring[i - 1] >> 30) + i);
}

/* Makes the word that takes the place of `oldest`, and returns it tempered. */
static __HEDDLE_ANYWHERE unsigned __heddle_mtgp_step(unsigned *ring, unsigned oldest, unsigned middle,
                                                     unsigned left, unsigned right, unsigned mask,
                                                     const unsigned *recursion, const unsigned *tempering)
{
    unsigned word = (ring[oldest & MTGP32_STATE_MASK] & mask) ^ ring[(oldest + 1) & MTGP32_STATE_MASK];
    word ^= word << left ^ ring[(oldest + middle) & MTGP32_STATE_MASK] >> right;
    word ^= recursion[word % 16];
    ring[(oldest + MTGPDC_N) & MTGP32_STATE_MASK] = word;
    unsigned helper = ring[(oldest + middle - 1) & MTGP32_STATE_MASK];
    return word ^ tempering[(helper ^ helper >> 8 ^ helper >> 16 ^ helper >> 24) % 16];
}

#endif
