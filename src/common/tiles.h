/* Matrices on the CPU. A warp's operands lie in memory, in rows of one word for each lane, and SIMD routines
 * work on whole batches of them. Lane 4g + t holds word t of a tile's line g, as on a card.
 *
 * A step multiplies a tall factor of two tiles, 16 lines by 4 words, by a flat one of 8 lines, and adds to
 * four rows of floats: row 2 * tile + i has the sums at line g of that tile and line 2t + i of the flat
 * factor.
 *
 * A batch is a constant table of numbers, which these structures describe. Rows go by their numbers. */
#ifndef HEDDLE_TILES_H
#define HEDDLE_TILES_H

#include <heddle/matrices.h>
#include <stdint.h>

enum {
    TILE_ROW_BYTES = 128,
    TILE_SUMS = 4,
    MAX_TILE_FACTORS = 96, /* the distinct rows of factors in a batch */
    MAX_ELEMENTS_IN_WORD = 4,
    TILE_SCRATCH_BYTES = MAX_TILE_FACTORS * MAX_ELEMENTS_IN_WORD * TILE_ROW_BYTES,
};

static inline __attribute__((always_inline)) int tile_elements_in_word(uint32_t type)
{
    return type == __heddle_s8 || type == __heddle_u8      ? 4
           : type == __heddle_f16 || type == __heddle_bf16 ? 2
                                                           : 1;
}

/* Factors go by their places in the batch's list of them. */
struct tile_step {
    uint32_t tall[2], flat[2];
};

/* Two chains of steps that have their tall factors in common. A chain with no partner is paired with itself.
 */
struct tile_pair {
    uint32_t sums[2], step_count;
    struct tile_step steps[];
};

struct tile_products {
    uint32_t tall_type, flat_type, tall_count, flat_count, pair_count;
    uint32_t factors[]; /* the tall ones first; the pairs follow */
};

/* One ldmatrix. Its first row has the lanes' addresses, until the tiles take their place. */
struct tile_load {
    uint32_t row, tile_count, is_transposed;
};

struct tile_loads {
    uint32_t count;
    struct tile_load loads[];
};

#endif
