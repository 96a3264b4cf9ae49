/* Launching tasks, what a task knows of itself, and how it waits for others. */
#ifndef HEDDLE_BANG_TASKS_H
#define HEDDLE_BANG_TASKS_H

/* Clang turns kernel<<<...>>>() into calls of these two, by name. */
extern "C" unsigned __cudaPushCallConfiguration(cnrtDim3_t tasks, cnrtFunctionType_t type,
                                                cnrtQueue_t queue = 0) __asm__("__cnrtPushCallConfiguration");
extern "C" int cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                size_t shared_bytes, void *stream);

/* Never defined: the compiler answers every read. They are no macros, as host code has its own uses for the
 * names. */
#define __BANG_VARIABLE(name) extern const __device__ int name __asm__("__heddle_task_" #name);
__BANG_VARIABLE(coreDim)
__BANG_VARIABLE(coreId)
__BANG_VARIABLE(clusterDim)
__BANG_VARIABLE(clusterId)
__BANG_VARIABLE(taskDim)
__BANG_VARIABLE(taskDimX)
__BANG_VARIABLE(taskDimY)
__BANG_VARIABLE(taskDimZ)
__BANG_VARIABLE(taskId)
__BANG_VARIABLE(taskIdX)
__BANG_VARIABLE(taskIdY)
__BANG_VARIABLE(taskIdZ)

extern "C" __device__ void __heddle_note_sync(int pipelines);

namespace __bang
{
enum { io_pipeline = 1, move_pipeline = 2, compute_pipeline = 4, all_pipelines = 7 };

__HEDDLE_DEVICE bool in_union()
{
    return __heddle_block_dim_x() > 1;
}

/* Unlike __is_mpu(), this does not make a kernel one that needs memory cores. */
__HEDDLE_DEVICE bool on_memory_core()
{
    return in_union() && __heddle_thread_x() == 0;
}

__HEDDLE_DEVICE void meet(unsigned whom)
{
    __heddle_note_sync(all_pipelines);
    if (in_union() && whom & (on_memory_core() ? __BANG_SYNC_MEMORY_CORES : __BANG_SYNC_COMPUTE_CORES))
        __heddle_sync_cores(whom);
}

__HEDDLE_DEVICE void require(bool condition, const char *otherwise)
{
    if (!condition) {
        __heddle_fail_task(otherwise);
        __builtin_unreachable();
    }
}
} // namespace __bang

__HEDDLE_DEVICE bool __is_mpu()
{
    return coreId == __BANG_MEMORY_CORE_ID;
}

__HEDDLE_DEVICE bool __is_ipu()
{
    return !__is_mpu();
}

#define __BANG_SYNC(name, action) \
    __HEDDLE_DEVICE void name()   \
    {                             \
        action;                   \
    }
__BANG_SYNC(__sync_cluster, __bang::meet(__BANG_SYNC_COMPUTE_CORES | __BANG_SYNC_MEMORY_CORES))
__BANG_SYNC(__sync_all,
            __bang::meet(__BANG_SYNC_WHOLE_JOB | __BANG_SYNC_COMPUTE_CORES | __BANG_SYNC_MEMORY_CORES))
__BANG_SYNC(__sync_all_ipu, __bang::meet(__BANG_SYNC_WHOLE_JOB | __BANG_SYNC_COMPUTE_CORES))
__BANG_SYNC(__sync_all_mpu, __bang::meet(__BANG_SYNC_WHOLE_JOB | __BANG_SYNC_MEMORY_CORES))
__BANG_SYNC(__sync_all_ipu_within_cluster, __bang::meet(__BANG_SYNC_COMPUTE_CORES))
__BANG_SYNC(__sync, __heddle_note_sync(__bang::all_pipelines))
__BANG_SYNC(__sync_io, __heddle_note_sync(__bang::io_pipeline))
__BANG_SYNC(__sync_move, __heddle_note_sync(__bang::move_pipeline))
__BANG_SYNC(__sync_compute, __heddle_note_sync(__bang::compute_pipeline))
__BANG_SYNC(__sync_io_move_compute, __sync())

#define __BANG_SYNC_BOTH_WAYS(a, b, action) \
    __BANG_SYNC(__sync_copy_##a##_to_##b, action) __BANG_SYNC(__sync_copy_##b##_to_##a, action)
__BANG_SYNC_BOTH_WAYS(dram, nram, __sync_io())
__BANG_SYNC_BOTH_WAYS(dram, wram, __sync_io())
__BANG_SYNC_BOTH_WAYS(dram, sram, __sync_io())
__BANG_SYNC_BOTH_WAYS(sram, nram, __sync_move())
__BANG_SYNC_BOTH_WAYS(sram, wram, __sync_move())
__BANG_SYNC(__sync_copy_nram_to_nram, __sync_move())
__BANG_SYNC(__sync_copy_sram_to_sram, __sync_move())

__HEDDLE_DEVICE void __sync_io_move_compute(bool, bool, bool, bool, bool, bool)
{
    __sync();
}

/* On a card these share out the DMA engine. */
__HEDDLE_DEVICE void __bang_lock(int, int)
{
}

__HEDDLE_DEVICE void __bang_unlock(int, int)
{
}

#define __bang_printf printf

static __HEDDLE_DEVICE __attribute__((__noreturn__)) void exit(int)
{
    __heddle_fail_task("the kernel called exit()");
    __builtin_unreachable();
}

#endif
