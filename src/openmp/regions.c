/* Parallel regions. */
#include "openmp/calls.h"

#include <stdarg.h>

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
