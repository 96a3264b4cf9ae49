/* Groups of any lanes of one warp, ranked in the lanes' order, and the partitions that make them. */
#ifndef HEDDLE_GROUPS_COALESCED_H
#define HEDDLE_GROUPS_COALESCED_H

#include <heddle/groups/block.h>

namespace __heddle
{

/* A group that is one of the parts of another. */
class subgroup : public cooperative_groups::thread_group
{
  public:
    __HEDDLE_DEVICE subgroup(const thread_group &members, unsigned part, unsigned parts)
        : thread_group(members), __part(part), __parts(parts)
    {
    }

    __HEDDLE_DEVICE unsigned meta_group_rank() const
    {
        return __part;
    }
    __HEDDLE_DEVICE unsigned meta_group_size() const
    {
        return __parts;
    }

  private:
    unsigned __part, __parts;
};

/* The votes and matches of a group within a warp. Group::__by_rank turns a mask of lanes into one of ranks.
 */
template <class Group> class lane_group : public subgroup
{
  public:
    using subgroup::subgroup;

    __HEDDLE_DEVICE void sync() const
    {
        __syncwarp(__lanes);
    }
    __HEDDLE_DEVICE int any(int predicate) const
    {
        return __any_sync(__lanes, predicate);
    }
    __HEDDLE_DEVICE int all(int predicate) const
    {
        return __all_sync(__lanes, predicate);
    }
    __HEDDLE_DEVICE unsigned ballot(int predicate) const
    {
        return __ranks(__ballot_sync(__lanes, predicate));
    }

    template <class Value> __HEDDLE_DEVICE unsigned match_any(Value value) const
    {
        return __ranks(__heddle::match_any(__lanes, value));
    }

    template <class Value> __HEDDLE_DEVICE unsigned match_all(Value value, int &agreed) const
    {
        return __ranks(__heddle::match_all(__lanes, value, &agreed));
    }

  private:
    __HEDDLE_DEVICE unsigned __ranks(unsigned lanes) const
    {
        return static_cast<const Group *>(this)->__by_rank(lanes);
    }
};

} // namespace __heddle

namespace cooperative_groups
{

class coalesced_group : public __heddle::lane_group<coalesced_group>
{
  public:
    __HEDDLE_DEVICE explicit coalesced_group(unsigned lanes, unsigned part = 0, unsigned parts = 1)
        : lane_group({__some_lanes, (unsigned)__popc(lanes),
                      (unsigned)__popc(lanes & ((1U << __heddle_lane()) - 1)), lanes},
                     part, parts)
    {
    }

    __HEDDLE_DEVICE unsigned size() const
    {
        return __size;
    }
    __HEDDLE_DEVICE unsigned num_threads() const
    {
        return __size;
    }
    __HEDDLE_DEVICE unsigned thread_rank() const
    {
        return __rank;
    }

    /* A thread whose source is not in the group keeps its own value. */
    template <class Value> __HEDDLE_DEVICE Value shfl(Value value, unsigned rank) const
    {
        unsigned lane = __fns(__lanes, 0, (int)(rank < __size ? rank : __rank) + 1);
        return __heddle::shuffle_words<int, __heddle_shuffle>(__lanes, value, (int)lane, warpSize);
    }

    template <class Value> __HEDDLE_DEVICE Value shfl_up(Value value, unsigned delta) const
    {
        return shfl(value, __rank - delta);
    }

    template <class Value> __HEDDLE_DEVICE Value shfl_down(Value value, unsigned delta) const
    {
        return shfl(value, __rank + delta);
    }

    __HEDDLE_DEVICE unsigned __by_rank(unsigned lanes) const
    {
        if ((__lanes & (__lanes + 1)) == 0) /* a lane's rank is its number */
            return lanes & __lanes;
        unsigned ranks = 0;
#pragma nounroll
        for (int lane = warpSize - 1; lane >= 0; lane--)
            ranks = __lanes >> lane & 1 ? ranks << 1 | (lanes >> lane & 1) : ranks;
        return ranks;
    }
};

__HEDDLE_DEVICE coalesced_group coalesced_threads()
{
    return coalesced_group(__activemask());
}

/* The parts are ranked by their first lanes. */
template <class Group, class Label>
__HEDDLE_DEVICE coalesced_group labeled_partition(const __heddle::lane_group<Group> &parent, Label label)
{
    unsigned lanes = __heddle::match_any(parent.__lanes, label), first = lanes & -lanes;
    unsigned firsts = __ballot_sync(parent.__lanes, first == 1U << __heddle_lane());
    return coalesced_group(lanes, __popc(firsts & (first - 1)), __popc(firsts));
}

template <class Group>
__HEDDLE_DEVICE coalesced_group binary_partition(const __heddle::lane_group<Group> &parent, bool predicate)
{
    unsigned ayes = __ballot_sync(parent.__lanes, predicate), noes = parent.__lanes & ~ayes;
    return coalesced_group(predicate ? ayes : noes, predicate && noes, ayes && noes ? 2 : 1);
}

/* Tiles whose size is known only at run time: a power of two, up to a warp. */
__HEDDLE_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
    if (size == 0 || size > warpSize || (size & (size - 1)))
        __trap();
    unsigned start = parent.__rank & -size, count = min(size, parent.__size - start);
    bool scattered = parent.__kind == thread_group::__some_lanes;
    unsigned pool = scattered ? parent.__lanes : ~0U;
    unsigned first = scattered ? __fns(pool, 0, (int)start + 1) : start % warpSize;
    unsigned last = scattered ? __fns(pool, first, (int)count) : first + count - 1;
    return coalesced_group(pool & ~0U << first & ~0U >> (warpSize - 1 - last), parent.__rank / size,
                           (parent.__size + size - 1) / size);
}

} // namespace cooperative_groups

#endif
