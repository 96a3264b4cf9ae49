/* Atomic updates of GDRAM. Each element's update is atomic; a vector's as a whole is not. */
#ifndef HEDDLE_BANG_ATOMICS_H
#define HEDDLE_BANG_ATOMICS_H

namespace __bang
{
/* Cores that leave a barrier together reach an atomic together too, and published programs read its outcome
 * with no further barrier. So the others get a turn here. */
__HEDDLE_DEVICE void give_way()
{
    if (in_union())
        __heddle_sync_cores(0);
}

template <class Operation, class T> __HEDDLE_DEVICE T update(T *target, wide<T> operand)
{
    bits_of<T> seen = __atomic_load_n(as_bits(target), __ATOMIC_RELAXED), wanted;
    do
        wanted = to_bits((T)Operation::template apply<T>((wide<T>)from_bits<T>(seen), operand));
    while (!__atomic_compare_exchange_n(as_bits(target), &seen, wanted, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
    return from_bits<T>(seen);
}

/* `old` may be null. */
template <class Operation, class T, class Operand>
__HEDDLE_DEVICE void update_all(T *old, T *targets, Operand operands, long n)
{
    if (old && n > 1)
        operands = ahead(old, n, operands, 0);
    for (long i = 0; i < n; i++) {
        T seen = update<Operation>(targets + i, element(operands, i));
        if (old)
            old[i] = seen;
    }
    give_way();
}

template <class Operation, class T>
__HEDDLE_DEVICE void update_nest(T *targets, const T *operands, long n, nest writes, nest reads)
{
    cursor w = {}, r = {};
    for (long left = (writes.inner_last + 1) * (writes.outer_last + 1); left > 0; left--) {
        update_all<Operation>((T *)nullptr, (T *)((char *)targets + w.offset),
                              (const T *)((const char *)operands + r.offset), n);
        w.advance(writes);
        r.advance(reads);
    }
}
} // namespace __bang

__BANG_OPERATION(exchange_operation, (W, W y), y)
__BANG_OPERATION(increment_operation, (W x, W y), x >= y ? 0 : x + 1)
__BANG_OPERATION(decrement_operation, (W x, W y), x == 0 || x > y ? y : x - 1)

#define __BANG_ATOMIC(name, reducing_name, operation)                                                    \
    template <class T, class A>                                                                          \
    __BANG_INTRINSIC(name, (T * old, __bang::as_given<T> * targets, A a, int n),                         \
                     __bang::update_all<__bang::operation>(old, targets, __bang::operand<T>(a), n))      \
    template <class T, class A>                                                                          \
    __BANG_QUERY(T, name, (T * old, __bang::as_given<T> * target, A a), (name(old, target, a, 1), *old)) \
    template <class T, class A>                                                                          \
    __BANG_INTRINSIC(reducing_name, (T * targets, A a, int n = 1), name((T *)nullptr, targets, a, n))    \
    template <class T>                                                                                   \
    __BANG_INTRINSIC(reducing_name,                                                                      \
                     (T * targets, __bang::source<T> a, int n, int last1, int last2, int to_stride1,     \
                      int to_stride2, int from_stride1, int from_stride2),                               \
                     __bang::update_nest<__bang::operation>(targets, a, n,                               \
                                                            {to_stride1, last1, to_stride2, last2},      \
                                                            {from_stride1, last1, from_stride2, last2}))
__BANG_ATOMIC(__bang_atomic_add, __bang_atomic_reduce_add, add_operation)
__BANG_ATOMIC(__bang_atomic_max, __bang_atomic_reduce_max, maximum_operation)
__BANG_ATOMIC(__bang_atomic_min, __bang_atomic_reduce_min, minimum_operation)
__BANG_ATOMIC(__bang_atomic_and, __bang_atomic_reduce_and, band_operation)
__BANG_ATOMIC(__bang_atomic_or, __bang_atomic_reduce_or, bor_operation)
__BANG_ATOMIC(__bang_atomic_xor, __bang_atomic_reduce_xor, bxor_operation)
__BANG_ATOMIC(__bang_atomic_inc, __bang_atomic_reduce_inc, increment_operation)
__BANG_ATOMIC(__bang_atomic_dec, __bang_atomic_reduce_dec, decrement_operation)
__BANG_ATOMIC(__bang_atomic_exch, __bang_atomic_reduce_exch, exchange_operation)

template <class T>
__HEDDLE_DEVICE T __bang_atomic_cas(T *old, __bang::as_given<T> *target, __bang::as_given<T> expected,
                                    __bang::as_given<T> value)
{
    __bang::bits_of<T> seen = __bang::to_bits(expected);
    if (!__bang::on_memory_core())
        __atomic_compare_exchange_n(__bang::as_bits(target), &seen, __bang::to_bits(value), false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return *old = __bang::from_bits<T>(seen);
}

#endif
