/* The routines of common/tiles.h. Unlike the rest of the device library they are SIMD code across a warp,
 * built once for each number of LANES that a register may have. */
#include "common/tiles.h"

#include <heddle/matrices.h>

#define HELPER static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; (i) < (count); (i)++)
#define VECTOR(type, count) type __attribute__((ext_vector_type(count), aligned(sizeof(uint32_t)), may_alias))
#define FOR_LANES(name, lanes) FOR_LANES_(name, lanes)
#define FOR_LANES_(name, lanes) __heddle_##name##_##lanes

enum { WARP_SIZE = 32, QUAD = 4, PIECES = WARP_SIZE / LANES, LINES = 8, WORD_BYTES = 4 };

typedef VECTOR(float, LANES) floats;
typedef VECTOR(uint32_t, LANES) words;
typedef VECTOR(float, QUAD) quad;
typedef VECTOR(float, WARP_SIZE) whole_row;
typedef VECTOR(uint16_t, 8) line;

typedef union {
    floats pieces[PIECES];
    whole_row whole;
    quad quads[WARP_SIZE / QUAD];
    uint32_t words[WARP_SIZE];
    line lines[LINES];
} row;

/* A factor becomes slabs: rows of floats, which hold every narrow type exactly. In slab j, lane 4g + t has
 * the element of line g at depth 4j + t. */
#define WIDEN(name, type, convert)                                       \
    HELPER void widen_##name(row *slabs, const row *factor)              \
    {                                                                    \
        enum { RUN = WORD_BYTES / sizeof(type) };                        \
        EACH(piece, PIECES)                                              \
        EACH(j, RUN)                                                     \
        {                                                                \
            typedef VECTOR(type, LANES * RUN) run;                       \
            run all = ((const run *)factor)[piece];                      \
            VECTOR(type, LANES) x = {0};                                 \
            EACH(lane, LANES)                                            \
            x[lane] = all[(lane / QUAD * RUN + j) * QUAD + lane % QUAD]; \
            slabs[j].pieces[piece] = (convert);                          \
        }                                                                \
    }

WIDEN(f16, _Float16, __builtin_convertvector(x, floats))
WIDEN(bf16, uint16_t, (floats)(__builtin_convertvector(x, words) << 16))
WIDEN(tf32, uint32_t, (floats)(x & ~0x1fffU))
WIDEN(s8, int8_t, __builtin_convertvector(x, floats))
WIDEN(u8, uint8_t, __builtin_convertvector(x, floats))

HELPER void widen(row *slabs, const row *factor, uint32_t type)
{
    switch (type) {
    case __heddle_f16: widen_f16(slabs, factor); break;
    case __heddle_bf16: widen_bf16(slabs, factor); break;
    case __heddle_tf32: widen_tf32(slabs, factor); break;
    case __heddle_s8: widen_s8(slabs, factor); break;
    default: widen_u8(slabs, factor);
    }
}

/* Quad 2t + i gets the elements at depth t of lines i, 2 + i, 4 + i and 6 + i. */
HELPER void regroup(row *slab)
{
    whole_row before = slab->whole, after = {0};
    EACH(lane, WARP_SIZE)
    after[lane] = before[(lane % QUAD * 2 + lane / QUAD % 2) * QUAD + lane / (2 * QUAD)];
    slab->whole = after;
}

/* The sums stay as the lanes hold them. At each depth, a quad then needs one element of the tall factor,
 * which is a shuffle within 128 bits, and every quad needs the same four of the flat one, which is a
 * broadcast. */
HELPER void add_slabs(floats sums[2][TILE_SUMS], const floats tall[2], const row *const flat[2])
{
    EACH(depth, QUAD)
    {
        floats left[2] = {0}, right = {0};
        EACH(lane, LANES)
        {
            left[0][lane] = tall[0][lane / QUAD * QUAD + depth];
            left[1][lane] = tall[1][lane / QUAD * QUAD + depth];
        }
        EACH(chain, 2)
        EACH(i, TILE_SUMS)
        {
#pragma clang fp contract(on)
            quad four = flat[chain]->quads[2 * depth + i % 2];
            EACH(lane, LANES)
            right[lane] = four[lane % QUAD];
            sums[chain][i] = left[i / 2] * right + sums[chain][i];
        }
    }
}

HELPER void multiply_piece(const struct tile_pair *pair, row *rows, const row *slabs, uint64_t run, int piece)
{
    floats sums[2][TILE_SUMS];
    EACH(i, 2 * TILE_SUMS)
    sums[i / TILE_SUMS][i % TILE_SUMS] = (rows + pair->sums[i / TILE_SUMS])[i % TILE_SUMS].pieces[piece];
    for (const struct tile_step *step = pair->steps; step < pair->steps + pair->step_count; step++)
#pragma nounroll
        for (const row *at = slabs; at < slabs + run; at++)
            add_slabs(
                sums,
                (floats[]){at[step->tall[0] * run].pieces[piece], at[step->tall[1] * run].pieces[piece]},
                (const row *[]){at + step->flat[0] * run, at + step->flat[1] * run});
    EACH(i, 2 * TILE_SUMS)(rows + pair->sums[i / TILE_SUMS])[i % TILE_SUMS].pieces[piece] =
        sums[i / TILE_SUMS][i % TILE_SUMS];
}

void FOR_LANES(multiply_batch, LANES)(const struct tile_products *restrict batch, row *restrict rows,
                                      row *restrict slabs)
{
    uint64_t run = tile_elements_in_word(batch->tall_type), count = batch->tall_count + batch->flat_count;
    for (uint64_t i = 0; i < count; i++)
        widen(slabs + i * run, rows + batch->factors[i],
              i < batch->tall_count ? batch->tall_type : batch->flat_type);
#pragma nounroll
    for (uint64_t i = batch->tall_count * run; i < count * run; i++)
        regroup(slabs + i);
    const struct tile_pair *pair = (const void *)(batch->factors + count);
    for (uint32_t i = 0; i < batch->pair_count; i++, pair = (const void *)(pair->steps + pair->step_count))
#pragma nounroll
        for (int piece = 0; piece < PIECES; piece++)
            multiply_piece(pair, rows, slabs, run, piece);
}

/* Three perfect shuffles. */
HELPER void transpose(line lines[LINES])
{
    EACH(round, 3)
    {
        line mixed[LINES];
        EACH(i, LINES / 2)
        {
            mixed[2 * i] = __builtin_shufflevector(lines[i], lines[i + LINES / 2], 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * i + 1] =
                __builtin_shufflevector(lines[i], lines[i + LINES / 2], 4, 12, 5, 13, 6, 14, 7, 15);
        }
        EACH(i, LINES)
        lines[i] = mixed[i];
    }
}

/* Backwards, so that the addresses last until their own tile is read. */
void FOR_LANES(load_batch, LANES)(const struct tile_loads *restrict batch, row *restrict rows,
                                  const char *shared)
{
    for (const struct tile_load *load = batch->loads; load < batch->loads + batch->count; load++)
#pragma nounroll
        for (uint64_t tile = load->tile_count; tile-- > 0;) {
            row *first = rows + load->row;
            line lines[LINES];
            EACH(i, LINES)
            lines[i] = *(const line *)(shared + first->words[tile * LINES + i]);
            if (load->is_transposed)
                transpose(lines);
            EACH(i, LINES)
            first[tile].lines[i] = lines[i];
        }
}
