/* Barriers, locks, reductions, and the parts that one thread runs. */
#include "openmp/calls.h"

#include <stdatomic.h>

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
