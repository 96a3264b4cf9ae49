/* The warp primitives, in terms of the two that the executors implement: permute and ballot.
 *
 * Every loop here runs the same number of times in all lanes, and a constant width and distance leave a
 * shuffle's source as a plain function of the lane, which the vectoriser can evaluate. */
#include <heddle/device/primitives.h>

#define PRIMITIVE(name, kind, result, parameters) __HEDDLE_KIND_##kind result __heddle_##name parameters;
#include "common/primitives.def"
#undef PRIMITIVE

#define HELPER static inline __attribute__((always_inline, convergent))

enum { WARP_SIZE = 32, LAST_LANE = WARP_SIZE - 1 };

void __heddle_sync_warp(unsigned mask)
{
    __heddle_ballot(mask, 1);
}

/* A shuffle works within segments of `width` lanes. These bits of a lane's number say which segment it is in.
 */
HELPER unsigned segment_bits(int width)
{
    return (unsigned)(WARP_SIZE - width) & LAST_LANE;
}

/* A lane whose source lies beyond the end of its segment keeps its own value. */
HELPER unsigned shuffle_bounded(unsigned mask, unsigned value, unsigned source, int width)
{
    unsigned lane = __heddle_lane();
    unsigned last = (lane | ~segment_bits(width)) & LAST_LANE;
    return __heddle_permute(mask, value, source <= last ? source : lane);
}

unsigned __heddle_shuffle(unsigned mask, unsigned value, int lane, int width)
{
    unsigned segment = segment_bits(width);
    return __heddle_permute(mask, value, (__heddle_lane() & segment) | (lane & ~segment & LAST_LANE));
}

unsigned __heddle_shuffle_up(unsigned mask, unsigned value, unsigned delta, int width)
{
    int lane = (int)__heddle_lane();
    int source = lane - (int)(delta & LAST_LANE);
    return __heddle_permute(mask, value, source >= (int)(lane & segment_bits(width)) ? source : lane);
}

unsigned __heddle_shuffle_down(unsigned mask, unsigned value, unsigned delta, int width)
{
    return shuffle_bounded(mask, value, __heddle_lane() + (delta & LAST_LANE), width);
}

unsigned __heddle_shuffle_xor(unsigned mask, unsigned value, int lane_mask, int width)
{
    return shuffle_bounded(mask, value, __heddle_lane() ^ (lane_mask & LAST_LANE), width);
}

unsigned __heddle_match_any(unsigned mask, unsigned long long value)
{
    unsigned low = (unsigned)value, high = (unsigned)(value >> 32), matches = 0;
#pragma nounroll
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        unsigned difference = __heddle_permute(mask, low, lane) ^ low;
        difference |= __heddle_permute(mask, high, lane) ^ high;
        matches |= difference ? 0 : 1U << lane;
    }
    return matches & __heddle_ballot(mask, 1);
}

typedef unsigned combiner(unsigned, unsigned);

/* A whole warp takes five steps of a butterfly. Otherwise each lane in turn tells all the others its value.
 */
HELPER unsigned reduce(unsigned mask, unsigned value, combiner *combine, unsigned identity)
{
    unsigned present = __heddle_ballot(mask, 1);
    if (present == ~0U) {
#pragma unroll
        for (unsigned distance = WARP_SIZE / 2; distance > 0; distance /= 2)
            value = combine(value, __heddle_permute(mask, value, __heddle_lane() ^ distance));
        return value;
    }
    unsigned total = identity;
#pragma nounroll
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        unsigned told = __heddle_permute(mask, value, lane);
        total = combine(total, present >> lane & 1 ? told : identity);
    }
    return total;
}

#define REDUCTION(name, type, identity, combination)                          \
    static unsigned combine_##name(unsigned first, unsigned second)           \
    {                                                                         \
        type a = (type)first, b = (type)second;                               \
        return (unsigned)(combination);                                       \
    }                                                                         \
    type __heddle_reduce_##name(unsigned mask, type value)                    \
    {                                                                         \
        return (type)reduce(mask, (unsigned)value, combine_##name, identity); \
    }

REDUCTION(add, unsigned, 0, a + b)
REDUCTION(min, int, 0x7fffffff, a < b ? a : b)
REDUCTION(max, int, 0x80000000, a > b ? a : b)
REDUCTION(umin, unsigned, ~0U, a < b ? a : b)
REDUCTION(umax, unsigned, 0, a > b ? a : b)
REDUCTION(and, unsigned, ~0U, (a & b))
REDUCTION(or, unsigned, 0, a | b)
REDUCTION(xor, unsigned, 0, a ^ b)
