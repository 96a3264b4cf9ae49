/* The global min and max, for host and device. The operands may differ in signedness or in floating type, and
 * are converted as C's arithmetic converts them. */
#ifndef HEDDLE_DEVICE_MIN_MAX_H
#define HEDDLE_DEVICE_MIN_MAX_H

#define __HEDDLE_MIN_MAX(prefix, result, first, second, least, greatest)      \
    __HEDDLE_YIELDING __HEDDLE_ANYWHERE result prefix##min(first a, second b) \
    {                                                                         \
        return least((result)a, (result)b);                                   \
    }                                                                         \
    __HEDDLE_YIELDING __HEDDLE_ANYWHERE result prefix##max(first a, second b) \
    {                                                                         \
        return greatest((result)a, (result)b);                                \
    }

#define __HEDDLE_MIN_MAX_MIXED(narrow, wide, ...)           \
    __HEDDLE_MIN_MAX(, narrow, narrow, narrow, __VA_ARGS__) \
    __HEDDLE_MIN_MAX(, wide, wide, wide, __VA_ARGS__)       \
    __HEDDLE_MIN_MAX(, wide, narrow, wide, __VA_ARGS__)     \
    __HEDDLE_MIN_MAX(, wide, wide, narrow, __VA_ARGS__)

#define __HEDDLE_OF_INTEGERS __builtin_elementwise_min, __builtin_elementwise_max
#define __HEDDLE_MIN_MAX_NAMED(prefix, type, ...) __HEDDLE_MIN_MAX(prefix, type, type, type, __VA_ARGS__)

__HEDDLE_MIN_MAX_MIXED(int, unsigned, __HEDDLE_OF_INTEGERS)
__HEDDLE_MIN_MAX_MIXED(long, unsigned long, __HEDDLE_OF_INTEGERS)
__HEDDLE_MIN_MAX_MIXED(long long, unsigned long long, __HEDDLE_OF_INTEGERS)
__HEDDLE_MIN_MAX_MIXED(float, double, fmin, fmax)
__HEDDLE_MIN_MAX_NAMED(u, unsigned, __HEDDLE_OF_INTEGERS)
__HEDDLE_MIN_MAX_NAMED(ll, long long, __HEDDLE_OF_INTEGERS)
__HEDDLE_MIN_MAX_NAMED(ull, unsigned long long, __HEDDLE_OF_INTEGERS)

#endif
