/* What a thread knows of itself, and what the lanes of a warp do together. */
#include "device/assembly/instruction.h"

void *__heddle_grid_workspace(void);

#define REGISTER(name, value)   \
    DEFINE(u64, "%" name, void) \
    {                           \
        return value;           \
    }
#define AXES(name, primitive)                       \
    REGISTER(name ".x", __heddle_##primitive##_x()) \
    REGISTER(name ".y", __heddle_##primitive##_y()) \
    REGISTER(name ".z", __heddle_##primitive##_z())

AXES("tid", thread)
AXES("ntid", block_dim)
AXES("ctaid", block)
AXES("nctaid", grid_dim)
REGISTER("laneid", __heddle_lane())
REGISTER("lanemask_eq", 1U << __heddle_lane())
REGISTER("lanemask_lt", ~(~0U << __heddle_lane()))
REGISTER("lanemask_le", ~(~1U << __heddle_lane()))
REGISTER("lanemask_gt", ~1U << __heddle_lane())
REGISTER("lanemask_ge", ~0U << __heddle_lane())
REGISTER("warpid", thread_number() / WARP_SIZE)
REGISTER("nwarpid", 64)
REGISTER("smid", 0) /* all blocks appear to share one multiprocessor */
REGISTER("nsmid", 1)
REGISTER("clock", (u32)__heddle_clock())
REGISTER("clock64", __heddle_clock())
REGISTER("clock_hi", __heddle_clock() >> 32)
REGISTER("globaltimer", __heddle_nanoseconds())
REGISTER("globaltimer_lo", (u32)__heddle_nanoseconds())
REGISTER("globaltimer_hi", __heddle_nanoseconds() >> 32)
REGISTER("dynamic_smem_size", __heddle_dynamic_shared_bytes())
/* NVIDIA's cooperative groups find there the word in which they count arrivals at the grid's barrier. */
REGISTER("envreg1", (u64)__heddle_grid_workspace() >> 32)
REGISTER("envreg2", (u32)(u64)__heddle_grid_workspace())

INSTRUCTION("nanosleep.u32", u32 nanoseconds)
{
    __heddle_sleep(nanoseconds);
}

INSTRUCTION("trap", void)
{
    __heddle_fault(0);
}

INSTRUCTION("brkpt", void)
{
    __heddle_fault(0);
}

INSTRUCTION("activemask.b32", u32 *d)
{
    *d = __heddle_active_mask();
}

INSTRUCTION("bar.warp.sync", u32 mask)
{
    __heddle_sync_warp(mask);
}

/* `bounds` holds the bits of a lane's number that name its segment, and the lane in it to stop at. A lane
 * whose source lies beyond that keeps its own value. */
#define SHUFFLE(mode, source, within)                                                                     \
    HELPER bool shuffle_##mode(u32 *d, u32 value, u32 operand, u32 bounds, u32 mask)                      \
    {                                                                                                     \
        s32 lane = (s32)__heddle_lane(), b = (s32)(operand % WARP_SIZE);                                  \
        s32 segment = (s32)(bounds >> 8 & 31), first = lane & segment;                                    \
        s32 from = source, limit = first | (s32)(bounds & 31 & ~segment);                                 \
        *d = __heddle_shuffle(mask, value, from within limit ? from : lane, WARP_SIZE);                   \
        return from within limit;                                                                         \
    }                                                                                                     \
    INSTRUCTION("shfl.sync." #mode ".b32", u32 *d, u32 value, u32 operand, u32 bounds, u32 mask)          \
    {                                                                                                     \
        shuffle_##mode(d, value, operand, bounds, mask);                                                  \
    }                                                                                                     \
    INSTRUCTION("shfl.sync." #mode ".b32", u32 *d, bool *p, u32 value, u32 operand, u32 bounds, u32 mask) \
    {                                                                                                     \
        *p = shuffle_##mode(d, value, operand, bounds, mask);                                             \
    }

SHUFFLE(up, lane - b, >=)
SHUFFLE(down, lane + b, <=)
SHUFFLE(bfly, lane ^ b, <=)
SHUFFLE(idx, first | (b & ~segment), <=)

#define VOTE(name, result)                                         \
    INSTRUCTION("vote.sync." name, u32 *d, bool opinion, u32 mask) \
    {                                                              \
        *d = result;                                               \
    }

VOTE("ballot.b32", __heddle_ballot(mask, opinion))
VOTE("any.pred", __heddle_ballot(mask, opinion) != 0)
VOTE("all.pred", __heddle_ballot(mask, !opinion) == 0)
VOTE("uni.pred", (__heddle_ballot(mask, opinion) == 0) | (__heddle_ballot(mask, !opinion) == 0))

HELPER bool match_all(u32 *d, u64 value, u32 mask)
{
    u32 present = __heddle_ballot(mask, 1);
    bool all = __heddle_match_any(mask, value) == present;
    *d = all ? present : 0;
    return all;
}

#define MATCH(bits)                                                                 \
    INSTRUCTION("match.any.sync.b" #bits, u32 *d, u##bits value, u32 mask)          \
    {                                                                               \
        *d = __heddle_match_any(mask, value);                                       \
    }                                                                               \
    INSTRUCTION("match.all.sync.b" #bits, u32 *d, u##bits value, u32 mask)          \
    {                                                                               \
        match_all(d, value, mask);                                                  \
    }                                                                               \
    INSTRUCTION("match.all.sync.b" #bits, u32 *d, bool *p, u##bits value, u32 mask) \
    {                                                                               \
        *p = match_all(d, value, mask);                                             \
    }

MATCH(32)
MATCH(64)

#define REDUCTION(name, primitive)                               \
    INSTRUCTION("redux.sync." name, u32 *d, u32 value, u32 mask) \
    {                                                            \
        *d = __heddle_reduce_##primitive(mask, value);           \
    }

REDUCTION("add.u32", add)
REDUCTION("add.s32", add)
REDUCTION("min.u32", umin)
REDUCTION("min.s32", min)
REDUCTION("max.u32", umax)
REDUCTION("max.s32", max)
REDUCTION("and.b32", and)
REDUCTION("or.b32", or)
REDUCTION("xor.b32", xor)

INSTRUCTION("elect.sync", u32 *leader, bool *leads, u32 mask)
{
    u32 first = __builtin_ctz(__heddle_ballot(mask, 1));
    *leader = first;
    *leads = first == __heddle_lane();
}
