/* nvcc's __nv_atomic_ built-ins, which take a memory order and a scope. Each is a relaxed operation between
 * the fences that its order calls for: LLVM drops the order of an update when it writes PTX. */
#ifndef HEDDLE_DEVICE_ORDERED_ATOMICS_H
#define HEDDLE_DEVICE_ORDERED_ATOMICS_H

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

/* Calls one of the three forms that atomics.h gives a name, and never the program's own. */
#define __HEDDLE_SCOPED(name, ...)                                        \
    (__scope <= __NV_THREAD_SCOPE_BLOCK    ? name##_block<0>(__VA_ARGS__) \
     : __scope <= __NV_THREAD_SCOPE_DEVICE ? name<0>(__VA_ARGS__)         \
                                           : name##_system<0>(__VA_ARGS__))
#define __HEDDLE_ORDER int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM

namespace __heddle
{

#define __HEDDLE_FENCE(name, scope, scope_name, unused)                                      \
    __HEDDLE_YIELDING __HEDDLE_DEVICE __HEDDLE_IN_SCOPE(scope_name) void name(bool is_total) \
    {                                                                                        \
        if (is_total)                                                                        \
            __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, scope);                           \
        else                                                                                 \
            __scoped_atomic_thread_fence(__ATOMIC_ACQ_REL, scope);                           \
    }
__HEDDLE_IN_EACH_SCOPE(__HEDDLE_FENCE, order_accesses, )

__HEDDLE_DEVICE void fence_before(int __order, int __scope)
{
    if (__order >= __NV_ATOMIC_RELEASE)
        __HEDDLE_SCOPED(order_accesses, __order == __NV_ATOMIC_SEQ_CST);
}

__HEDDLE_DEVICE void fence_after(int __order, int __scope)
{
    if (__order != __NV_ATOMIC_RELAXED && __order != __NV_ATOMIC_RELEASE)
        __HEDDLE_SCOPED(order_accesses, false);
}

template <size_t bytes> struct atomic_word {
    typedef unsigned _BitInt(8 * bytes) type __attribute__((__aligned__(bytes)));
};
template <> struct atomic_word<1> {
    typedef unsigned char type;
};
template <> struct atomic_word<2> {
    typedef unsigned short type;
};
template <> struct atomic_word<4> {
    typedef unsigned type;
};
template <> struct atomic_word<8> {
    typedef unsigned long long type;
};
template <class Value> using atomic_bits = typename atomic_word<sizeof(Value)>::type;
template <class Value> using atomic_value = as_given<__remove_cv(Value)>;

/* The type for which atomics.h has the arithmetic of `Value`: long long for long. */
template <class Value, bool = __is_floating_point(Value), bool = ((Value)-1 < 0), size_t = sizeof(Value)>
struct atomic_number {
    typedef atomic_bits<Value> type;
};
template <class Value> struct atomic_number<Value, false, true, 8> {
    typedef long long type;
};
template <class Value> struct atomic_number<Value, false, true, 4> {
    typedef int type;
};
template <class Value, size_t bytes> struct atomic_number<Value, true, true, bytes> {
    typedef __remove_cv(Value) type;
};

template <class Bits> __HEDDLE_DEVICE Bits load_relaxed(const Bits *__address)
{
    return __atomic_load_n(__address, __ATOMIC_RELAXED);
}

template <class Bits> __HEDDLE_DEVICE void store_relaxed(Bits *__address, Bits __bits)
{
    __atomic_store_n(__address, __bits, __ATOMIC_RELAXED);
}

template <> __HEDDLE_DEVICE atomic_word<16>::type load_relaxed(const atomic_word<16>::type *__address)
{
    unsigned long long __low, __high;
    __asm__ volatile("{ .reg .b128 both; ld.relaxed.sys.b128 both, [%2]; mov.b128 {%0, %1}, both; }"
                     : "=l"(__low), "=l"(__high)
                     : "l"(__address)
                     : "memory");
    return (atomic_word<16>::type)__high << 64 | __low;
}

template <> __HEDDLE_DEVICE void store_relaxed(atomic_word<16>::type *__address, atomic_word<16>::type __bits)
{
    __asm__ volatile("{ .reg .b128 both; mov.b128 both, {%1, %2}; st.relaxed.sys.b128 [%0], both; }"
                     :
                     : "l"(__address), "l"((unsigned long long)__bits),
                       "l"((unsigned long long)(__bits >> 64))
                     : "memory");
}

} // namespace __heddle

#define __HEDDLE_BITS_AT(pointer) ((__heddle::atomic_bits<Value> *)(pointer))
#define __HEDDLE_BITS_OF(value) __builtin_bit_cast(__heddle::atomic_bits<Value>, value)
#define __HEDDLE_VALUE __heddle::atomic_value<Value>
#define __HEDDLE_NO_WIDE_UPDATES \
    static_assert(sizeof(Value) <= 8, "Heddle does not support atomic exchanges of 128 bits")

__HEDDLE_DEVICE void __nv_atomic_thread_fence(__HEDDLE_ORDER)
{
    if (__order != __NV_ATOMIC_RELAXED)
        __HEDDLE_SCOPED(__heddle::order_accesses, __order == __NV_ATOMIC_SEQ_CST);
}

template <class Value> __HEDDLE_DEVICE __HEDDLE_VALUE __nv_atomic_load_n(Value *__address, __HEDDLE_ORDER)
{
    __heddle::fence_before(__order, __scope);
    auto __bits = __heddle::load_relaxed(__HEDDLE_BITS_AT(__address));
    __heddle::fence_after(__order, __scope);
    return __builtin_bit_cast(__HEDDLE_VALUE, __bits);
}

template <class Value>
__HEDDLE_DEVICE void __nv_atomic_store_n(Value *__address, __HEDDLE_VALUE __value, __HEDDLE_ORDER)
{
    __heddle::fence_before(__order, __scope);
    __heddle::store_relaxed(__HEDDLE_BITS_AT(__address), __HEDDLE_BITS_OF(__value));
}

template <class Value>
__HEDDLE_DEVICE __HEDDLE_VALUE __nv_atomic_exchange_n(Value *__address, __HEDDLE_VALUE __value,
                                                      __HEDDLE_ORDER)
{
    __HEDDLE_NO_WIDE_UPDATES;
    __heddle::fence_before(__order, __scope);
    auto __old = __HEDDLE_SCOPED(atomicExch, __HEDDLE_BITS_AT(__address), __HEDDLE_BITS_OF(__value));
    __heddle::fence_after(__order, __scope);
    return __builtin_bit_cast(__HEDDLE_VALUE, __old);
}

template <class Value>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange_n(Value *__address, __HEDDLE_VALUE *__expected,
                                                    __HEDDLE_VALUE __value, bool /* weak */, int __on_success,
                                                    __HEDDLE_ORDER)
{
    __HEDDLE_NO_WIDE_UPDATES;
    auto __hoped = __HEDDLE_BITS_OF(*__expected);
    __heddle::fence_before(__on_success > __order ? __on_success : __order, __scope);
    auto __old = __HEDDLE_SCOPED(atomicCAS, __HEDDLE_BITS_AT(__address), __hoped, __HEDDLE_BITS_OF(__value));
    __heddle::fence_after(__old == __hoped ? __on_success : __order, __scope);
    if (__old != __hoped)
        *__expected = __builtin_bit_cast(__HEDDLE_VALUE, __old);
    return __old == __hoped;
}

/* The same four, with values passed by address. */
template <class Value>
__HEDDLE_DEVICE void __nv_atomic_load(Value *__address, __HEDDLE_VALUE *__result, __HEDDLE_ORDER)
{
    *__result = __nv_atomic_load_n(__address, __order, __scope);
}

template <class Value>
__HEDDLE_DEVICE void __nv_atomic_store(Value *__address, const __HEDDLE_VALUE *__value, __HEDDLE_ORDER)
{
    __nv_atomic_store_n(__address, *__value, __order, __scope);
}

template <class Value>
__HEDDLE_DEVICE void __nv_atomic_exchange(Value *__address, const __HEDDLE_VALUE *__value,
                                          __HEDDLE_VALUE *__result, __HEDDLE_ORDER)
{
    *__result = __nv_atomic_exchange_n(__address, *__value, __order, __scope);
}

template <class Value>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange(Value *__address, __HEDDLE_VALUE *__expected,
                                                  const __HEDDLE_VALUE *__value, bool __weak,
                                                  int __on_success, __HEDDLE_ORDER)
{
    return __nv_atomic_compare_exchange_n(__address, __expected, *__value, __weak, __on_success, __order,
                                          __scope);
}

#define __HEDDLE_ORDERED_UPDATE(name, function, sign)                                                 \
    template <class Value>                                                                            \
    __HEDDLE_DEVICE __HEDDLE_VALUE __nv_atomic_fetch_##name(Value *__address, __HEDDLE_VALUE __value, \
                                                            __HEDDLE_ORDER)                           \
    {                                                                                                 \
        typedef typename __heddle::atomic_number<Value>::type Number;                                 \
        __heddle::fence_before(__order, __scope);                                                     \
        Number __old = __HEDDLE_SCOPED(function, (Number *)__address, sign(Number) __value);          \
        __heddle::fence_after(__order, __scope);                                                      \
        return (__HEDDLE_VALUE)__old;                                                                 \
    }                                                                                                 \
    template <class Value>                                                                            \
    __HEDDLE_DEVICE void __nv_atomic_##name(Value *__address, __HEDDLE_VALUE __value, __HEDDLE_ORDER) \
    {                                                                                                 \
        __nv_atomic_fetch_##name(__address, __value, __order, __scope);                               \
    }

__HEDDLE_ORDERED_UPDATE(add, atomicAdd, +)
__HEDDLE_ORDERED_UPDATE(sub, atomicAdd, -)
__HEDDLE_ORDERED_UPDATE(and, atomicAnd, +)
__HEDDLE_ORDERED_UPDATE(or, atomicOr, +)
__HEDDLE_ORDERED_UPDATE(xor, atomicXor, +)
__HEDDLE_ORDERED_UPDATE(min, atomicMin, +)
__HEDDLE_ORDERED_UPDATE(max, atomicMax, +)

#endif
