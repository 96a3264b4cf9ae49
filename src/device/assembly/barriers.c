/* Barriers for some of a block's threads: named ones and mbarriers. Both are counters in shared memory, on
 * which a thread waits by polling. The executors let the block's other threads run meanwhile. */
#include "device/assembly/instruction.h"

enum { NAMED_BARRIERS = 16, PHASE = 1 << 20 };

struct barrier {
    s32 pending;  /* arrivals still to come */
    u32 expected; /* in each phase; above its bits, the phase's number */
};

#define ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST) /* a block never leaves its core */
#define ADD(field, amount) __atomic_fetch_add(&(field), amount, __ATOMIC_RELAXED)

HELPER u32 polled_phase(struct barrier *barrier)
{
    u32 phase = __atomic_load_n(&barrier->expected, __ATOMIC_RELAXED) / PHASE;
    ORDER();
    return phase;
}

/* The phase ends only with the last arrival, so all that arrive read the same. The compiler knows this
 * function, and tells the vectoriser. */
__attribute__((noinline)) u32 steady_load(u32 *word) __asm__("ptx.steady load");
u32 steady_load(u32 *word)
{
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

HELPER u32 phase_on_arrival(struct barrier *barrier)
{
    ORDER();
    return steady_load(&barrier->expected) / PHASE;
}

/* mbarriers. */

HELPER s32 count_arrivals(struct barrier *barrier, s32 count)
{
    s32 pending = ADD(barrier->pending, -count);
    if (pending == count)
        ADD(barrier->pending, ADD(barrier->expected, PHASE) % PHASE);
    return pending;
}

/* A token holds the phase, and where a program may ask for it, the count that was pending. */
HELPER u64 arrive(struct barrier *barrier, s32 count, bool drops, bool tells_count)
{
    u64 phase = phase_on_arrival(barrier);
    if (drops)
        ADD(barrier->expected, -count);
    u64 pending = (u32)count_arrivals(barrier, count);
    return phase | (tells_count ? pending << 32 : 0);
}

#define ARRIVAL(name, drops)                                                                        \
    INSTRUCTION("mbarrier." name ".b64", u64 *token, struct barrier *barrier)                       \
    {                                                                                               \
        *token = arrive(barrier, 1, drops, false);                                                  \
    }                                                                                               \
    INSTRUCTION("mbarrier." name ".b64", u64 *token, struct barrier *barrier, s32 count)            \
    {                                                                                               \
        *token = arrive(barrier, count, drops, false);                                              \
    }                                                                                               \
    INSTRUCTION("mbarrier." name ".noComplete.b64", u64 *token, struct barrier *barrier, s32 count) \
    {                                                                                               \
        *token = arrive(barrier, count, drops, true);                                               \
    }

ARRIVAL("arrive", false)
ARRIVAL("arrive_drop", true)

INSTRUCTION("mbarrier.init.b64", struct barrier *barrier, s32 count)
{
    *barrier = (struct barrier){count, count};
}

INSTRUCTION("mbarrier.inval.b64", struct barrier *barrier)
{
    (void)barrier;
}

INSTRUCTION("mbarrier.pending_count.b64", u32 *count, u64 token)
{
    *count = token >> 32;
}

/* A token's lowest bit is its parity, so one test serves both. */
#define TEST(name, ...)                                                                               \
    INSTRUCTION("mbarrier." name ".b64", bool *done, struct barrier *barrier, u32 parity __VA_ARGS__) \
    {                                                                                                 \
        *done = (polled_phase(barrier) ^ parity) & 1;                                                 \
    }

TEST("test_wait", )
TEST("test_wait.parity", )
TEST("try_wait", )
TEST("try_wait.parity", )
TEST("try_wait", , u32 patience __attribute__((unused)))
TEST("try_wait.parity", , u32 patience __attribute__((unused)))

/* The thread's copies are done already. */
INSTRUCTION("cp.async.mbarrier.arrive.b64", struct barrier *barrier)
{
    (void)barrier;
}

INSTRUCTION("cp.async.mbarrier.arrive.noinc.b64", struct barrier *barrier)
{
    arrive(barrier, 1, false, false);
}

/* Named barriers. Each use says how many it expects, so `pending` counts up. */

extern
    __attribute__((address_space(3))) struct barrier named[NAMED_BARRIERS] __asm__("heddle.named_barriers");
__attribute__((address_space(3), loader_uninitialized)) struct barrier named[NAMED_BARRIERS];

void clear(struct barrier *barriers) __asm__("ptx.clear named barriers");
void clear(struct barrier *barriers)
{
    for (u32 i = thread_number(); i < NAMED_BARRIERS; i += block_size())
        barriers[i] = (struct barrier){0, 0};
    __heddle_barrier();
}

/* A warp counts as 32 threads however few it has. With `bar` its lanes come together, and the first speaks
 * for all. With `barrier` they may come one by one, and the block's last thread speaks for those it lacks. */
HELPER s32 weight_in_bar(void)
{
    return __heddle_lane() == (u32)__builtin_ctz(__heddle_active_mask()) ? WARP_SIZE : 0;
}

HELPER s32 weight_in_barrier(void)
{
    return thread_number() == block_size() - 1 ? WARP_SIZE - (s32)__heddle_lane() : 1;
}

HELPER void meet(u32 name, s32 count, s32 weight, bool waits)
{
    struct barrier *barrier = (struct barrier *)&named[name % NAMED_BARRIERS];
    u32 phase = phase_on_arrival(barrier);
    __heddle_active_mask(); /* so that a warp is what arrives at once */
    if (weight > 0 && ADD(barrier->pending, weight) + weight == count) {
        ADD(barrier->pending, -count);
        ADD(barrier->expected, PHASE);
    }
    while (waits && polled_phase(barrier) == phase)
        continue;
}

#define NAMED(opcode)                                   \
    INSTRUCTION(#opcode ".sync", u32 name, s32 count)   \
    {                                                   \
        meet(name, count, weight_in_##opcode(), true);  \
    }                                                   \
    INSTRUCTION(#opcode ".arrive", u32 name, s32 count) \
    {                                                   \
        meet(name, count, weight_in_##opcode(), false); \
    }                                                   \
    WHOLE_BLOCK(#opcode)

/* Every thread takes part, so which barrier they name makes no difference. */
#define WHOLE_BLOCK(opcode)                                            \
    INSTRUCTION(opcode ".sync", u32 name __attribute__((unused)))      \
    {                                                                  \
        __heddle_barrier();                                            \
    }                                                                  \
    COUNT(opcode ".red.popc.u32", __heddle_barrier_count(opinion))     \
    COUNT(opcode ".red.or.pred", __heddle_barrier_count(opinion) != 0) \
    COUNT(opcode ".red.and.pred", __heddle_barrier_count(!opinion) == 0)
#define COUNT(name, result)                                                     \
    INSTRUCTION(name, u32 *d, u32 number __attribute__((unused)), bool opinion) \
    {                                                                           \
        *d = result;                                                            \
    }

NAMED(bar)
NAMED(barrier)
