/* Sobol's sequences in Gray code order (Antonov and Saleev, 1979), one dimension to a state. */
#ifndef CURAND_SOBOL_STATE_H_
#define CURAND_SOBOL_STATE_H_

#include "../curand.h"

namespace __heddle
{

template <class Word> struct sobol_state {
    Word i, x, c;
    Word direction_vectors[8 * sizeof(Word)];

    __HEDDLE_ANYWHERE void move_to(Word index)
    {
        i = index;
        x = c;
        for (Word gray = index ^ index >> 1, bit = 0; gray; gray >>= 1, bit++)
            x ^= gray & 1 ? direction_vectors[bit] : 0;
    }

    __HEDDLE_ANYWHERE void start(const Word *vectors, Word scramble, Word offset)
    {
        for (unsigned bit = 0; bit < 8 * sizeof(Word); bit++)
            direction_vectors[bit] = vectors[bit];
        c = scramble;
        move_to(offset);
    }

    __HEDDLE_ANYWHERE Word next()
    {
        Word value = x;
        i++;
        x ^= direction_vectors[__builtin_ctzll(i | Word(1) << (8 * sizeof(Word) - 1))];
        return value;
    }

    __HEDDLE_ANYWHERE unsigned long long next_at_top()
    {
        return (unsigned long long)next() << (64 - 8 * sizeof(Word));
    }
};

} // namespace __heddle

typedef struct curandStateSobol32 : __heddle::sobol_state<unsigned> {
} curandStateSobol32_t;
typedef struct curandStateScrambledSobol32 : __heddle::sobol_state<unsigned> {
} curandStateScrambledSobol32_t;
typedef struct curandStateSobol64 : __heddle::sobol_state<unsigned long long> {
} curandStateSobol64_t;
typedef struct curandStateScrambledSobol64 : __heddle::sobol_state<unsigned long long> {
} curandStateScrambledSobol64_t;

#endif
