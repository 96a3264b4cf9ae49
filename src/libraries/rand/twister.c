/* The recurrence is linear, so a jump of n steps adds up those of the next 19937 states that x^n selects,
 * modulo the characteristic polynomial (Haramoto and others, 2008). */
#include "libraries/rand/twister.h"

#include "libraries/support.h"

#include <string.h>

#define MATRIX UINT32_C(0x9908b0df)

enum { MIDDLE = 397, DEGREE = 19937, SUBSEQUENCE_POWER = 2048, FAR_POWER = SUBSEQUENCE_POWER + 9 };
_Static_assert(TWISTER_FAR_JUMP == 1 << (FAR_POWER - SUBSEQUENCE_POWER), "the far jump is a power of two");

enum { WINDOW = 3, PATTERNS = 1 << (WINDOW - 1), RUN = DEGREE + TWISTER_WORDS + WINDOW };

/* A polynomial, cut into windows of a few coefficients that each begin with a 1. A term is a place in a table
 * that has a run of words for each pattern of a window. */
static struct jump {
    unsigned count;
    uint32_t terms[DEGREE / WINDOW + 1];
} jumps[2];

void twister_seed(struct twister *twister, uint32_t seed)
{
    for (uint32_t i = 0; i < TWISTER_WORDS; i++) {
        twister->words[i] = seed;
        seed = 1812433253 * (seed ^ seed >> 30) + i + 1;
    }
}

static void extend(uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t joined = (words[i] & 0x80000000) | (words[i + 1] & 0x7fffffff);
        words[i + TWISTER_WORDS] = words[i + MIDDLE] ^ joined >> 1 ^ (-(joined & 1) & MATRIX);
    }
}

void twister_twist(struct twister *twister)
{
    struct twister both[2] = {*twister};
    extend((uint32_t *)both, TWISTER_WORDS);
    *twister = both[1];
}

/* A polynomial has a byte for each coefficient, with the lowest first. This one is from the paper's appendix,
 * by Horner's rule. */
static void find_characteristic(uint8_t *polynomial)
{
    polynomial[0] = 1;
    for (int bit = 0; bit < 32; bit++) {
        int high = TWISTER_WORDS - (bit < 31), low = MIDDLE - (bit < 31);
        for (int i = DEGREE; i >= 0; i--)
            polynomial[i] = (i >= high && polynomial[i - high]) ^ (i >= low && polynomial[i - low]);
        polynomial[0] = MATRIX >> bit & 1;
    }
}

/* The modulus has few terms, and none close to its highest, so whole stretches can be reduced at once. */
static void square(uint8_t *power, const int *exponents)
{
    enum { STRETCH = 128 };
    for (int i = 2 * DEGREE - 1; i > 0; i--)
        power[i] = i % 2 ? 0 : power[i / 2];
    for (int start = DEGREE / STRETCH * STRETCH; start >= 0; start -= STRETCH) {
        uint8_t excess[STRETCH];
        memcpy(excess, power + DEGREE + start, STRETCH);
        for (const int *exponent = exponents; *exponent >= 0; exponent++)
            for (int i = 0; i < STRETCH; i++)
                power[start + *exponent + i] ^= excess[i];
    }
}

static void cut_into_windows(struct jump *jump, const uint8_t *power)
{
    for (int i = 0; i < DEGREE; i += power[i] ? WINDOW : 1)
        if (power[i])
            jump->terms[jump->count++] = (power[i + 1] + 2 * power[i + 2]) * RUN + i;
}

static void find_jumps(void)
{
    static uint8_t modulus[DEGREE + 1], power[3 * DEGREE];
    static int exponents[DEGREE];
    find_characteristic(modulus);
    int count = 0;
    for (int i = 0; i <= DEGREE; i++)
        if (modulus[i])
            exponents[count++] = i;
    exponents[count] = -1;
    power[1] = 1;
    for (int squarings = 1; squarings <= FAR_POWER; squarings++) {
        square(power, exponents);
        if (squarings == SUBSEQUENCE_POWER || squarings == FAR_POWER)
            cut_into_windows(&jumps[squarings == FAR_POWER], power);
    }
}

/* As many sums as fit in the registers. */
static void add_terms(uint32_t *sums, const uint32_t *table, const struct jump *jump)
{
    typedef uint32_t Four __attribute__((vector_size(16), aligned(4), may_alias));
    enum { FOURS = 13 };
    _Static_assert(TWISTER_WORDS % (4 * FOURS) == 0, "the passes must cover the state");
    for (size_t first = 0; first < TWISTER_WORDS; first += 4 * FOURS) {
        Four sum[FOURS] = {0};
        for (const uint32_t *term = jump->terms; term < jump->terms + jump->count; term++)
#pragma GCC unroll FOURS
            for (int i = 0; i < FOURS; i++)
                sum[i] ^= ((const Four *)(table + *term + first))[i];
        memcpy(sums + first, sum, sizeof sum);
    }
}

bool twister_jump(struct twister *twister, bool is_far)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_jumps);
    AUTO_FREE uint32_t *table = malloc(PATTERNS * RUN * sizeof *table);
    REQUIRE(table, false);
    memcpy(table, twister, sizeof *twister);
    extend(table, RUN - TWISTER_WORDS);
    for (size_t i = 0; i < RUN - WINDOW; i++) {
        table[RUN + i] = table[i] ^ table[i + 1];
        table[2 * RUN + i] = table[i] ^ table[i + 2];
        table[3 * RUN + i] = table[i] ^ table[i + 1] ^ table[i + 2];
    }
    add_terms(twister->words, table, &jumps[is_far]);
    return true;
}
