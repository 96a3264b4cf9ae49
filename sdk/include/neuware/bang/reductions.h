/* Sums, extremes and pooling. The order in which floats are added is fixed, so a sum has the same bits on
 * every processor. */
#ifndef HEDDLE_BANG_REDUCTIONS_H
#define HEDDLE_BANG_REDUCTIONS_H

namespace __bang
{
/* Combines partial[0] to partial[Count - 1] as a tree. */
template <class Operation, int Count, class W> __HEDDLE_DEVICE W fold_halves(W *partial)
{
    if constexpr (Count == 1) {
        return partial[0];
    } else {
#pragma unroll
        for (int i = 0; i < Count / 2; i++)
            partial[i] = Operation::template apply<W>(partial[i], partial[i + Count / 2]);
        return fold_halves<Operation, Count / 2>(partial);
    }
}

/* `start` must do no harm however often it is taken in. */
template <class Operation, class T> __BANG_BULK wide<T> fold(const T *a, long n, wide<T> start)
{
    enum { ways = 128 };
    wide<T> partial[ways];
    __BANG_EACH(i, ways)
    partial[i] = start;
    for (long done = 0; done < n; done += ways)
        stream<Operation>(partial, min((long)ways, n - done), (const wide<T> *)partial, a + done);
    return fold_halves<Operation, ways>(partial);
}

template <class T> __BANG_BULK void sum_groups(T *d, const T *a, long n)
{
    enum { group = 128 / sizeof(T) };
    a = ahead(d, n, a, 0);
    for (long start = 0; start < n; start += group) {
        wide<T> partial[group] = {};
        __BANG_EACH(i, min((long)group, n - start))
        partial[i] = a[start + i];
#if __BANG_ARCH__ < 300
        fill(d + start, min((long)group, n - start), (T)0);
#endif
        d[start] = (T)fold_halves<add_operation, group>(partial);
    }
}

/* The first place at which the test holds, or -1. It looks at a stretch at a time. */
template <class Test, class T> __BANG_BULK uint32_t find_first(const T *a, long n, wide<T> value)
{
    enum { stretch = 256 };
    for (long start = 0; start < n; start += stretch) {
        uint32_t first = -1;
        __BANG_EACH(i, min((long)stretch, n - start))
        first = min(first, Test::template apply<bool>(element(a, start + i), value) ? (uint32_t)i : -1U);
        if (first != -1U)
            return start + first;
    }
    return -1;
}

template <class T> __BANG_BULK uint32_t find_last_nonzero(const T *a, int n)
{
    int last = -1;
    __BANG_EACH(i, n)
    last = max(last, element(a, i) != 0 ? (int)i : -1);
    return last;
}

template <class T> __BANG_BULK uint32_t count_nonzero(const T *a, long n)
{
    uint32_t count = 0;
    __BANG_EACH(i, n)
    count += element(a, i) != 0;
    return count;
}

/* The value, and straight after it the index of the first element that has it. */
template <class Operation, class T> __HEDDLE_DEVICE void find_extreme(T *d, const T *a, long n)
{
    require(n > 0, "a vector with no elements has no greatest or least");
    uint32_t index = find_first<eq_operation>(a, n, fold<Operation>(a, n, a[0]));
    index = index == -1U ? 0 : index; /* all are NaN */
    d[0] = a[index];
    __builtin_memcpy(d + 1, &index, sizeof index);
}

/* A window's way over an image, along one axis. */
struct sweep {
    int size, window, stride;

    __HEDDLE_DEVICE long places() const
    {
        require(window > 0 && stride > 0, "a window or its stride is not positive");
        return size < window ? 0 : (size - window) / stride + 1;
    }
    __HEDDLE_DEVICE long at(long place, long within) const
    {
        return place * stride + within;
    }
};

/* Takes `count` neighbouring pixels into `totals`, or starts them afresh. */
template <class Operation, class Total, class T>
__HEDDLE_DEVICE void pool_row(Total *totals, const T *pixels, long channels, long count, bool is_first)
{
    enum { long_row = 64 };
    if (channels == 1 && count >= long_row && __is_same(Total, wide<T>)) { /* the vector then runs along it */
        Total total =
            fold<Operation>(pixels, count, __is_same(Operation, add_operation) ? 0 : element(pixels, 0));
        *totals = is_first ? total : Operation::template apply<Total>(*totals, total);
        return;
    }
    for (long x = 0; x < count; x++, pixels += channels, is_first = false)
        __BANG_EACH(c, channels)
        {
            Total next = element(pixels, c);
            totals[c] = is_first ? next : Operation::template apply<Total>(totals[c], next);
        }
}

template <class Operation, bool Averages, class T>
__BANG_BULK void pool(T *d, const T *a, long channels, sweep down, sweep across)
{
    typedef either<Averages && !is_real<T>, long, wide<T>> Total;
    long rows = down.places(), columns = across.places();
    if (d > a) /* a result is never further on than the first element that it needs */
        a = apart(d, rows * columns * channels, a, channels * down.size * across.size);
    bool rows_adjoin = across.window == across.size;
    long runs = rows_adjoin ? 1 : down.window, run = across.window * (rows_adjoin ? down.window : 1L);
    Total *totals = room<Total>(1, channels);
    for (long row = 0; row < rows; row++)
        for (long column = 0; column < columns; column++, d += channels) {
            for (long y = 0; y < runs; y++)
                pool_row<Operation>(totals,
                                    a + (down.at(row, y) * across.size + across.at(column, 0)) * channels,
                                    channels, run, y == 0);
            __BANG_EACH(c, channels)
            d[c] = (T)(Averages ? totals[c] / (Total)(down.window * across.window) : totals[c]);
        }
}

/* The order of these four is not published, and matters unless all are 1. */
__HEDDLE_DEVICE void refuse_dilation(int a, int b, int c, int d)
{
    require(a == 1 && b == 1 && c == 1 && d == 1,
            "Heddle does not support pooling with a dilation other than 1");
}
} // namespace __bang

template <class T>
__BANG_INTRINSIC(__bang_reduce_sum, (T * d, __bang::source<T> a, int n), __bang::sum_groups(d, a, n))
template <class T>
__BANG_QUERY(T, __bang_sum, (const T *a, int n), __bang::fold<__bang::add_operation>(a, n, 0))

#define __BANG_EXTREME(name, operation)                         \
    template <class T>                                          \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, int n), \
                     __bang::find_extreme<__bang::operation>(d, a, n))
__BANG_EXTREME(__bang_argmax, maximum_operation) __BANG_EXTREME(__bang_argmin, minimum_operation)
    __BANG_EXTREME(__bang_max, maximum_operation) __BANG_EXTREME(__bang_min, minimum_operation)

/* The older form of each stores its result. */
#define __BANG_SEARCH(name, ...)                                   \
    template <class T>                                             \
    __BANG_QUERY(uint32_t, name, (const T *m, int n), __VA_ARGS__) \
    template <class T>                                             \
    __BANG_INTRINSIC(name, (uint32_t *d, const T *m, int n), *d = __VA_ARGS__)
        __BANG_SEARCH(__bang_count, __bang::count_nonzero(m, n))
            __BANG_SEARCH(__bang_findfirst1, __bang::find_first<__bang::ne_operation>(m, n, 0))
                __BANG_SEARCH(__bang_findlast1, __bang::find_last_nonzero(m, n))

#define __BANG_POOL(name, operation, averages)                                                          \
    template <class T>                                                                                  \
    __BANG_INTRINSIC(name,                                                                              \
                     (T * d, __bang::source<T> a, int c, int h, int w, int kh, int kw, int sx, int sy), \
                     __bang::pool<__bang::operation, averages>(d, a, c, {h, kh, sy}, {w, kw, sx}))      \
    template <class T>                                                                                  \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, int c, int h, int w, int kh, int kw),           \
                     name(d, a, c, h, w, kh, kw, kw, kh))                                               \
    template <class T>                                                                                  \
    __BANG_INTRINSIC(name,                                                                              \
                     (T * d, __bang::source<T> a, int c, int h, int w, int kh, int kw, int sx, int sy,  \
                      int d0, int d1, int d2, int d3),                                                  \
                     __bang::refuse_dilation(d0, d1, d2, d3), name(d, a, c, h, w, kh, kw, sx, sy))
                    __BANG_POOL(__bang_sumpool, add_operation, false)
                        __BANG_POOL(__bang_avgpool, add_operation, true)
                            __BANG_POOL(__bang_maxpool, maximum_operation, false)
                                __BANG_POOL(__bang_minpool, minimum_operation, false)

#endif
