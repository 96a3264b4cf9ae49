/* Clang's OpenMP calls, carried out by gcc's runtime.
 *
 * nvcc's users link libgomp, often with plain g++, and mix their device sources with files that gcc compiles.
 * Clang's own runtime would be missing there, or worse, a second one with its own idea of the team. So the
 * driver has clang link what it needs of this file, as bitcode, into each object, which then asks for libgomp
 * alone.
 *
 * Every call begins with a source location and most with a thread's number; neither is used. */
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "gomp.h"

#define UNUSED __attribute__((unused))
#define CALLER UNUSED void *place, UNUSED int thread

__attribute__((noreturn)) static void give_up(const char *reason)
{
    fprintf(stderr, "heddle: OpenMP: %s\n", reason);
    abort();
}

/* Parallel regions. */

enum { MAX_CAPTURES = 256 };
#define FOUR(list, i) (list)[i], (list)[(i) + 1], (list)[(i) + 2], (list)[(i) + 3]
#define SIXTEEN(list, i) FOUR(list, i), FOUR(list, (i) + 4), FOUR(list, (i) + 8), FOUR(list, (i) + 12)
#define SIXTY_FOUR(list, i) \
    SIXTEEN(list, i), SIXTEEN(list, (i) + 16), SIXTEEN(list, (i) + 32), SIXTEEN(list, (i) + 48)

typedef void region_body(int *thread, int *bound_thread, ...);

struct region {
    region_body *body;
    int count;
    void *captures[MAX_CAPTURES];
};

static _Thread_local unsigned requested_threads;

/* The body takes each captured variable as a parameter, and ignores any extra ones. */
static void enter_region(void *data)
{
    const struct region *region = data;
    void *const *list = region->captures;
    int thread = 0;
    if (region->count <= 16)
        region->body(&thread, &thread, SIXTEEN(list, 0));
    else
        region->body(&thread, &thread, SIXTY_FOUR(list, 0), SIXTY_FOUR(list, 64), SIXTY_FOUR(list, 128),
                     SIXTY_FOUR(list, 192));
}

void __kmpc_fork_call(UNUSED void *place, int count, region_body *body, ...)
{
    if (count > MAX_CAPTURES)
        give_up("a parallel region uses more than 256 variables");
    struct region region = {body, count, {0}};
    va_list captures;
    va_start(captures, body);
    for (int i = 0; i < count; i++)
        region.captures[i] = va_arg(captures, void *);
    va_end(captures);

    unsigned threads = requested_threads;
    requested_threads = 0;
    GOMP_parallel(enter_region, &region, threads, 0);
}

void __kmpc_serialized_parallel(CALLER)
{
    requested_threads = 0;
    GOMP_parallel_start(NULL, NULL, 1);
}

void __kmpc_end_serialized_parallel(CALLER)
{
    GOMP_parallel_end();
}
void __kmpc_push_num_threads(CALLER, int count)
{
    requested_threads = count;
}
void __kmpc_push_proc_bind(CALLER, UNUSED int policy)
{
}
int __kmpc_global_thread_num(UNUSED void *place)
{
    return 0;
}

/* Loops. Clang has made each count from 0 in steps of 1, and bounds include their ends. */

enum schedule {
    STATIC_CHUNKED = 33,
    STATIC,
    DYNAMIC,
    GUIDED,
    RUNTIME,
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

/* Synchronisation. */

void __kmpc_barrier(CALLER)
{
    GOMP_barrier();
}
void __kmpc_flush(UNUSED void *place)
{
    atomic_thread_fence(memory_order_seq_cst);
}
void __kmpc_critical(CALLER, void **lock)
{
    GOMP_critical_name_start(lock);
}
void __kmpc_critical_with_hint(CALLER, void **lock, UNUSED unsigned hint)
{
    GOMP_critical_name_start(lock);
}
void __kmpc_end_critical(CALLER, void **lock)
{
    GOMP_critical_name_end(lock);
}
int __kmpc_master(CALLER)
{
    return omp_get_thread_num() == 0;
}
void __kmpc_end_master(CALLER)
{
}
int __kmpc_masked(CALLER, int chosen)
{
    return omp_get_thread_num() == chosen;
}
void __kmpc_end_masked(CALLER)
{
}
int __kmpc_single(CALLER)
{
    return GOMP_single_start();
}
void __kmpc_end_single(CALLER)
{
}

/* libgomp chooses who broadcasts, so what it broadcasts is a place where the owner then leaves its values. */
void __kmpc_copyprivate(CALLER, UNUSED size_t size, void *values, void (*copy)(void *to, void *from),
                        int is_owner)
{
    void *own_place = NULL;
    void **meeting = GOMP_single_copy_start();
    if (!meeting) {
        meeting = &own_place;
        GOMP_single_copy_end(meeting);
    }
    if (is_owner)
        *meeting = values;
    GOMP_barrier();
    if (!is_owner)
        copy(values, *meeting);
    GOMP_barrier();
}

/* The result 1 tells each thread to add its own part, which it does under the lock. */
#define REDUCTION(name)                                                                               \
    int name(CALLER, UNUSED int count, UNUSED size_t size, UNUSED void *values, UNUSED void *combine, \
             void **lock)                                                                             \
    {                                                                                                 \
        GOMP_critical_name_start(lock);                                                               \
        return 1;                                                                                     \
    }

REDUCTION(__kmpc_reduce)
REDUCTION(__kmpc_reduce_nowait)

void __kmpc_end_reduce_nowait(CALLER, void **lock)
{
    GOMP_critical_name_end(lock);
}

void __kmpc_end_reduce(CALLER, void **lock)
{
    GOMP_critical_name_end(lock);
    GOMP_barrier();
}

/* Tasks. Clang fixes the layout from `shared` on, and puts the task's private variables after it. */

enum { TASK_TIED = 1, TASK_HAS_DESTRUCTORS = 8, TASK_ALIGNMENT = 64 };

struct task {
    int flags;
    int depth; /* an untied task submits itself again for each of its parts */
    _Alignas(TASK_ALIGNMENT) void *shared;
    int (*run)(int thread, void *task);
    int part;
    int (*destroy)(int thread, void *task);
};

static struct task *task_of(void *handle)
{
    return (struct task *)((char *)handle - TASK_ALIGNMENT);
}

static void finish_task(struct task *task)
{
    if (task->flags & TASK_HAS_DESTRUCTORS)
        task->destroy(0, &task->shared);
    free(task);
}

static void run_task(void *handle)
{
    struct task *task = task_of(handle);
    task->depth++;
    task->run(0, handle);
    if (--task->depth == 0)
        finish_task(task);
}

void *__kmpc_omp_task_alloc(CALLER, int flags, size_t size, size_t shared_size, int (*run)(int, void *))
{
    size_t shared_offset = (size / TASK_ALIGNMENT + 2) * TASK_ALIGNMENT;
    struct task *task =
        aligned_alloc(TASK_ALIGNMENT, shared_offset + (shared_size / TASK_ALIGNMENT + 1) * TASK_ALIGNMENT);
    if (!task)
        give_up("there is no memory for a task");
    *task = (struct task){.flags = flags, .shared = (char *)task + shared_offset, .run = run};
    return &task->shared;
}

static void run_queued_task(void *data)
{
    run_task(*(void **)data);
}

int __kmpc_omp_task(CALLER, void *handle)
{
    bool may_wait = task_of(handle)->flags & TASK_TIED;
    GOMP_task(run_queued_task, &handle, NULL, sizeof handle, sizeof handle, may_wait, 0, NULL, 0, NULL);
    return 0;
}

/* Running these at once, in the order of their making, meets every dependence. */
int __kmpc_omp_task_with_deps(CALLER, void *handle, ...)
{
    GOMP_task(run_queued_task, &handle, NULL, sizeof handle, sizeof handle, false, 0, NULL, 0, NULL);
    return 0;
}

void __kmpc_omp_taskwait_deps_51(CALLER, ...)
{
}
void __kmpc_omp_task_begin_if0(CALLER, void *handle)
{
    task_of(handle)->depth++;
}
void __kmpc_omp_task_complete_if0(CALLER, void *handle)
{
    finish_task(task_of(handle));
}
int __kmpc_omp_taskyield(CALLER, UNUSED int part)
{
    return 0;
}
void __kmpc_taskgroup(CALLER)
{
    GOMP_taskgroup_start();
}
void __kmpc_end_taskgroup(CALLER)
{
    GOMP_taskgroup_end();
}

int __kmpc_omp_taskwait(CALLER)
{
    GOMP_taskwait();
    return 0;
}
