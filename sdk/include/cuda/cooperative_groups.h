/* Cooperative groups. Empty in plain C and C++. */
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#ifdef __HEDDLE__
#include <heddle/groups/tile.h>

/* NVIDIA's header brings these along, through libcu++. They take several times as long to compile as a small
 * program, so the driver asks for them only once a source has failed for want of a name. */
#if defined __HEDDLE_INDIRECT_INCLUDES && !defined __HEDDLE_FREESTANDING__
#include "cuda_bf16.h"

#include <cassert>
#include <cctype>
#include <cerrno>
#include <cfloat>
#include <climits>
#include <cstddef>
#include <ctime>
#include <iterator>
#include <pthread.h>
#include <stdexcept>
#include <stdint.h>
#include <string>
#include <typeinfo>
#include <unistd.h>
#if __cplusplus >= 201103L
#include <chrono>
#include <cstdint>
#endif
#if __cplusplus >= 201703L && __has_include(<cuda/atomic>)
#include <cuda/atomic>
#endif
#endif

namespace cooperative_groups
{

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments)
{
    if (group.thread_rank() == 0)
        function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments)
    -> __heddle::decayed<decltype(function(static_cast<Arguments &&>(arguments)...))>
{
    __heddle::decayed<decltype(function(static_cast<Arguments &&>(arguments)...))> result = {};
    if (group.thread_rank() == 0)
        result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

/* Where large tiles were before they became standard. */
namespace experimental
{
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
template <unsigned ValueBytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
} // namespace experimental

} // namespace cooperative_groups
#endif

#endif
