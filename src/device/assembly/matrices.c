/* The tensor cores' instructions. A matrix lies across a warp in tiles of eight rows: four lanes share a row,
 * and each holds one word of it. */
#include "device/assembly/instruction.h"

#include <heddle/matrices.h>

#define PRIMITIVE(name, kind, result, parameters) __HEDDLE_KIND_##kind result __heddle_##name parameters;
#include "common/primitives.def"
#undef PRIMITIVE

#define ROW (__heddle_lane() / 4)
#define WORD (__heddle_lane() % 4)

HELPER u32 from_lane(u32 value, u32 lane)
{
    return __heddle_shuffle(~0U, value, (int)lane, WARP_SIZE);
}

HELPER u32 transpose(u32 word)
{
    u32 shift = ROW % 2 * 16, source = 8 * WORD + ROW / 2;
    return (from_lane(word, source) >> shift & 0xffff) | from_lane(word, source + 4) >> shift << 16;
}

INSTRUCTION("movmatrix.sync.m8n8.trans.b16", u32 *d, u32 a)
{
    *d = transpose(a);
}

/* Eight lanes give the addresses of each tile's rows. The instruction orders the warp's accesses. */
HELPER u32 *place_in(u32 tile, void *row)
{
    return (u32 *)__heddle_shared_address(from_lane(__heddle_shared_offset(row), 8 * tile + ROW)) + WORD;
}

HELPER __heddle_four_words load_tiles(void *row, int count, bool is_transposed)
{
    if (!__heddle_is_instrumented())
        return __heddle_load_tiles(~0U, __heddle_shared_offset(row), count, is_transposed);
    __heddle_four_words tiles = {0};
    UNROLLED
    for (int i = 0; i < count; i++)
        tiles[i] = is_transposed ? transpose(*place_in(i, row)) : *place_in(i, row);
    return tiles;
}

#define MOVES(modifiers, turn, is_transposed)                                                           \
    INSTRUCTION("ldmatrix.sync." modifiers("x1") ".b16", u32 *d0, void *row)                            \
    {                                                                                                   \
        *d0 = load_tiles(row, 1, is_transposed)[0];                                                     \
    }                                                                                                   \
    INSTRUCTION("ldmatrix.sync." modifiers("x2") ".b16", u32 *d0, u32 *d1, void *row)                   \
    {                                                                                                   \
        __heddle_four_words d = load_tiles(row, 2, is_transposed);                                      \
        *d0 = d[0], *d1 = d[1];                                                                         \
    }                                                                                                   \
    INSTRUCTION("ldmatrix.sync." modifiers("x4") ".b16", u32 *d0, u32 *d1, u32 *d2, u32 *d3, void *row) \
    {                                                                                                   \
        __heddle_four_words d = load_tiles(row, 4, is_transposed);                                      \
        *d0 = d[0], *d1 = d[1], *d2 = d[2], *d3 = d[3];                                                 \
    }                                                                                                   \
    INSTRUCTION("stmatrix.sync." modifiers("x1") ".b16", void *row, u32 a0)                             \
    {                                                                                                   \
        *place_in(0, row) = turn(a0);                                                                   \
    }                                                                                                   \
    INSTRUCTION("stmatrix.sync." modifiers("x2") ".b16", void *row, u32 a0, u32 a1)                     \
    {                                                                                                   \
        *place_in(0, row) = turn(a0), *place_in(1, row) = turn(a1);                                     \
    }                                                                                                   \
    INSTRUCTION("stmatrix.sync." modifiers("x4") ".b16", void *row, u32 a0, u32 a1, u32 a2, u32 a3)     \
    {                                                                                                   \
        *place_in(0, row) = turn(a0), *place_in(1, row) = turn(a1);                                     \
        *place_in(2, row) = turn(a2), *place_in(3, row) = turn(a3);                                     \
    }
#define STRAIGHT(count) "m8n8." count
#define TURNED(count) "m8n8." count ".trans"

MOVES(STRAIGHT, , false)
MOVES(TURNED, transpose, true)

/* Adds to a lane's four sums, which are floats, one word's depth of a product. */
HELPER void step(float *c, int a_type, int b_type, u32 upper, u32 lower, u32 b)
{
    __heddle_four_words d = __heddle_multiply_tiles(~0U, a_type, b_type, upper, lower, b, BITS(u32, c[0]),
                                                    BITS(u32, c[1]), BITS(u32, c[2]), BITS(u32, c[3]));
    UNROLLED
    for (u32 i = 0; i < 4; i++)
        c[i] = BITS(float, (u32)d[i]);
}

/* Fields of 4 bits and of 1 are rare enough for shuffles. */
HELPER s32 field_of(u32 word, u32 shift, u32 bits, bool is_signed)
{
    u32 top = word << (32 - bits - shift);
    return is_signed ? (s32)top >> (32 - bits) : (s32)(top >> (32 - bits));
}

#define DOT_OF_INTEGERS(format, bits, a_signed, b_signed)                                   \
    HELPER u32 dot_##format(u32 a, u32 b, u32 sum)                                          \
    {                                                                                       \
        UNROLLED                                                                            \
        for (u32 shift = 0; shift < 32; shift += (bits))                                    \
            sum += field_of(a, shift, bits, a_signed) * field_of(b, shift, bits, b_signed); \
        return sum;                                                                         \
    }

HELPER u32 dot_and(u32 a, u32 b, u32 sum)
{
    return sum + __builtin_popcount(a & b);
}

HELPER u32 dot_xor(u32 a, u32 b, u32 sum)
{
    return sum + __builtin_popcount(a ^ b);
}

/* A lane sums two neighbouring columns, in its row of an upper and of a lower tile. B is held by columns. */
#define MULTIPLY(format, sum)                                                             \
    HELPER void multiply_##format(sum *c, u32 upper, u32 lower, u32 b)                    \
    {                                                                                     \
        UNROLLED                                                                          \
        for (u32 k = 0; k < 4; k++) {                                                     \
            u32 rows[] = {from_lane(upper, 4 * ROW + k), from_lane(lower, 4 * ROW + k)};  \
            u32 columns[] = {from_lane(b, 8 * WORD + k), from_lane(b, 8 * WORD + 4 + k)}; \
            UNROLLED                                                                      \
            for (u32 i = 0; i < 4; i++)                                                   \
                c[i] = dot_##format(rows[i / 2], columns[i % 2], c[i]);                   \
        }                                                                                 \
    }

#define SUMS(sum) sum c0, sum c1, sum c2, sum c3
#define RESULTS(sum) sum *d0, sum *d1, sum *d2, sum *d3
#define PRODUCTS(format, sum, types, shallow, deep)                                                      \
    HELPER void multiply_##format(float *c, u32 upper, u32 lower, u32 b)                                 \
    {                                                                                                    \
        step(c, __heddle_##format, __heddle_##format, upper, lower, b);                                  \
    }                                                                                                    \
    INSTRUCTION("mma.sync.m16n8k" #shallow ".row.col." types, RESULTS(sum), u32 a0, u32 a1, u32 b0,      \
                SUMS(sum))                                                                               \
    {                                                                                                    \
        sum c[] = {c0, c1, c2, c3};                                                                      \
        multiply_##format(c, a0, a1, b0);                                                                \
        *d0 = c[0], *d1 = c[1], *d2 = c[2], *d3 = c[3];                                                  \
    }                                                                                                    \
    INSTRUCTION("mma.sync.m16n8k" #deep ".row.col." types, RESULTS(sum), u32 a0, u32 a1, u32 a2, u32 a3, \
                u32 b0, u32 b1, SUMS(sum))                                                               \
    {                                                                                                    \
        sum c[] = {c0, c1, c2, c3};                                                                      \
        multiply_##format(c, a0, a1, b0);                                                                \
        multiply_##format(c, a2, a3, b1);                                                                \
        *d0 = c[0], *d1 = c[1], *d2 = c[2], *d3 = c[3];                                                  \
    }

PRODUCTS(f16, float, "f32.f16.f16.f32", 8, 16)
PRODUCTS(bf16, float, "f32.bf16.bf16.f32", 8, 16)
PRODUCTS(tf32, float, "f32.tf32.tf32.f32", 4, 8)

/* The products of integers never overflow; only their sum with c may. An m8n8 is the upper half of an m16n8.
 */
#define WHOLE_PRODUCTS(format, types, shallow, deep, add)                                                \
    INSTRUCTION("mma.sync.m8n8k" #shallow ".row.col." types, s32 *d0, s32 *d1, u32 a0, u32 b0, s32 c0,   \
                s32 c1)                                                                                  \
    {                                                                                                    \
        u32 c[4] = {0};                                                                                  \
        multiply_##format(c, a0, 0, b0);                                                                 \
        *d0 = add(c[0], c0), *d1 = add(c[1], c1);                                                        \
    }                                                                                                    \
    INSTRUCTION("mma.sync.m16n8k" #shallow ".row.col." types, RESULTS(s32), u32 a0, u32 a1, u32 b0,      \
                SUMS(s32))                                                                               \
    {                                                                                                    \
        u32 c[4] = {0};                                                                                  \
        multiply_##format(c, a0, a1, b0);                                                                \
        *d0 = add(c[0], c0), *d1 = add(c[1], c1), *d2 = add(c[2], c2), *d3 = add(c[3], c3);              \
    }                                                                                                    \
    INSTRUCTION("mma.sync.m16n8k" #deep ".row.col." types, RESULTS(s32), u32 a0, u32 a1, u32 a2, u32 a3, \
                u32 b0, u32 b1, SUMS(s32))                                                               \
    {                                                                                                    \
        u32 c[4] = {0};                                                                                  \
        multiply_##format(c, a0, a1, b0);                                                                \
        multiply_##format(c, a2, a3, b1);                                                                \
        *d0 = add(c[0], c0), *d1 = add(c[1], c1), *d2 = add(c[2], c2), *d3 = add(c[3], c3);              \
    }
#define WRAPPING(sum, c) (s32)((sum) + (c))
#define SATURATING(sum, c) __builtin_elementwise_add_sat((s32)(sum), c)
#define IS_SIGNED_s true
#define IS_SIGNED_u false
#define MULTIPLY_4(a, b)                                      \
    DOT_OF_INTEGERS(a##b##4, 4, IS_SIGNED_##a, IS_SIGNED_##b) \
    MULTIPLY(a##b##4, u32)
/* The sums of so few bytes' products are exact as floats. */
#define MULTIPLY_8(a, b)                                                                         \
    HELPER void multiply_##a##b##8(u32 * c, u32 upper, u32 lower, u32 flat)                      \
    {                                                                                            \
        float sums[] = {(float)(s32)c[0], (float)(s32)c[1], (float)(s32)c[2], (float)(s32)c[3]}; \
        step(sums, __heddle_##a##8, __heddle_##b##8, upper, lower, flat);                        \
        c[0] = (s32)sums[0], c[1] = (s32)sums[1], c[2] = (s32)sums[2], c[3] = (s32)sums[3];      \
    }
#define INTEGERS(a, b, bits, shallow, deep)                                                              \
    MULTIPLY_##bits(a, b) WHOLE_PRODUCTS(a##b##bits, "s32." #a #bits "." #b #bits ".s32", shallow, deep, \
                                         WRAPPING)                                                       \
        WHOLE_PRODUCTS(a##b##bits, "satfinite.s32." #a #bits "." #b #bits ".s32", shallow, deep, SATURATING)

INTEGERS(s, s, 8, 16, 32)
INTEGERS(s, u, 8, 16, 32)
INTEGERS(u, s, 8, 16, 32)
INTEGERS(u, u, 8, 16, 32)
INTEGERS(s, s, 4, 32, 64)
INTEGERS(s, u, 4, 32, 64)
INTEGERS(u, s, 4, 32, 64)
INTEGERS(u, u, 4, 32, 64)
MULTIPLY(and, u32)
MULTIPLY(xor, u32)
WHOLE_PRODUCTS(and, "s32.b1.b1.s32.and.popc", 128, 256, WRAPPING)
WHOLE_PRODUCTS(xor, "s32.b1.b1.s32.xor.popc", 128, 256, WRAPPING)

HELPER void store_halves(u32 *d0, u32 *d1, const float *c)
{
    *d0 = (u32)nearest_f16(c[1]) << 16 | nearest_f16(c[0]);
    *d1 = (u32)nearest_f16(c[3]) << 16 | nearest_f16(c[2]);
}

#define HALVES(c0, c1) {widen_f16(c0), widen_f16((c0) >> 16), widen_f16(c1), widen_f16((c1) >> 16)}

INSTRUCTION("mma.sync.m16n8k8.row.col.f16.f16.f16.f16", u32 *d0, u32 *d1, u32 a0, u32 a1, u32 b0, u32 c0,
            u32 c1)
{
    float c[] = HALVES(c0, c1);
    multiply_f16(c, a0, a1, b0);
    store_halves(d0, d1, c);
}

INSTRUCTION("mma.sync.m16n8k16.row.col.f16.f16.f16.f16", u32 *d0, u32 *d1, u32 a0, u32 a1, u32 a2, u32 a3,
            u32 b0, u32 b1, u32 c0, u32 c1)
{
    float c[] = HALVES(c0, c1);
    multiply_f16(c, a0, a1, b0);
    multiply_f16(c, a2, a3, b1);
    store_halves(d0, d1, c);
}

HELPER double double_from_lane(double value, u32 lane)
{
    u64 bits = BITS(u64, value);
    return BITS(double, (u64)from_lane(bits >> 32, lane) << 32 | from_lane((u32)bits, lane));
}

INSTRUCTION("mma.sync.m8n8k4.row.col.f64.f64.f64.f64", double *d0, double *d1, double a, double b, double c0,
            double c1)
{
    UNROLLED
    for (u32 k = 0; k < 4; k++) {
        double factor = double_from_lane(a, 4 * ROW + k);
        c0 = __builtin_fma(factor, double_from_lane(b, 8 * WORD + k), c0);
        c1 = __builtin_fma(factor, double_from_lane(b, 8 * WORD + 4 + k), c1);
    }
    *d0 = c0, *d1 = c1;
}

/* A fragment of wmma, which is dealt out as in mma.h. All but the lane and the stride is constant. */
struct fragment {
    u32 m, n, k, use, bits, by_columns, stride;
};

HELPER bool lies_along_lines(struct fragment f)
{
    return (f.use == __heddle_sum ? f.m < f.n : f.use == __heddle_right) == f.by_columns;
}

/* Where a lane's element i lies, in elements. */
HELPER u64 place_of(struct fragment f, u32 lane, u32 i)
{
    bool is_sum = f.use == __heddle_sum, is_tall = is_sum || (f.use == __heddle_left) == (f.m >= f.n);
    u32 distinct = (f.use == __heddle_right ? f.k : f.m) * (f.use == __heddle_left ? f.k : f.n) / WARP_SIZE;
    u32 run = is_sum ? 2 : f.bits < 32 ? 32 / f.bits : 1;
    u32 tiles_along = is_sum ? (f.m < f.n ? f.m : f.n) / 8 : f.k / (4 * run);
    u32 pair = is_tall && distinct > run * tiles_along ? 2 : 1, tile = i / run;
    u32 line = (tile / (pair * tiles_along) * pair + tile % pair) * 8 + lane / 4;
    u32 along = (tile / pair % tiles_along * 4 + lane % 4) * run + i % run;
    return lies_along_lines(f) ? (u64)line * f.stride + along : (u64)along * f.stride + line;
}

/* Where part `part` of a lane's word lies, if elements are `f.bits` wide. */
HELPER u64 byte_of(struct fragment f, u32 lane, u32 word, u32 part)
{
    return place_of(f, lane, word * 32 / f.bits + part) * (f.bits / 8) + (f.bits == 64 ? word % 2 * 4 : 0);
}

DEFINE(u32, "load matrix", u32 m, u32 n, u32 k, u32 use, u32 bits, u32 by_columns, const u8 *from, u32 stride,
       u32 word)
{
    struct fragment f = {m, n, k, use, bits, by_columns, stride};
    u32 lane = __heddle_lane(), all = 0;
    if (bits >= 32 || lies_along_lines(f))
        return *(const u32 *)(from + byte_of(f, lane, word, 0));
    if (bits == 16) /* whole words make the best vectors */
        return transpose(*(const u32 *)(from + byte_of(f, 0, word, 0) + 2 * ((u64)ROW * stride + 2 * WORD)));
    UNROLLED
    for (u32 part = 0; part < 4; part++)
        all |= (u32)from[byte_of(f, lane, word, part)] << 8 * part;
    return all;
}

DEFINE(void, "store matrix", u32 m, u32 n, u32 k, u32 use, u32 bits, u32 by_columns, u8 *to, u32 stride,
       u32 word, u32 value)
{
    struct fragment f = {m, n, k, use, bits, by_columns, stride};
    u32 lane = __heddle_lane();
    if (bits >= 32) {
        *(u32 *)(to + byte_of(f, lane, word, 0)) = value;
    } else {
        *(u16 *)(to + byte_of(f, lane, word, 0)) = value;
        *(u16 *)(to + byte_of(f, lane, word, 1)) = value >> 16;
    }
}
