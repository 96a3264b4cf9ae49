/* __memcpy in all its forms. A copy is complete when its call returns, even an asynchronous one.
 *
 * WRAM has 64 lanes, a fixed distance apart. A flat copy deals it an equal part for each; a strided one goes
 * where its strides say. */
#ifndef HEDDLE_BANG_COPIES_H
#define HEDDLE_BANG_COPIES_H

enum mluMemcpyDirection_t {
    GDRAM2NRAM,
    NRAM2GDRAM,
    LDRAM2NRAM,
    NRAM2LDRAM,
    GDRAM2WRAM,
    WRAM2GDRAM,
    LDRAM2WRAM,
    WRAM2LDRAM,
    NRAM2NRAM,
    NRAM2WRAM,
    WRAM2NRAM,
    GDRAM2SRAM,
    SRAM2GDRAM,
    LDRAM2SRAM,
    SRAM2LDRAM,
    SRAM2NRAM,
    NRAM2SRAM,
    SRAM2WRAM,
    WRAM2SRAM,
    GDRAM2GDRAM,
    GDRAM2LDRAM,
    LDRAM2GDRAM,
    LDRAM2LDRAM,
    SRAM2SRAM,
};

extern "C" __device__ void __heddle_note_copy(void *to, const void *from, unsigned long bytes, int direction,
                                              int is_async);

namespace __bang
{
enum { wram_lane_bytes = (__MLU_WRAM_SIZE__ << 10) / __BANG_WRAM_LANES };

template <class... Directions> __HEDDLE_DEVICE bool is_among(int direction, Directions... directions)
{
    return ((direction == directions) || ...);
}

/* Whether this core is to do work that a memory core can do too. */
__HEDDLE_DEVICE bool claims(void *to, const void *from, long bytes)
{
    return !in_union() || __heddle_claim_copy(to, from, bytes);
}

__HEDDLE_DEVICE bool makes_copy(void *to, const void *from, long bytes, int direction)
{
    if (is_among(direction, GDRAM2SRAM, SRAM2GDRAM, SRAM2SRAM))
        return claims(to, from, bytes);
    return direction == GDRAM2GDRAM || !on_memory_core();
}

/* One side of a copy: piece i + j * (inner_last + 1) is at i * inner_stride + j * outer_stride. */
struct nest {
    long inner_stride, inner_last, outer_stride, outer_last;
};

struct cursor {
    long offset, inner, outer;

    __HEDDLE_DEVICE void advance(const nest &shape)
    {
        bool wraps = inner == shape.inner_last;
        inner = wraps ? 0 : inner + 1;
        outer += wraps;
        offset = inner * shape.inner_stride + outer * shape.outer_stride;
    }
};

__HEDDLE_DEVICE void copy_piece(void *to, const void *from, long bytes, int direction, bool is_async)
{
    __heddle_note_copy(to, from, bytes, direction, is_async);
    __builtin_memmove(to, from, bytes);
}

template <bool Async>
__BANG_BULK void copy_nests(void *to, const void *from, long bytes, int direction, nest writes, nest reads)
{
    require(bytes >= 0, "a copy's size is negative");
    if (writes.inner_last < 0 || writes.outer_last < 0 || reads.inner_last < 0 || reads.outer_last < 0)
        return;
    long pieces = (writes.inner_last + 1) * (writes.outer_last + 1);
    require(pieces == (reads.inner_last + 1) * (reads.outer_last + 1),
            "the two sides of a strided copy differ in their numbers of pieces");
    for (cursor w = {}, r = {}; pieces-- > 0; w.advance(writes), r.advance(reads))
        copy_piece((char *)to + w.offset, (const char *)from + r.offset, bytes, direction, Async);
}

template <bool Async> __HEDDLE_DEVICE void copy_flat(void *to, const void *from, long bytes, int direction)
{
    require(bytes >= 0, "a copy's size is negative");
    bool to_wram = is_among(direction, GDRAM2WRAM, LDRAM2WRAM, NRAM2WRAM, SRAM2WRAM);
    if (!to_wram && !is_among(direction, WRAM2GDRAM, WRAM2LDRAM, WRAM2NRAM, WRAM2SRAM))
        return copy_piece(to, from, bytes, direction, Async);
    require(bytes % __BANG_WRAM_LANES == 0, "a flat copy to or from WRAM must be a multiple of 64 bytes");
    long part = bytes / __BANG_WRAM_LANES;
    nest lanes = {wram_lane_bytes, __BANG_WRAM_LANES - 1}, flat = {part, __BANG_WRAM_LANES - 1};
    copy_nests<Async>(to, from, part, direction, to_wram ? lanes : flat, to_wram ? flat : lanes);
}

__HEDDLE_DEVICE void *in_cluster(void *sram, int cluster)
{
    require((unsigned)cluster < __heddle_block_dim_y(), "a copy names a cluster that its job does not have");
    return (char *)sram + (cluster - (long)__heddle_thread_y()) * __heddle_cluster_bytes();
}

template <bool Async>
__HEDDLE_DEVICE void copy(void *to, const void *from, long bytes, mluMemcpyDirection_t direction)
{
    if (makes_copy(to, from, bytes, direction))
        copy_flat<Async>(to, from, bytes, direction);
}

template <bool Async>
__HEDDLE_DEVICE void copy(void *to, const void *from, long bytes, mluMemcpyDirection_t direction,
                          long to_stride0, int to_last1, long to_stride1, int to_last2, long from_stride0,
                          int from_last1, long from_stride1, int from_last2)
{
    if (makes_copy(to, from, bytes, direction))
        copy_nests<Async>(to, from, bytes, direction, {to_stride0, to_last1, to_stride1, to_last2},
                          {from_stride0, from_last1, from_stride1, from_last2});
}

template <bool Async>
__HEDDLE_DEVICE void copy(void *to, const void *from, long bytes, mluMemcpyDirection_t direction,
                          long to_stride, long from_stride, int last)
{
    copy<Async>(to, from, bytes, direction, to_stride, last, 0, 0, from_stride, last, 0, 0);
}

/* Each of those forms, with the cluster whose SRAM it writes. */
template <bool Async>
__HEDDLE_DEVICE void copy(void *to, const void *from, long bytes, mluMemcpyDirection_t direction, int cluster)
{
    copy<Async>(in_cluster(to, cluster), from, bytes, direction);
}

template <bool Async>
__HEDDLE_DEVICE void copy(void *to, const void *from, long bytes, mluMemcpyDirection_t direction,
                          long to_stride, long from_stride, int last, int cluster)
{
    copy<Async>(in_cluster(to, cluster), from, bytes, direction, to_stride, from_stride, last);
}

template <bool Async>
__HEDDLE_DEVICE void copy(void *to, const void *from, long bytes, mluMemcpyDirection_t direction,
                          long to_stride0, int to_last1, long to_stride1, int to_last2, long from_stride0,
                          int from_last1, long from_stride1, int from_last2, int cluster)
{
    copy<Async>(in_cluster(to, cluster), from, bytes, direction, to_stride0, to_last1, to_stride1, to_last2,
                from_stride0, from_last1, from_stride1, from_last2);
}

/* On one side piece i is at `offsets[i]` bytes, and on the other at `i * stride`. It is left out if its bit
 * of `mask` is 0. */
template <bool Async, bool Scatters, class Offset>
__BANG_BULK void copy_indexed(void *to, const void *from, const Offset *offsets, const void *mask, long bytes,
                              int direction, long stride, long n)
{
    offsets = apart((char *)to, n * stride + bytes, offsets, n);
    for (long i = 0; i < n; i++)
        if (!mask || ((const uint8_t *)mask)[i / 8] >> i % 8 & 1)
            copy_piece((char *)to + (Scatters ? offsets[i] : i * stride),
                       (const char *)from + (Scatters ? i * stride : offsets[i]), bytes, direction, Async);
}
} // namespace __bang

/* A stride is an int on a card, so an unsigned expression may stand for a negative one. */
#define __BANG_COPY(name, async)                                                                     \
    template <class... Rest>                                                                         \
    __HEDDLE_DEVICE void name(void *to, const void *from, int bytes, mluMemcpyDirection_t direction, \
                              Rest... rest)                                                          \
    {                                                                                                \
        __bang::copy<async>(to, from, bytes, direction,                                              \
                            (__bang::either<sizeof(Rest) <= sizeof(int), int, long>)rest...);        \
    }
__BANG_COPY(__memcpy, false)
__BANG_COPY(__memcpy_async, true)

#define __BANG_INDEXED_COPY(name, async, scatters)                                                   \
    template <class Offset>                                                                          \
    __BANG_INTRINSIC(                                                                                \
        name,                                                                                        \
        (void *to, const void *from, const Offset *offsets, const void *mask, int bytes,             \
         mluMemcpyDirection_t direction, int stride, int n),                                         \
        __bang::copy_indexed<async, scatters>(to, from, offsets, mask, bytes, direction, stride, n)) \
    template <class Offset>                                                                          \
    __BANG_INTRINSIC(name,                                                                           \
                     (void *to, const void *from, const Offset *offsets, int bytes,                  \
                      mluMemcpyDirection_t direction, int stride, int n),                            \
                     name(to, from, offsets, nullptr, bytes, direction, stride, n))
__BANG_INDEXED_COPY(__gather, false, false)
__BANG_INDEXED_COPY(__gather_async, true, false)
__BANG_INDEXED_COPY(__scatter, false, true)
__BANG_INDEXED_COPY(__scatter_async, true, true)

template <class... Rest> __HEDDLE_DEVICE void __bang_move(void *to, const void *from, int bytes, Rest... rest)
{
    __memcpy(to, from, bytes, NRAM2NRAM, rest...);
}

__HEDDLE_DEVICE bool __is_dram(const void *address)
{
    return !__heddle_is_shared(address);
}

/* One element, from or to the memory that the name gives. */
#define __BANG_SCALAR_ACCESS(space)                                                                \
    template <class T> __HEDDLE_DEVICE T __load_##space(const T *address)                          \
    {                                                                                              \
        return *address;                                                                           \
    }                                                                                              \
    template <class T> __HEDDLE_DEVICE void __store_##space(T *address, __bang::as_given<T> value) \
    {                                                                                              \
        *address = value;                                                                          \
    }
__BANG_SCALAR_ACCESS(nram)
__BANG_SCALAR_ACCESS(sram)
__BANG_SCALAR_ACCESS(gdram)

#endif
