/* PTX instructions, written in C for the CPU. compiler/ptx_reader/library.c says how they are found and
 * called. They are linked before a kernel is probed, so the checker and the profiler see what they do. */
#ifndef HEDDLE_DEVICE_ASSEMBLY_INSTRUCTION_H
#define HEDDLE_DEVICE_ASSEMBLY_INSTRUCTION_H

#include <heddle/bfloat16.h>
#include <heddle/device/math_primitives.h>
#include <heddle/device/primitives.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

/* Forms that differ only in their number of operands have one name, so each symbol ends in a number. */
#define DEFINE(result, name, ...) DEFINE_NUMBERED(__COUNTER__, result, name, __VA_ARGS__)
#define DEFINE_NUMBERED(number, ...) DEFINE_SYMBOL(number, __VA_ARGS__)
#define DEFINE_SYMBOL(number, result, name, ...)                               \
    result instruction_##number(__VA_ARGS__) __asm__("ptx." name "/" #number); \
    result instruction_##number(__VA_ARGS__)
#pragma clang diagnostic ignored "-Wc2y-extensions"

#define INSTRUCTION(name, ...) DEFINE(void, name, __VA_ARGS__)
#define HELPER static inline __attribute__((always_inline))
#define BITS(type, value) __builtin_bit_cast(type, value)
#define UNROLLED _Pragma("unroll")

enum { WARP_SIZE = 32 };

HELPER u32 thread_number(void)
{
    return (__heddle_thread_z() * __heddle_block_dim_y() + __heddle_thread_y()) * __heddle_block_dim_x() +
           __heddle_thread_x();
}

HELPER u32 block_size(void)
{
    return __heddle_block_dim_x() * __heddle_block_dim_y() * __heddle_block_dim_z();
}

/* The 16-bit formats. */
HELPER float widen_f16(u32 bits)
{
    return (float)BITS(_Float16, (u16)bits);
}

HELPER float widen_bf16(u32 bits)
{
    return BITS(float, bits << 16);
}

HELPER u16 nearest_f16(float x)
{
    return x == x ? BITS(u16, (_Float16)x) : 0x7fff;
}

HELPER u16 nearest_bf16(float x)
{
    u32 bits = BITS(u32, x);
    return x == x ? __HEDDLE_NEAREST_BFLOAT16(bits) : 0x7fff;
}

#endif
