/* Reductions and scans over tiles and coalesced groups. */
#ifndef HEDDLE_GROUPS_COLLECTIVES_H
#define HEDDLE_GROUPS_COLLECTIVES_H

#include <heddle/groups/tile.h>

namespace __heddle
{

/* Every group of a warp takes the same number of steps, so that they stay together. */
template <unsigned Most, class Group, class Value, class Operation>
__HEDDLE_DEVICE Value scan_lanes(const Group &group, Value value, Operation &operation)
{
#pragma unroll
    for (unsigned distance = 1; distance < Most; distance *= 2) {
        Value earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance)
            value = operation(earlier, value);
    }
    return value;
}

template <class Group, class Value>
__HEDDLE_DEVICE Value shift_up(const lane_group<Group> &group, Value value)
{
    return static_cast<const Group &>(group).shfl_up(value, 1);
}

template <class Value, class Operation>
__HEDDLE_DEVICE Value scan(const cooperative_groups::coalesced_group &group, Value value,
                           Operation &operation)
{
    return scan_lanes<warpSize>(group, value, operation);
}

template <class Value, class Operation>
__HEDDLE_DEVICE Value reduce(const cooperative_groups::coalesced_group &group, Value value,
                             Operation &operation)
{
    return group.shfl(scan(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Value, class Operation>
__HEDDLE_DEVICE Value scan(const tile<Size, false> &group, Value value, Operation &operation)
{
    return scan_lanes<Size>(group, value, operation);
}

template <unsigned Size, class Value, class Operation>
__HEDDLE_DEVICE Value reduce(const tile<Size, false> &group, Value value, Operation &operation)
{
#pragma unroll
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
        value = operation(value, group.shfl_xor(value, distance));
    return value;
}

/* A tile of several warps works within each warp, and then across their results. */
template <unsigned Size, class Value, class Operation>
__HEDDLE_DEVICE Value scan(const tile<Size, true> &group, Value value, Operation &operation)
{
    value = scan(tile<warpSize>(group), value, operation);
    const Value *totals = group.__from_each_warp(value, warpSize - 1);
    for (unsigned warp = group.thread_rank() / warpSize; warp > 0; warp--)
        value = operation(totals[warp - 1], value);
    return value;
}

template <unsigned Size, class Value, class Operation>
__HEDDLE_DEVICE Value reduce(const tile<Size, true> &group, Value value, Operation &operation)
{
    const Value *totals = group.__from_each_warp(reduce(tile<warpSize>(group), value, operation), 0);
    return reduce(tile<Size / warpSize>(group), totals[__heddle_lane() % group.__warps], operation);
}

template <unsigned Size, class Value>
__HEDDLE_DEVICE Value shift_up(const tile<Size, true> &group, Value value)
{
    const Value *lasts = group.__from_each_warp(value, warpSize - 1);
    unsigned warp = group.thread_rank() / warpSize;
    value = tile<warpSize>(group).shfl_up(value, 1);
    return __heddle_lane() == 0 && warp > 0 ? lasts[warp - 1] : value;
}

/* Every thread gets what the atomic held before. */
template <class Group, class Atomic, class Value, class Operation>
__HEDDLE_DEVICE Value update_from_last(const Group &group, Atomic &atomic, Value value, Operation &operation)
{
    if (group.thread_rank() == group.size() - 1)
        value = operation.__update(atomic, value);
    return group.shfl(value, group.size() - 1);
}

} // namespace __heddle

namespace cooperative_groups
{

#define __HEDDLE_GROUP_OPERATION(name, value, fetch)                                           \
    template <class Value> struct name {                                                       \
        __HEDDLE_DEVICE Value operator()(Value a, Value b) const                               \
        {                                                                                      \
            return value;                                                                      \
        }                                                                                      \
        template <class Atomic> static __HEDDLE_DEVICE Value __update(Atomic &atomic, Value b) \
        {                                                                                      \
            return atomic.fetch(b);                                                            \
        }                                                                                      \
    };

/* Unlike the standard library's, less and greater give the value, and not the truth. */
__HEDDLE_GROUP_OPERATION(plus, a + b, fetch_add)
__HEDDLE_GROUP_OPERATION(less, b < a ? b : a, fetch_min)
__HEDDLE_GROUP_OPERATION(greater, a < b ? b : a, fetch_max)
__HEDDLE_GROUP_OPERATION(bit_and, (a & b), fetch_and)
__HEDDLE_GROUP_OPERATION(bit_or, a | b, fetch_or)
__HEDDLE_GROUP_OPERATION(bit_xor, a ^ b, fetch_xor)

template <class Group, class Value, class Operation>
__HEDDLE_DEVICE auto reduce(const Group &group, Value value, Operation &&operation)
    -> __heddle::decayed<decltype(operation(value, value))>
{
    return __heddle::reduce(group, (__heddle::decayed<decltype(operation(value, value))>)value, operation);
}

template <class Group, class Value, class Operation = plus<Value>>
__HEDDLE_DEVICE Value inclusive_scan(const Group &group, Value value, Operation &&operation = {})
{
    return __heddle::scan(group, value, operation);
}

/* The first thread gets Value(), whatever the operation. */
template <class Group, class Value, class Operation = plus<Value>>
__HEDDLE_DEVICE Value exclusive_scan(const Group &group, Value value, Operation &&operation = {})
{
    Value earlier = __heddle::shift_up(group, __heddle::scan(group, value, operation));
    return group.thread_rank() == 0 ? Value() : earlier;
}

/* The rest take one of libcu++'s atomics, which one thread updates for the whole group. */
template <class Group, class Atomic, class Value, class Operation>
__HEDDLE_DEVICE void reduce_update_async(const Group &group, Atomic &&atomic, Value value,
                                         Operation &&operation)
{
    Value total = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        operation.__update(atomic, total);
}

template <class Group, class Atomic, class Value, class Operation>
__HEDDLE_DEVICE auto reduce_store_async(const Group &group, Atomic &&atomic, Value value,
                                        Operation &&operation) -> decltype(atomic.store(value))
{
    Value total = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        atomic.store(total);
}

template <class Group, class Target, class Value, class Operation>
__HEDDLE_DEVICE void reduce_store_async(const Group &group, Target *target, Value value,
                                        Operation &&operation)
{
    Value total = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        *target = total;
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
__HEDDLE_DEVICE Value inclusive_scan_update(const Group &group, Atomic &&atomic, Value value,
                                            Operation &&operation = {})
{
    Value own = __heddle::scan(group, value, operation);
    return operation(__heddle::update_from_last(group, atomic, own, operation), own);
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
__HEDDLE_DEVICE Value exclusive_scan_update(const Group &group, Atomic &&atomic, Value value,
                                            Operation &&operation = {})
{
    Value own = __heddle::scan(group, value, operation), earlier = __heddle::shift_up(group, own);
    Value before = __heddle::update_from_last(group, atomic, own, operation);
    return group.thread_rank() == 0 ? before : operation(before, earlier);
}

} // namespace cooperative_groups

#endif
