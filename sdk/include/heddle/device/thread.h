/* What a thread knows of itself, and how it waits for others: indices, barriers, fences, clocks and traps. */
#ifndef HEDDLE_DEVICE_THREAD_H
#define HEDDLE_DEVICE_THREAD_H

/* Never defined: the compiler answers every read. */
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

#ifndef __BANG__ /* whose programs give the name to constants of their own */
constexpr int warpSize = 32;
#endif

/* A macro, because clang has a built-in of this name that only NVIDIA's GPUs can run. */
#define __syncthreads __heddle_barrier

/* Every thread of the block takes part, so which of its barriers they name makes no difference. */
__HEDDLE_DEVICE void __barrier_sync(unsigned)
{
    __heddle_barrier();
}

#ifndef __BANG__
__HEDDLE_DEVICE void __barrier_sync_count(unsigned name, unsigned threads)
{
    __asm__ volatile("barrier.sync %0, %1;" : : "r"(name), "r"(threads) : "memory");
}
#endif

__HEDDLE_DEVICE int __syncthreads_count(int predicate)
{
    return __heddle_barrier_count(predicate);
}
__HEDDLE_DEVICE int __syncthreads_and(int predicate)
{
    return __heddle_barrier_count(!predicate) == 0;
}
__HEDDLE_DEVICE int __syncthreads_or(int predicate)
{
    return __heddle_barrier_count(predicate) != 0;
}

__HEDDLE_DEVICE __HEDDLE_IN_SCOPE("block") void __threadfence_block()
{
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP);
}
__HEDDLE_DEVICE __HEDDLE_IN_SCOPE("device") void __threadfence()
{
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
}
__HEDDLE_DEVICE __HEDDLE_IN_SCOPE("system") void __threadfence_system()
{
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
}

__HEDDLE_DEVICE long long clock64()
{
    return (long long)__heddle_clock();
}
__HEDDLE_DEVICE void __nanosleep(unsigned nanoseconds)
{
    __heddle_sleep(nanoseconds);
}

__HEDDLE_DEVICE __attribute__((__noreturn__)) void __trap()
{
    __heddle_fault(0);
    __builtin_unreachable();
}

/* With no debugger attached, a breakpoint ends the launch as a trap does. */
__HEDDLE_DEVICE void __brkpt()
{
    __trap();
}

#endif
