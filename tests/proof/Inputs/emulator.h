/* As much of CUDA as the random kernels use, for a host compiler. It shares nothing with Heddle.
 *
 * A thread is a coroutine. It runs until it polls memory, or must wait at a barrier or a warp operation. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct dim3 {
    unsigned x, y, z;
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

struct alignas(4) uchar4 {
    unsigned char x, y, z, w;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{
enum operation { SYNC, INDEX, UP, DOWN, XOR, BALLOT, ANY, ALL, MATCH, SUM, MAXIMUM };

/* What the lanes brought to a warp operation. A lane that took no part seems to have brought rubbish. */
struct meeting {
    unsigned lanes;
    uint64_t values[32];
};

struct votes {
    unsigned ayes, noes;
};

void launch(dim3 grid, dim3 block, void (*thread)(void *), void *closure);
void *shared(int number, size_t bytes);
unsigned lane();
void poll();
votes barrier(bool vote);
void named_barrier(unsigned number, unsigned threads);
const meeting &meet(operation what, unsigned mask, uint64_t value);
uint64_t shuffle(operation what, unsigned mask, uint64_t value, unsigned operand, unsigned width);
unsigned lanes_with(const meeting &met, uint64_t value);

template <class Closure> void launch(dim3 grid, dim3 block, Closure closure)
{
    launch(grid, block, [](void *self) { (*(Closure *)self)(); }, &closure);
}
} // namespace emulator

#define __global__ static
#define __device__
#define __launch_bounds__(threads)
#define LAUNCH(kernel, shape, ...) emulator::launch(shape.grid, shape.block, [&] { kernel(__VA_ARGS__); })
#define SHARED(type, name, count) type *name = (type *)emulator::shared(__COUNTER__, sizeof(type) * (count))
#define NAMED_BARRIER(number, threads) emulator::named_barrier(number, threads)
#define POLL() emulator::poll()

/* The runtime */

enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyDefault };

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaMallocManaged(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);

#define cudaMemcpy(to, from, bytes, kind) memcpy(to, from, bytes)
#define cudaGetLastError() cudaSuccess
#define cudaDeviceSynchronize() cudaSuccess
#define cudaGetErrorName(status) "cudaSuccess"

/* Arithmetic */

#define __popc(x) __builtin_popcount(x)
#define __ffs(x) __builtin_ffs(x)
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)
#define __double_as_longlong(x) __builtin_bit_cast(long long, x)

template <class T> T min(T a, T b)
{
    return a < b ? a : b;
}

template <class T> T max(T a, T b)
{
    return a < b ? b : a;
}

/* Memory. Only one thread runs at a time, so a fence has nothing to order: it lets the others in. */

#define __threadfence() POLL()
#define __threadfence_block() POLL()
#define __nanosleep(time) POLL()

#define ATOMIC(name, result)                                              \
    template <class T, class Operand> T name(T *address, Operand operand) \
    {                                                                     \
        POLL();                                                           \
        T old = *address, x = operand;                                    \
        *address = result;                                                \
        return old;                                                       \
    }
ATOMIC(atomicAdd, old + x)
ATOMIC(atomicSub, old - x)
ATOMIC(atomicMin, min(old, x))
ATOMIC(atomicMax, max(old, x))
ATOMIC(atomicAnd, (old & x))
ATOMIC(atomicOr, old | x)
ATOMIC(atomicXor, old ^ x)
ATOMIC(atomicInc, old >= x ? 0 : old + 1)
ATOMIC(atomicExch, x)

template <class T> T atomicCAS(T *address, T expected, T desired)
{
    POLL();
    T old = *address;
    *address = old == expected ? desired : old;
    return old;
}

unsigned load_acquire(const unsigned *address);
void store_release(unsigned *address, unsigned value);

/* Barriers and warp operations */

#define __syncthreads() (void)emulator::barrier(false)
#define __syncthreads_count(vote) (int)emulator::barrier(vote).ayes
#define __syncthreads_or(vote) (int)(emulator::barrier(vote).ayes != 0)
#define __syncthreads_and(vote) (int)(emulator::barrier(vote).noes == 0)

#define SHUFFLE(name, what)                                                                  \
    template <class T> T name(unsigned mask, T value, unsigned operand, unsigned width = 32) \
    {                                                                                        \
        uint64_t bits = 0;                                                                   \
        memcpy(&bits, &value, sizeof value);                                                 \
        bits = emulator::shuffle(emulator::what, mask, bits, operand, width);                \
        memcpy(&value, &bits, sizeof value);                                                 \
        return value;                                                                        \
    }
SHUFFLE(__shfl_sync, INDEX)
SHUFFLE(__shfl_up_sync, UP)
SHUFFLE(__shfl_down_sync, DOWN)
SHUFFLE(__shfl_xor_sync, XOR)

void __syncwarp(unsigned mask = ~0U);
unsigned __ballot_sync(unsigned mask, bool vote);
int __any_sync(unsigned mask, bool vote);
int __all_sync(unsigned mask, bool vote);
unsigned __match_any_sync(unsigned mask, unsigned value);
unsigned __reduce_add_sync(unsigned mask, unsigned value);
unsigned __reduce_max_sync(unsigned mask, unsigned value);

/* CUDA does not promise that any two lanes run together. */
#define __activemask() (1U << emulator::lane())
