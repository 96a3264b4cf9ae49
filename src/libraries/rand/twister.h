/* MT19937, the Mersenne Twister (Matsumoto and Nishimura, 1998). */
#ifndef HEDDLE_RAND_TWISTER_H
#define HEDDLE_RAND_TWISTER_H

#include <stdbool.h>
#include <stdint.h>

enum { TWISTER_WORDS = 624, TWISTER_FAR_JUMP = 512 };

struct twister {
    uint32_t words[TWISTER_WORDS];
};

void twister_seed(struct twister *twister, uint32_t seed);
/* Goes on by a subsequence, which is 2^2048 numbers, or by TWISTER_FAR_JUMP of them. Returns false if memory
 * ran out. */
bool twister_jump(struct twister *twister, bool is_far);
/* Replaces all the words with the next. */
void twister_twist(struct twister *twister);

static inline uint32_t twister_temper(uint32_t word)
{
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680;
    word ^= word << 15 & 0xefc60000;
    return word ^ word >> 18;
}

#endif
