/* The part of the C library that device code has, maths aside. These overload the host's functions. */
#ifndef HEDDLE_DEVICE_LIBC_H
#define HEDDLE_DEVICE_LIBC_H

#include <stddef.h>

extern "C" __device__ int printf(const char *format, ...);

static __HEDDLE_DEVICE void *malloc(size_t bytes)
{
    return __heddle_allocate(bytes);
}
static __HEDDLE_DEVICE void free(void *memory)
{
    __heddle_release(memory);
}
static __HEDDLE_DEVICE long clock()
{
    return (long)__heddle_clock();
}

static __HEDDLE_DEVICE void *memcpy(void *to, const void *from, size_t bytes)
{
    return __builtin_memcpy(to, from, bytes);
}
static __HEDDLE_DEVICE void *memset(void *to, int byte, size_t bytes)
{
    return __builtin_memset(to, byte, bytes);
}

static __HEDDLE_DEVICE int abs(int x)
{
    return x < 0 ? (int)(0u - x) : x;
}
static __HEDDLE_DEVICE long labs(long x)
{
    return x < 0 ? (long)(0ul - x) : x;
}
static __HEDDLE_DEVICE long long llabs(long long x)
{
    return labs(x);
}
static __HEDDLE_DEVICE long abs(long x)
{
    return labs(x);
}
static __HEDDLE_DEVICE long long abs(long long x)
{
    return llabs(x);
}

/* What glibc's assert() calls. Its own is declared for both sides: see wrappers/assert.h. Ours overloads
 * that, and is the better match only in the device's pass. */
#if defined __CUDA_ARCH__ || defined __MUSA_ARCH__ || defined __BANG_ARCH__
static __attribute__((__enable_if__(true, "")))
#else
__HEDDLE_YIELDING
#endif
__HEDDLE_DEVICE __attribute__((__noreturn__)) void __assert_fail(const char *expression, const char *file,
                                                                 unsigned line, const char *function)
{
    __heddle_fail_assertion(expression, file, line, function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
                            threadIdx.y, threadIdx.z);
    __builtin_unreachable();
}

#endif
