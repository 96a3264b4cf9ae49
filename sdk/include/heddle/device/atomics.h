/* Atomic operations. Each is relaxed, returns the old value, and comes in three scopes: the device,
 * NAME_block and NAME_system. */
#ifndef HEDDLE_DEVICE_ATOMICS_H
#define HEDDLE_DEVICE_ATOMICS_H

#define __HEDDLE_IN_EACH_SCOPE(DEFINE, name, ...)                     \
    DEFINE(name, __MEMORY_SCOPE_DEVICE, "device", __VA_ARGS__)        \
    DEFINE(name##_block, __MEMORY_SCOPE_WRKGRP, "block", __VA_ARGS__) \
    DEFINE(name##_system, __MEMORY_SCOPE_SYSTEM, "system", __VA_ARGS__)

#define __HEDDLE_UPDATE(name, scope, scope_name, operation, type)                    \
    __HEDDLE_YIELDING __HEDDLE_DEVICE __HEDDLE_IN_SCOPE(scope_name)                  \
    type name(type *address, type value)                                             \
    {                                                                                \
        return __scoped_atomic_##operation(address, value, __ATOMIC_RELAXED, scope); \
    }

#define __HEDDLE_COMPARE_AND_SWAP(name, scope, scope_name, type)                               \
    __HEDDLE_YIELDING __HEDDLE_DEVICE __HEDDLE_IN_SCOPE(scope_name)                            \
    type name(type *address, type expected, type value)                                        \
    {                                                                                          \
        __scoped_atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, \
                                           __ATOMIC_RELAXED, scope);                           \
        return expected;                                                                       \
    }

#define __HEDDLE_EXCHANGE_BITS(name, scope, scope_name, type, bits)                              \
    __HEDDLE_YIELDING __HEDDLE_DEVICE type name(type *address, type value)                       \
    {                                                                                            \
        return __builtin_bit_cast(type, name((bits *)address, __builtin_bit_cast(bits, value))); \
    }

#define __HEDDLE_ATOMIC(name, operation, type) __HEDDLE_IN_EACH_SCOPE(__HEDDLE_UPDATE, name, operation, type)
#define __HEDDLE_INTEGER_ATOMIC(name, operation) \
    __HEDDLE_ATOMIC(name, operation, int)        \
    __HEDDLE_ATOMIC(name, operation, unsigned)   \
    __HEDDLE_ATOMIC(name, operation, long long)  \
    __HEDDLE_ATOMIC(name, operation, unsigned long long)

__HEDDLE_INTEGER_ATOMIC(atomicAdd, fetch_add)
__HEDDLE_INTEGER_ATOMIC(atomicSub, fetch_sub)
__HEDDLE_INTEGER_ATOMIC(atomicMin, fetch_min)
__HEDDLE_INTEGER_ATOMIC(atomicMax, fetch_max)
__HEDDLE_INTEGER_ATOMIC(atomicAnd, fetch_and)
__HEDDLE_INTEGER_ATOMIC(atomicOr, fetch_or)
__HEDDLE_INTEGER_ATOMIC(atomicXor, fetch_xor)
__HEDDLE_INTEGER_ATOMIC(atomicExch, exchange_n)
__HEDDLE_ATOMIC(atomicAdd, fetch_add, float)
__HEDDLE_ATOMIC(atomicAdd, fetch_add, double)
__HEDDLE_ATOMIC(atomicInc, fetch_uinc, unsigned)
__HEDDLE_ATOMIC(atomicDec, fetch_udec, unsigned)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_EXCHANGE_BITS, atomicExch, float, unsigned)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_COMPARE_AND_SWAP, atomicCAS, int)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_COMPARE_AND_SWAP, atomicCAS, unsigned)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_COMPARE_AND_SWAP, atomicCAS, unsigned short)
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_COMPARE_AND_SWAP, atomicCAS, unsigned long long)

/* A vector is atomic element by element, not as a whole. */
#define __HEDDLE_ADD_VECTORS(name, scope, scope_name, element)                                      \
    __HEDDLE_YIELDING __HEDDLE_DEVICE element##2 name(element##2 * address, element##2 value)       \
    {                                                                                               \
        return {name(&address->x, value.x), name(&address->y, value.y)};                            \
    }                                                                                               \
    __HEDDLE_YIELDING __HEDDLE_DEVICE element##4 name(element##4 * address, element##4 value)       \
    {                                                                                               \
        return {name(&address->x, value.x), name(&address->y, value.y), name(&address->z, value.z), \
                name(&address->w, value.w)};                                                        \
    }
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_ADD_VECTORS, atomicAdd, float)

#endif
