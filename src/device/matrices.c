/* wmma's product on the CPU: two chains of the steps that common/tiles.h describes. */
#include "common/abi.h"
#include "common/tiles.h"
#include "device/internal.h"

#include <heddle/matrices.h>

#define WARP_HELPER static inline __attribute__((always_inline, convergent))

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

__heddle_four_words __heddle_deal_tiles(unsigned mask, __heddle_four_words line, int count, int is_transposed)
{
    static __heddle_four_words lines[ABI_MAX_THREADS] __attribute__((section("heddle.shared")));
    __heddle_four_words *own =
        lines +
        (__heddle_thread_z() * __heddle_block_dim_y() + __heddle_thread_y()) * __heddle_block_dim_x() +
        __heddle_thread_x();
    *own = line;
    return __heddle_load_tiles(mask, __heddle_shared_offset(own), count, is_transposed);
}

/* A sum of integers may not fit a float, and is added afterwards. */
HELPER unsigned addend(words c, int type, int i)
{
    float half = (float)__builtin_bit_cast(_Float16, (unsigned short)(c[i / 2] >> i % 2 * 16));
    return type == __heddle_f32 ? c[i] : type == __heddle_f16 ? __builtin_bit_cast(unsigned, half) : 0;
}

HELPER unsigned half_of(float x)
{
    return x == x ? __builtin_bit_cast(unsigned short, (_Float16)x) : 0x7fff;
}

HELPER words collect(const __heddle_four_words *sums, int type, int saturates, words before)
{
    words d = {0};
    EACH(i, 2 * TILE_SUMS)
    {
        unsigned bits = sums[i / TILE_SUMS][i % TILE_SUMS];
        float sum = __builtin_bit_cast(float, bits);
        if (type == __heddle_f16)
            d[i / 2] |= half_of(sum) << i % 2 * 16;
        else if (type == __heddle_f32)
            d[i] = bits;
        else
            d[i] = saturates ? (unsigned)__builtin_elementwise_add_sat((int)sum, (int)before[i])
                             : (int)sum + before[i];
    }
    return d;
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
    /* A square has one tall factor and two flat ones, and an oblong two and one. */
    words tall = m >= n ? a : b, flat = m >= n ? b : a;
    int steps = k / 4 / tile_elements_in_word(type);
    __heddle_four_words sums[2] = {0};
    EACH(chain, 2)
    {
        __heddle_four_words sum = {0};
        EACH(i, TILE_SUMS)
        sum[i] = addend(c, c_type, chain * TILE_SUMS + i);
        int first_tall = m == n ? 0 : chain * steps * 2, first_flat = m == n ? chain * steps : 0;
        EACH(step, 2)
        if (step < steps)
            sum = __heddle_multiply_tiles(mask, type, type, tall[first_tall + 2 * step],
                                          tall[first_tall + 2 * step + 1], flat[first_flat + step], sum[0],
                                          sum[1], sum[2], sum[3]);
        sums[chain] = sum;
    }
    return collect(sums, d_type, saturates, c);
}
