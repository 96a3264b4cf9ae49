/* Loads and stores with cache hints, and questions about address spaces. A hint changes no result, so most
 * are plain accesses. __ldcv and __ldcg go past the multiprocessor's own cache, and programs poll with them.
 */
#ifndef HEDDLE_DEVICE_MEMORY_H
#define HEDDLE_DEVICE_MEMORY_H

#define __HEDDLE_LOAD(name)                                                 \
    template <class Value> __HEDDLE_DEVICE Value name(const Value *address) \
    {                                                                       \
        return *address;                                                    \
    }
#define __HEDDLE_STORE(name)                                                                          \
    template <class Value> __HEDDLE_DEVICE void name(Value *address, __heddle::as_given<Value> value) \
    {                                                                                                 \
        *address = value;                                                                             \
    }

__HEDDLE_LOAD(__ldg)
__HEDDLE_LOAD(__ldca)
__HEDDLE_LOAD(__ldcs)
__HEDDLE_LOAD(__ldlu)
__HEDDLE_STORE(__stwb)
__HEDDLE_STORE(__stcg)
__HEDDLE_STORE(__stcs)
__HEDDLE_STORE(__stwt)

template <class Value> __HEDDLE_DEVICE Value __ldcv(const Value *address)
{
    typedef unsigned _BitInt(8 * (alignof(Value) < 8 ? alignof(Value) : 8)) piece;
    struct {
        piece pieces[sizeof(Value) / sizeof(piece)];
    } copy;
#pragma unroll
    for (unsigned i = 0; i < sizeof(Value) / sizeof(piece); i++)
        copy.pieces[i] = ((const volatile piece *)address)[i];
    return __builtin_bit_cast(Value, copy);
}

template <class Value> __HEDDLE_DEVICE Value __ldcg(const Value *address)
{
    return __ldcv(address);
}

#define __HEDDLE_SPACE_TEST(name, space)               \
    __HEDDLE_DEVICE unsigned name(const void *pointer) \
    {                                                  \
        return __heddle_is_##space(pointer);           \
    }

__HEDDLE_SPACE_TEST(__isGlobal, global)
__HEDDLE_SPACE_TEST(__isLocal, local)
__HEDDLE_SPACE_TEST(__isConstant, constant)
__HEDDLE_SPACE_TEST(__isGridConstant, grid_constant)
__HEDDLE_SPACE_TEST(__isShared, shared)
__HEDDLE_SPACE_TEST(__isCtaShared, shared)
__HEDDLE_SPACE_TEST(__isClusterShared, shared) /* there are no clusters, so a block is its own */

/* For libcu++, which tells the cache what to keep. */
__HEDDLE_DEVICE void *__nv_associate_access_property(const void *pointer, unsigned long long)
{
    return (void *)pointer;
}

/* Addresses within a space, for inline PTX. */
__HEDDLE_DEVICE size_t __cvta_generic_to_shared(const void *pointer)
{
    return __heddle_shared_offset(pointer);
}
__HEDDLE_DEVICE void *__cvta_shared_to_generic(size_t address)
{
    return __heddle_shared_address((unsigned)address);
}
__HEDDLE_DEVICE size_t __cvta_generic_to_global(const void *pointer)
{
    return (size_t)pointer;
}
__HEDDLE_DEVICE void *__cvta_global_to_generic(size_t address)
{
    return (void *)address;
}

#ifndef __BANG__
#define __HEDDLE_ADDRESS_SPACE(space, in_ptx)                                     \
    __HEDDLE_DEVICE size_t __cvta_generic_to_##space(const void *pointer)         \
    {                                                                             \
        size_t address;                                                           \
        __asm__("cvta.to." in_ptx ".u64 %0, %1;" : "=l"(address) : "l"(pointer)); \
        return address;                                                           \
    }                                                                             \
    __HEDDLE_DEVICE void *__cvta_##space##_to_generic(size_t address)             \
    {                                                                             \
        void *pointer;                                                            \
        __asm__("cvta." in_ptx ".u64 %0, %1;" : "=l"(pointer) : "l"(address));    \
        return pointer;                                                           \
    }

__HEDDLE_ADDRESS_SPACE(constant, "const")
__HEDDLE_ADDRESS_SPACE(local, "local")
__HEDDLE_ADDRESS_SPACE(grid_constant, "param")
#endif

#endif
