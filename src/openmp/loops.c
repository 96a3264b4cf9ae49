/* Loops. Clang has made each count from 0 in steps of 1, and bounds include their ends. */
#include "openmp/calls.h"

#include <stdint.h>

enum schedule {
    STATIC_CHUNKED = 33,
    STATIC = 34,
    GUIDED = 36,
    RUNTIME = 37,
    ORDERED = 32, /* added to the others */
    SCHEDULE_MASK = 0xff,
};

struct share {
    int64_t first, last, stride;
    bool has_last;
};

static struct share static_share(int schedule, int64_t last, int64_t chunk)
{
    int64_t count = last + 1, threads = omp_get_num_threads(), self = omp_get_thread_num();
    if ((schedule & SCHEDULE_MASK) != STATIC) {
        chunk = chunk < 1 ? 1 : chunk > count ? count : chunk;
        return (struct share){self * chunk, self * chunk + chunk - 1, threads * chunk,
                              last / chunk % threads == self};
    }
    int64_t size = count / threads, larger = count % threads;
    int64_t first = self * size + (self < larger ? self : larger);
    size += self < larger;
    return (struct share){first, first + size - 1, count, size > 0 && first + size == count};
}

/* A loop whose chunks libgomp deals out. A thread is in at most one for each level of nesting. */
struct loop {
    long last, start, end;
    bool ordered, has_chunk, is_new;
};

static struct loop *current_loop(void)
{
    static _Thread_local struct loop loops[16];
    if (omp_get_level() >= 16)
        give_up("parallel regions are nested more than 15 deep");
    return &loops[omp_get_level()];
}

static bool first_chunk(int schedule, long count, long chunk, long *start, long *end)
{
    switch (schedule) {
    case GUIDED: return GOMP_loop_guided_start(0, count, 1, chunk, start, end);
    case RUNTIME: return GOMP_loop_runtime_start(0, count, 1, start, end);
    case ORDERED + STATIC: return GOMP_loop_ordered_static_start(0, count, 1, 0, start, end);
    case ORDERED + STATIC_CHUNKED: return GOMP_loop_ordered_static_start(0, count, 1, chunk, start, end);
    case ORDERED + RUNTIME: return GOMP_loop_ordered_runtime_start(0, count, 1, start, end);
    default:
        return (schedule > ORDERED + STATIC ? GOMP_loop_ordered_dynamic_start
                                            : GOMP_loop_dynamic_start)(0, count, 1, chunk, start, end);
    }
}

static void start_loop(int schedule, long last, long chunk)
{
    struct loop *loop = current_loop();
    *loop = (struct loop){.last = last, .ordered = schedule >= ORDERED + STATIC_CHUNKED, .is_new = true};
    loop->has_chunk = first_chunk(schedule, last + 1, chunk < 1 ? 1 : chunk, &loop->start, &loop->end);
}

static const struct loop *advance_loop(void)
{
    struct loop *loop = current_loop();
    if (!loop->is_new)
        loop->has_chunk = (loop->ordered ? GOMP_loop_ordered_runtime_next
                                         : GOMP_loop_runtime_next)(&loop->start, &loop->end);
    loop->is_new = false;
    if (!loop->has_chunk)
        GOMP_loop_end_nowait();
    return loop;
}

#define LOOPS(suffix, type)                                                                                  \
    void __kmpc_for_static_init_##suffix(CALLER, int schedule, int *has_last, type *first, type *last,       \
                                         type *stride, UNUSED type step, type chunk)                         \
    {                                                                                                        \
        struct share share = static_share(schedule, *last, chunk);                                           \
        *has_last = share.has_last, *first = share.first, *last = share.last, *stride = share.stride;        \
    }                                                                                                        \
    void __kmpc_dispatch_init_##suffix(CALLER, int schedule, UNUSED type first, type last, UNUSED type step, \
                                       type chunk)                                                           \
    {                                                                                                        \
        start_loop(schedule & SCHEDULE_MASK, last, chunk);                                                   \
    }                                                                                                        \
    int __kmpc_dispatch_next_##suffix(CALLER, int *has_last, type *first, type *last, type *stride)          \
    {                                                                                                        \
        const struct loop *loop = advance_loop();                                                            \
        if (loop->has_chunk)                                                                                 \
            *has_last = loop->end > loop->last, *first = loop->start, *last = loop->end - 1, *stride = 1;    \
        return loop->has_chunk;                                                                              \
    }                                                                                                        \
    void __kmpc_dispatch_fini_##suffix(CALLER)                                                               \
    {                                                                                                        \
    }

LOOPS(4, int32_t)
LOOPS(4u, uint32_t)
LOOPS(8, int64_t)
LOOPS(8u, uint64_t)

void __kmpc_for_static_fini(CALLER)
{
}
void __kmpc_dispatch_deinit(CALLER)
{
}
void __kmpc_ordered(CALLER)
{
    GOMP_ordered_start();
}
void __kmpc_end_ordered(CALLER)
{
    GOMP_ordered_end();
}
