/* A warp's matrix product on the CPU. Each thread puts its elements in the warp's memory as floats, which
 * hold every product of the narrow types exactly, and one routine that compiler/cpu/tiles.c writes does the
 * rest. */
#include "common/tiles.h"
#include "device/internal.h"

#include <heddle/matrices.h>

#define WARP_HELPER static inline __attribute__((always_inline, convergent))

enum { WARP_SIZE = 32 };

typedef __heddle_eight_words words;

int __heddle_has_tensor_cores(void)
{
    return 0;
}

/* mma.h never reaches these two here, but a kernel built with -G keeps their calls. */
words __heddle_load_matrix(int m, int n, int k, int use, int type, int by_columns, const void *from,
                           unsigned stride)
{
    (void)m, (void)n, (void)k, (void)use, (void)type, (void)by_columns, (void)from, (void)stride;
    __builtin_unreachable();
}

void __heddle_store_matrix(int m, int n, int k, int use, int type, int by_columns, void *to, unsigned stride,
                           words matrix)
{
    (void)m, (void)n, (void)k, (void)use, (void)type, (void)by_columns, (void)to, (void)stride, (void)matrix;
    __builtin_unreachable();
}

HELPER int elements_in_word(int type)
{
    return type == __heddle_s8 || type == __heddle_u8      ? 4
           : type == __heddle_f16 || type == __heddle_bf16 ? 2
                                                           : 1;
}

HELPER float element_of(unsigned word, int type, int i)
{
    switch (type) {
    case __heddle_f16: return (float)__builtin_bit_cast(_Float16, (unsigned short)(word >> 16 * i));
    case __heddle_bf16: return __builtin_bit_cast(float, word >> 16 * i << 16);
    case __heddle_tf32: return __builtin_bit_cast(float, word & ~0x1fffU);
    case __heddle_s8: return (float)((int)(word << (24 - 8 * i)) >> 24);
    case __heddle_u8: return (float)(int)(word >> 8 * i & 0xff);
    case __heddle_f32: return __builtin_bit_cast(float, word);
    default: return 0; /* a sum of integers may not fit, and is added afterwards */
    }
}

/* A thread has `steps` elements of each tile. Its words go through `pair` tiles at a time, as mma.h has them.
 */
HELPER void offer(float *rows, words matrix, int type, int tiles, int steps, int pair)
{
    int run = elements_in_word(type), runs = steps / run;
    EACH(i, 16)
    if (i < tiles * steps) {
        int word = i / run, tile = word / (pair * runs) * pair + word % pair;
        int step = word / pair % runs * run + i % run;
        rows[(tile * steps + step) * WARP_SIZE] = element_of(matrix[word], type, i % run);
    }
}

HELPER unsigned half_of(float x)
{
    return x == x ? __builtin_bit_cast(unsigned short, (_Float16)x) : 0x7fff;
}

HELPER words collect(const float *sums, int type, int saturates, words before)
{
    words d = {0};
    EACH(i, TILE_SUMS)
    {
        float sum = sums[i * WARP_SIZE];
        if (type == __heddle_f16)
            d[i / 2] |= half_of(sum) << i % 2 * 16;
        else if (type == __heddle_f32)
            d[i] = __builtin_bit_cast(unsigned, sum);
        else
            d[i] = saturates ? (unsigned)__builtin_elementwise_add_sat((int)sum, (int)before[i])
                             : (int)sum + before[i];
    }
    return d;
}

HELPER void multiply_tiles(float *rows, int bands, int k)
{
    if (bands == 4)
        __heddle_multiply_32x8x16(rows);
    else if (k == 8)
        __heddle_multiply_16x16x8(rows);
    else
        __heddle_multiply_16x16x16(rows);
}

WARP_HELPER double double_from(unsigned mask, words from, unsigned lane)
{
    unsigned long long low = __heddle_permute(mask, from[0], lane),
                       high = __heddle_permute(mask, from[1], lane);
    return __builtin_bit_cast(double, high << 32 | low);
}

/* These are so small that shuffles serve. */
WARP_HELPER words multiply_doubles(unsigned mask, words a, words b, words c)
{
    unsigned lane = __heddle_lane();
    words d = {0};
    EACH(i, 2)
    {
        double sum = __builtin_bit_cast(double, (unsigned long long)c[2 * i + 1] << 32 | c[2 * i]);
        EACH(k, 4)
        sum = __builtin_fma(double_from(mask, a, (lane & ~3U) + k),
                            double_from(mask, b, (lane % 4 * 2 + i) * 4 + k), sum);
        d[2 * i] = (unsigned)__builtin_bit_cast(unsigned long long, sum);
        d[2 * i + 1] = __builtin_bit_cast(unsigned long long, sum) >> 32;
    }
    return d;
}

words __heddle_multiply_matrices(unsigned mask, int m, int n, int k, int type, int c_type, int d_type,
                                 int layouts, int saturates, words a, words b, words c)
{
    (void)layouts;
    if (type == __heddle_f64)
        return multiply_doubles(mask, a, b, c);
    unsigned thread =
        __heddle_thread_x() +
        __heddle_block_dim_x() * (__heddle_thread_y() + __heddle_block_dim_y() * __heddle_thread_z());
    float *rows = (float *)__heddle_tile_memory() + thread / WARP_SIZE * (TILE_ROWS * WARP_SIZE);
    float *own = rows + __heddle_lane();
    int tall = (m >= n ? m : n) / 8, steps = k / 4;
    offer(own + TILE_TALL * WARP_SIZE, m >= n ? a : b, type, tall, steps, 2);
    offer(own + TILE_FLAT * WARP_SIZE, m >= n ? b : a, type, TILE_SUMS / 2 / tall, steps, 1);
    EACH(i, TILE_SUMS)
    own[i * WARP_SIZE] = element_of(c[i / elements_in_word(c_type)], c_type, i % elements_in_word(c_type));
    __heddle_sync_warp(mask);
    if (__heddle_lane() == 0)
        multiply_tiles(rows, tall, k);
    __heddle_sync_warp(mask);
    return collect(own, d_type, saturates, c);
}
