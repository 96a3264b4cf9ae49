/* Warp operations: shuffles, votes, matches and reductions. The retired forms without _sync act among the
 * lanes that are active. */
#ifndef HEDDLE_DEVICE_WARP_H
#define HEDDLE_DEVICE_WARP_H

__HEDDLE_DEVICE unsigned __activemask()
{
    return __heddle_active_mask();
}
__HEDDLE_DEVICE void __syncwarp(unsigned mask = 0xffffffff)
{
    __heddle_sync_warp(mask);
}

__HEDDLE_DEVICE unsigned __ballot_sync(unsigned mask, int predicate)
{
    return __heddle_ballot(mask, predicate);
}
__HEDDLE_DEVICE int __any_sync(unsigned mask, int predicate)
{
    return __heddle_ballot(mask, predicate) != 0;
}
__HEDDLE_DEVICE int __all_sync(unsigned mask, int predicate)
{
    return __heddle_ballot(mask, !predicate) == 0;
}
__HEDDLE_DEVICE int __uni_sync(unsigned mask, int predicate)
{
    return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

__HEDDLE_YIELDING __HEDDLE_DEVICE unsigned __ballot(int predicate)
{
    return __ballot_sync(__activemask(), predicate);
}
__HEDDLE_YIELDING __HEDDLE_DEVICE int __any(int predicate)
{
    return __any_sync(__activemask(), predicate);
}
__HEDDLE_YIELDING __HEDDLE_DEVICE int __all(int predicate)
{
    return __all_sync(__activemask(), predicate);
}

namespace __heddle
{

/* Sends a value of any type through a shuffle, one word at a time. */
template <class Selector, unsigned (*Shuffle)(unsigned, unsigned, Selector, int), class Value>
__HEDDLE_DEVICE Value shuffle_words(unsigned mask, Value value, Selector selector, int width)
{
    unsigned words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, (const void *)&value, sizeof value);
#pragma unroll
    for (unsigned &word : words)
        word = Shuffle(mask, word, selector, width);
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}

template <class Value> __HEDDLE_DEVICE unsigned match_any(unsigned mask, Value value)
{
    static_assert(sizeof value <= 8, "a match compares at most 8 bytes");
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, (const void *)&value, sizeof value);
    return __heddle_match_any(mask, bits);
}

template <class Value> __HEDDLE_DEVICE unsigned match_all(unsigned mask, Value value, int *agreed)
{
    unsigned present = __heddle_ballot(mask, 1);
    *agreed = match_any(mask, value) == present;
    return *agreed ? present : 0;
}

} // namespace __heddle

#define __HEDDLE_SHUFFLE(name, primitive, selector, type)                                               \
    __HEDDLE_YIELDING __HEDDLE_DEVICE type name##_sync(unsigned mask, type value, selector which,       \
                                                       int width = warpSize)                            \
    {                                                                                                   \
        return __heddle::shuffle_words<selector, primitive, type>(mask, value, which, width);           \
    }                                                                                                   \
    __HEDDLE_YIELDING __HEDDLE_DEVICE type name(type value, selector which, int width = warpSize)       \
    {                                                                                                   \
        return __heddle::shuffle_words<selector, primitive, type>(__activemask(), value, which, width); \
    }

#define __HEDDLE_SHUFFLES(type)                                          \
    __HEDDLE_SHUFFLE(__shfl, __heddle_shuffle, int, type)                \
    __HEDDLE_SHUFFLE(__shfl_up, __heddle_shuffle_up, unsigned, type)     \
    __HEDDLE_SHUFFLE(__shfl_down, __heddle_shuffle_down, unsigned, type) \
    __HEDDLE_SHUFFLE(__shfl_xor, __heddle_shuffle_xor, int, type)

#define __HEDDLE_EXCHANGES(type)                                                                        \
    __HEDDLE_SHUFFLES(type)                                                                             \
    __HEDDLE_YIELDING __HEDDLE_DEVICE unsigned __match_any_sync(unsigned mask, type value)              \
    {                                                                                                   \
        return __heddle::match_any(mask, value);                                                        \
    }                                                                                                   \
    __HEDDLE_YIELDING __HEDDLE_DEVICE unsigned __match_all_sync(unsigned mask, type value, int *agreed) \
    {                                                                                                   \
        return __heddle::match_all(mask, value, agreed);                                                \
    }

__HEDDLE_EXCHANGES(int)
__HEDDLE_EXCHANGES(unsigned)
__HEDDLE_EXCHANGES(long)
__HEDDLE_EXCHANGES(unsigned long)
__HEDDLE_EXCHANGES(long long)
__HEDDLE_EXCHANGES(unsigned long long)
__HEDDLE_EXCHANGES(float)
__HEDDLE_EXCHANGES(double)

#define __HEDDLE_REDUCTION(name, primitive, type)                          \
    __HEDDLE_DEVICE type __reduce_##name##_sync(unsigned mask, type value) \
    {                                                                      \
        return __heddle_reduce_##primitive(mask, value);                   \
    }

__HEDDLE_REDUCTION(add, add, int)
__HEDDLE_REDUCTION(add, add, unsigned)
__HEDDLE_REDUCTION(min, min, int)
__HEDDLE_REDUCTION(min, umin, unsigned)
__HEDDLE_REDUCTION(max, max, int)
__HEDDLE_REDUCTION(max, umax, unsigned)
__HEDDLE_REDUCTION(and, and, unsigned)
__HEDDLE_REDUCTION(or, or, unsigned)
__HEDDLE_REDUCTION(xor, xor, unsigned)

#endif
