/* Copies that a group's threads share. Each has done its part when it returns, so waiting is a barrier. */
#ifndef _COOPERATIVE_GROUPS_MEMCPY_ASYNC
#define _COOPERATIVE_GROUPS_MEMCPY_ASYNC

#include "../cooperative_groups.h"

#ifdef __HEDDLE__
namespace cooperative_groups
{

template <class Group, class Element, class Size>
__HEDDLE_DEVICE void memcpy_async(const Group &group, Element *to, const Element *from, const Size &bytes)
{
    size_t total = bytes, whole = total / sizeof(Element);
    for (size_t i = group.thread_rank(); i < whole; i += group.size())
        __builtin_memcpy(to + i, from + i, sizeof(Element));
    for (size_t i = whole * sizeof(Element) + group.thread_rank(); i < total; i += group.size())
        ((char *)to)[i] = ((const char *)from)[i];
}

template <class Group, class Size>
__HEDDLE_DEVICE void memcpy_async(const Group &group, void *to, const void *from, const Size &bytes)
{
    memcpy_async(group, (char *)to, (const char *)from, bytes);
}

/* Here the sizes count elements, and the smaller one is copied. */
template <class Group, class Element, class ToSize, class FromSize>
__HEDDLE_DEVICE void memcpy_async(const Group &group, Element *to, const ToSize &to_count,
                                  const Element *from, const FromSize &from_count)
{
    memcpy_async(group, to, from, min((size_t)to_count, (size_t)from_count) * sizeof(Element));
}

template <class Group> __HEDDLE_DEVICE void wait(const Group &group)
{
    group.sync();
}

template <unsigned Stages, class Group> __HEDDLE_DEVICE void wait_prior(const Group &group)
{
    group.sync();
}

} // namespace cooperative_groups
#endif

#endif
