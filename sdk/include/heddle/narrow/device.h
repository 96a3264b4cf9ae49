/* Shuffles and atomics on a 16-bit floating type. See family.h. */

__HEDDLE_SHUFFLES(__HEDDLE_ONE)
__HEDDLE_SHUFFLES(__HEDDLE_TWO)

#define __HEDDLE_NARROW_ATOMIC(name, scope, scope_name, type, word, add)                                \
    __HEDDLE_YIELDING __HEDDLE_DEVICE __HEDDLE_IN_SCOPE(scope_name)                                     \
    type name(type *address, type value)                                                                \
    {                                                                                                   \
        word old = __scoped_atomic_load_n((word *)address, __ATOMIC_RELAXED, scope), sum;               \
        do                                                                                              \
            sum = __builtin_bit_cast(word, add(__builtin_bit_cast(type, old), value));                  \
        while (!__scoped_atomic_compare_exchange_n((word *)address, &old, sum, false, __ATOMIC_RELAXED, \
                                                   __ATOMIC_RELAXED, scope));                           \
        return __builtin_bit_cast(type, old);                                                           \
    }

__HEDDLE_IN_EACH_SCOPE(__HEDDLE_NARROW_ATOMIC, atomicAdd, __HEDDLE_ONE, unsigned short, __hadd)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_NARROW_ATOMIC, atomicAdd, __HEDDLE_TWO, unsigned, __hadd2)
