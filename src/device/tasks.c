/* BANG C's built-in variables, in terms of the blocks and threads that neuware/bang/cores.h maps them to. The
 * compiler turns a read of each variable into a call of the function that has its name. */
#include <heddle/device/primitives.h>
#include <neuware/bang/cores.h>

// NOLINTBEGIN(misc-use-internal-linkage): no C header declares what only kernels call

#define VARIABLE(name, value)      \
    int __heddle_task_##name(void) \
    {                              \
        return (int)(value);       \
    }

static _Bool is_union(void)
{
    return __heddle_block_dim_x() > 1;
}

static unsigned tasks_per_job(void)
{
    return is_union() ? __heddle_block_dim_y() * __BANG_COMPUTE_CORES : 1;
}

/* A memory core takes the place of its cluster's first task. */
static unsigned place_in_cluster(void)
{
    return __heddle_thread_x() ? __heddle_thread_x() - 1 : 0;
}

VARIABLE(coreDim, __BANG_COMPUTE_CORES)
VARIABLE(coreId, is_union() && __heddle_thread_x() == 0 ? __BANG_MEMORY_CORE_ID : place_in_cluster())
VARIABLE(clusterDim, is_union() ? __heddle_block_dim_y() : 0)
VARIABLE(clusterId, __heddle_thread_y())
VARIABLE(taskDimX, __heddle_grid_dim_x() * tasks_per_job())
VARIABLE(taskDimY, __heddle_grid_dim_y())
VARIABLE(taskDimZ, __heddle_grid_dim_z())
VARIABLE(taskDim, __heddle_task_taskDimX() * __heddle_grid_dim_y() * __heddle_grid_dim_z())
VARIABLE(taskIdX, (__heddle_block_x() * tasks_per_job()) + (__heddle_thread_y() * __BANG_COMPUTE_CORES) +
                      place_in_cluster())
VARIABLE(taskIdY, __heddle_block_y())
VARIABLE(taskIdZ, __heddle_block_z())
VARIABLE(taskId,
         (((__heddle_block_z() * __heddle_grid_dim_y()) + __heddle_block_y()) * __heddle_task_taskDimX()) +
             __heddle_task_taskIdX())

/* Every copy completes at once, so these have nothing to do. They tell a checker what the program meant. */
void __heddle_note_copy(void *to, const void *from, unsigned long bytes, int direction, int is_async)
{
    (void)to, (void)from, (void)bytes, (void)direction, (void)is_async;
}

void __heddle_note_sync(int pipelines)
{
    (void)pipelines;
}

// NOLINTEND(misc-use-internal-linkage)
