/* Tasks. Clang fixes the layout from `shared` on, and puts the task's private variables after it. */
#include "openmp/calls.h"

#include <stddef.h>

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
