/* What the intrinsics are made of. Each reads all its operands before it writes any result, however they
 * overlap, and does nothing on a memory core.
 *
 * Their loops are plain, and LLVM vectorises them when it knows the processor. */
#ifndef HEDDLE_BANG_OPERANDS_H
#define HEDDLE_BANG_OPERANDS_H

/* A function that is compiled once for all its calls. */
#define __BANG_BULK __device__ inline __attribute__((__nodebug__)) __BANG_SECTION(__BANG_BULK_SECTION)

/* A loop in which no turn reads what an earlier one wrote. */
#define __BANG_EACH(index, count)                                                              \
    _Pragma("clang loop vectorize(assume_safety) unroll(disable)") for (long index = 0,        \
                                                                        index##_end = (count); \
                                                                        index < index##_end; index++)

/* Defines an intrinsic as the statement that does its work. */
#define __BANG_INTRINSIC(name, parameters, ...) \
    __HEDDLE_DEVICE void name parameters        \
    {                                           \
        if (!__bang::on_memory_core())          \
            __VA_ARGS__;                        \
    }

/* The same for one with a result. */
#define __BANG_QUERY(result, name, parameters, ...)                       \
    __HEDDLE_DEVICE result name parameters                                \
    {                                                                     \
        return __bang::on_memory_core() ? result() : result(__VA_ARGS__); \
    }

namespace __bang
{
/* The pointers of a call follow the first one's type. */
template <class T> using source = const as_given<T> *;

/* Room for copies of operands, or for results in a wider type. */
enum { spare_rooms = 4, spare_bytes = 4 * (__MLU_NRAM_SIZE__ << 10) };
static __shared__ __BANG_IN("spare") char spare[spare_rooms][spare_bytes];

template <class T> __HEDDLE_DEVICE T *room(int which, long count)
{
    require(count * sizeof(T) <= spare_bytes, "an intrinsic's operand is larger than NRAM");
    return (T *)spare[which];
}

template <class D, class S> __HEDDLE_DEVICE bool overlap(const D *d, long d_count, const S *s, long s_count)
{
    return (uintptr_t)s < (uintptr_t)(d + d_count) && (uintptr_t)d < (uintptr_t)(s + s_count);
}

/* `s`, or a copy of it if writing `d` would change it. */
template <class D, class S>
__HEDDLE_DEVICE const S *apart(const D *d, long d_count, const S *s, long s_count, int which = 0)
{
    if (s_count <= 0 || !overlap(d, d_count, s, s_count))
        return s;
    return (const S *)__builtin_memcpy(room<S>(which, s_count), s, s_count * sizeof(S));
}

/* The same for a loop that reads s[i] and then writes d[i], and so needs no copy while its reads keep ahead.
 */
template <class D, class S> __HEDDLE_DEVICE const S *ahead(const D *d, long n, const S *s, int which)
{
    bool keeps_ahead = (uintptr_t)s >= (uintptr_t)d && (uintptr_t)(s + n) >= (uintptr_t)(d + n);
    return keeps_ahead ? s : apart(d, n, s, n, which);
}

template <class D, class S> __HEDDLE_DEVICE only_if<!__is_pointer(S), S> ahead(const D *, long, S scalar, int)
{
    return scalar;
}

/* An operand is a vector, or a scalar that stands for all its elements. */
template <class T> __HEDDLE_DEVICE wide<T> element(const T *vector, long i)
{
    return vector[i];
}

template <class T> __HEDDLE_DEVICE only_if<!__is_pointer(T), wide<T>> element(T scalar, long)
{
    return scalar;
}

template <class Operation, class D, class... Operands>
__HEDDLE_DEVICE void stream(D *d, long n, Operands... operands)
{
    __BANG_EACH(i, n)
    d[i] = (D)Operation::template apply<D>(element(operands, i)...);
}

/* d[i] = Operation(operands[i]...) */
template <class Operation, class D, class... Operands>
__BANG_BULK void map(D *d, long n, Operands... operands)
{
    int which = 0;
    ((operands = ahead(d, n, operands, which++)), ...);
    stream<Operation>(d, n, operands...);
}

template <class T> __HEDDLE_DEVICE const T *cycle(const T *d, long n, const T *vector, long period, int which)
{
    return apart(d, n, vector, period, which);
}

template <class T> __HEDDLE_DEVICE T cycle(const T *, long, T scalar, long, int)
{
    return scalar;
}

/* d[i] = Operation(a[i], cycling[i % period]...) */
template <class Operation, class T, class... Operands>
__BANG_BULK void map_cycling(T *d, long n, long period, const T *a, Operands... cycling)
{
    require(period > 0 || n <= 0, "a cycling operand has no elements");
    int which = 0;
    a = ahead(d, n, a, which++);
    ((cycling = cycle(d, n, cycling, period, which++)), ...);
    for (long start = 0; start < n; start += period)
        stream<Operation>(d + start, min(period, n - start), a + start, cycling...);
}
} // namespace __bang

#endif
