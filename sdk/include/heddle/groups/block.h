/* The groups that a launch makes, the block and the grid, and the base of all groups. */
#ifndef HEDDLE_GROUPS_BLOCK_H
#define HEDDLE_GROUPS_BLOCK_H

namespace __heddle
{

/* Lets some whole warps of a block wait for one another. The count only ever rises, by `warps` each round. */
__HEDDLE_DEVICE void sync_warps(unsigned *arrivals, unsigned warps)
{
    __syncwarp();
    if (__heddle_lane() == 0) {
        unsigned earlier = __scoped_atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_WRKGRP);
        unsigned goal = (earlier | (warps - 1)) + 1;
        while ((int)(__scoped_atomic_load_n(arrivals, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) - goal) < 0) {
        }
    }
    __syncwarp();
}

} // namespace __heddle

namespace cooperative_groups
{

/* Any group. Once calls are inlined its fields are known, and sync() keeps one of its
 * branches. */
class thread_group
{
  public:
    enum __extent { __whole_grid, __whole_block, __some_warps, __some_lanes };

    __HEDDLE_DEVICE thread_group(__extent extent, unsigned size, unsigned rank, unsigned lanes = 0,
                                 unsigned *arrivals = nullptr)
        : __kind(extent), __size(size), __rank(rank), __lanes(lanes), __arrivals(arrivals)
    {
    }

    __HEDDLE_DEVICE unsigned long long size() const;
    __HEDDLE_DEVICE unsigned long long num_threads() const
    {
        return size();
    }
    __HEDDLE_DEVICE unsigned long long thread_rank() const;
    __HEDDLE_DEVICE void sync() const;

    __extent __kind;
    unsigned __size, __rank;
    unsigned __lanes;     /* the members' mask, for __some_lanes */
    unsigned *__arrivals; /* in shared memory, for __some_warps */
};

class thread_block : public thread_group
{
  public:
    struct arrival_token {
    };

    __HEDDLE_DEVICE thread_block() : thread_group(__whole_block, size(), thread_rank())
    {
    }

    static __HEDDLE_DEVICE void sync()
    {
        __syncthreads();
    }
    static __HEDDLE_DEVICE arrival_token barrier_arrive()
    {
        return {};
    }
    static __HEDDLE_DEVICE void barrier_wait(arrival_token &&)
    {
        __syncthreads();
    }

    static __HEDDLE_DEVICE unsigned size()
    {
        return blockDim.x * blockDim.y * blockDim.z;
    }
    static __HEDDLE_DEVICE unsigned num_threads()
    {
        return size();
    }
    static __HEDDLE_DEVICE unsigned thread_rank()
    {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static __HEDDLE_DEVICE dim3 thread_index()
    {
        return threadIdx;
    }
    static __HEDDLE_DEVICE dim3 group_index()
    {
        return blockIdx;
    }
    static __HEDDLE_DEVICE dim3 group_dim()
    {
        return blockDim;
    }
    static __HEDDLE_DEVICE dim3 dim_threads()
    {
        return blockDim;
    }
};

/* Older cards need this for tiles of more than a warp. Heddle's tiles bring their own memory. */
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {
};

__HEDDLE_DEVICE thread_block this_thread_block()
{
    return {};
}

template <unsigned MaxBlockSize>
__HEDDLE_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize> &)
{
    return {};
}

class grid_group : public thread_group
{
  public:
    typedef unsigned arrival_token;

    __HEDDLE_DEVICE grid_group() : thread_group(__whole_grid, 0, 0)
    {
    }

    static __HEDDLE_DEVICE bool is_valid()
    {
        return __heddle_is_cooperative();
    }
    static __HEDDLE_DEVICE void sync()
    {
        barrier_wait(barrier_arrive());
    }
    static __HEDDLE_DEVICE arrival_token barrier_arrive()
    {
        __syncthreads();
        return thread_block::thread_rank() == 0 ? __heddle_grid_arrive() : 0;
    }
    static __HEDDLE_DEVICE void barrier_wait(arrival_token &&token)
    {
        if (thread_block::thread_rank() == 0)
            __heddle_grid_wait(token);
        __syncthreads();
    }

    static __HEDDLE_DEVICE unsigned long long num_blocks()
    {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    static __HEDDLE_DEVICE unsigned long long block_rank()
    {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __HEDDLE_DEVICE unsigned long long size()
    {
        return num_blocks() * thread_block::size();
    }
    static __HEDDLE_DEVICE unsigned long long num_threads()
    {
        return size();
    }
    static __HEDDLE_DEVICE unsigned long long thread_rank()
    {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static __HEDDLE_DEVICE dim3 block_index()
    {
        return blockIdx;
    }
    static __HEDDLE_DEVICE dim3 group_dim()
    {
        return gridDim;
    }
    static __HEDDLE_DEVICE dim3 dim_blocks()
    {
        return gridDim;
    }
    static __HEDDLE_DEVICE dim3 dim_threads()
    {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static __HEDDLE_DEVICE dim3 thread_index()
    {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

__HEDDLE_DEVICE unsigned long long thread_group::size() const
{
    return __kind == __whole_grid ? grid_group::size() : __size;
}

__HEDDLE_DEVICE unsigned long long thread_group::thread_rank() const
{
    return __kind == __whole_grid ? grid_group::thread_rank() : __rank;
}

__HEDDLE_DEVICE void thread_group::sync() const
{
    if (__kind == __some_lanes)
        __syncwarp(__lanes);
    else if (__kind == __some_warps)
        __heddle::sync_warps(__arrivals, __size / warpSize);
    else if (__kind == __whole_block)
        __syncthreads();
    else
        grid_group::sync();
}

__HEDDLE_DEVICE grid_group this_grid()
{
    return {};
}

__device__ thread_group this_cluster() __HEDDLE_UNSUPPORTED("clusters");
__device__ thread_group this_multi_grid() __HEDDLE_UNSUPPORTED("launches across several devices");

template <class Group> __HEDDLE_DEVICE void sync(const Group &group)
{
    group.sync();
}

template <class Group> __HEDDLE_DEVICE void synchronize(const Group &group)
{
    group.sync();
}

template <class Group> __HEDDLE_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank())
{
    return group.thread_rank();
}

template <class Group> __HEDDLE_DEVICE auto group_size(const Group &group) -> decltype(group.size())
{
    return group.size();
}

} // namespace cooperative_groups

#endif
