/* Tiles: runs of consecutive threads of a block, of a size that is a power of two and known when compiling.
 */
#ifndef HEDDLE_GROUPS_TILE_H
#define HEDDLE_GROUPS_TILE_H

#include <heddle/groups/coalesced.h>

namespace __heddle
{

/* A warp, or part of one. */
template <unsigned Size, bool = (Size > warpSize)> class tile : public lane_group<tile<Size>>
{
  public:
    __HEDDLE_DEVICE tile(const cooperative_groups::thread_group &parent)
        : lane_group<tile>(
              {this->__some_lanes, Size, thread_rank(), ~0U >> (warpSize - Size) << __first_lane()},
              parent.__rank / Size, (parent.__size + Size - 1) / Size)
    {
    }

    __HEDDLE_DEVICE operator cooperative_groups::coalesced_group() const
    {
        return cooperative_groups::coalesced_group(this->__lanes, this->meta_group_rank(),
                                                   this->meta_group_size());
    }

    static __HEDDLE_DEVICE unsigned thread_rank()
    {
        return __heddle_lane() - __first_lane();
    }

    template <class Value> __HEDDLE_DEVICE Value shfl(Value value, int rank) const
    {
        return shuffle_words<int, __heddle_shuffle>(this->__lanes, value, rank, Size);
    }

    template <class Value> __HEDDLE_DEVICE Value shfl_up(Value value, unsigned delta) const
    {
        return shuffle_words<unsigned, __heddle_shuffle_up>(this->__lanes, value, delta, Size);
    }

    template <class Value> __HEDDLE_DEVICE Value shfl_down(Value value, unsigned delta) const
    {
        return shuffle_words<unsigned, __heddle_shuffle_down>(this->__lanes, value, delta, Size);
    }

    template <class Value> __HEDDLE_DEVICE Value shfl_xor(Value value, int rank_mask) const
    {
        return shuffle_words<int, __heddle_shuffle_xor>(this->__lanes, value, rank_mask, Size);
    }

    __HEDDLE_DEVICE unsigned __by_rank(unsigned lanes) const
    {
        return (lanes & this->__lanes) >> __first_lane();
    }

  private:
    static __HEDDLE_DEVICE unsigned __first_lane()
    {
        return Size == warpSize ? 0 : __heddle_lane() & -Size;
    }
};

/* Several warps, which talk through shared memory. */
template <unsigned Size> class tile<Size, true> : public subgroup
{
  public:
    enum { __warps = Size / warpSize };

    /* The first barrier lets an earlier tile of these threads finish with the counter. */
    __HEDDLE_DEVICE tile(const thread_group &parent)
        : subgroup(
              {__block::size() == Size ? __whole_block : __some_warps, Size, thread_rank(), 0, __counter()},
              parent.__rank / Size, (parent.__size + Size - 1) / Size)
    {
        parent.sync();
        if (thread_rank() == 0)
            *__arrivals = 0;
        parent.sync();
    }

    static __HEDDLE_DEVICE unsigned thread_rank()
    {
        return __block::thread_rank() % Size;
    }

    template <class Value> __HEDDLE_DEVICE Value shfl(Value value, unsigned rank) const
    {
        return __from_each_warp(value, rank % warpSize)[rank % Size / warpSize];
    }

    __HEDDLE_DEVICE int any(int predicate) const
    {
        const int *votes = __from_each_warp(__any_sync(~0U, predicate), 0);
        return __any_sync(~0U, votes[__heddle_lane() % __warps]);
    }

    __HEDDLE_DEVICE int all(int predicate) const
    {
        return !any(!predicate);
    }

    /* The value that one lane has in each of the tile's warps. It lasts until the next call. */
    template <class Value>
    __HEDDLE_DEVICE const Value *__from_each_warp(const Value &value, unsigned lane) const
    {
        alignas(Value) __shared__ char slots[__most_threads / Size][__warps][sizeof(Value)];
        auto &own = slots[__block::thread_rank() / Size];
        sync();
        if (__heddle_lane() == lane)
            __builtin_memcpy(own[thread_rank() / warpSize], (const void *)&value, sizeof value);
        sync();
        return (const Value *)own;
    }

  private:
    typedef cooperative_groups::thread_block __block;
    enum { __most_threads = 1024 };

    static __HEDDLE_DEVICE unsigned *__counter()
    {
        __shared__ unsigned counters[__most_threads / Size];
        return &counters[__block::thread_rank() / Size];
    }
};

} // namespace __heddle

namespace cooperative_groups
{

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public __heddle::tile<Size>
{
    static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                  "a tile's size is a power of two, up to 1024");

  public:
    __HEDDLE_DEVICE explicit thread_block_tile(const thread_group &parent) : __heddle::tile<Size>(parent)
    {
    }

    static __HEDDLE_DEVICE constexpr unsigned size()
    {
        return Size;
    }
    static __HEDDLE_DEVICE constexpr unsigned num_threads()
    {
        return Size;
    }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size>
{
  public:
    __HEDDLE_DEVICE explicit thread_block_tile(const thread_group &parent) : thread_block_tile<Size>(parent)
    {
    }
};

template <unsigned Size, class Parent>
__HEDDLE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent)
{
    static_assert(!__is_same(Parent, coalesced_group),
                  "a coalesced group takes the size as an argument: tiled_partition(group, size)");
    return thread_block_tile<Size, Parent>(static_cast<const thread_group &>(parent));
}

__HEDDLE_DEVICE thread_block_tile<1> this_thread()
{
    return tiled_partition<1>(this_thread_block());
}

} // namespace cooperative_groups

#endif
