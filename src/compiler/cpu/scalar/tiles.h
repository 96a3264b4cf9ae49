/* What the two halves of the pass "tiles" share: tiles.c decides, and tile_batches.c writes the calls. */
#ifndef HEDDLE_COMPILER_TILES_H
#define HEDDLE_COMPILER_TILES_H

#include "common/tiles.h"
#include "compiler/cpu/scalar/scalar.h"

/* The operands of multiply_tiles, and of load_tiles. */
enum { TILE_TALL_TYPE = 1, TILE_FLAT_TYPE, TILE_UPPER, TILE_LOWER, TILE_FLAT, TILE_ADDENDS };
enum { TILE_ADDRESS = 1, TILE_COUNT, TILE_IS_TRANSPOSED };

enum { TILE_FACTORS = TILE_ADDENDS - TILE_UPPER };

/* A call of either. */
struct tile_operation {
    LLVMValueRef call;
    LLVMValueRef words[TILE_SUMS]; /* its results */
    unsigned row;                  /* the first of those that they lie in */
    struct tile_batch *batch;

    struct tile_operation *previous, *next; /* in a chain of products, which sum in the same rows */
    unsigned factors[TILE_FACTORS];         /* their places in the batch's lists */
};

struct tile_factor {
    LLVMValueRef value;
    unsigned row;
    struct tile_operation *storer; /* that puts it there, unless a load has */
};

/* Operations of one kind and one basic block, which are all done at the place of the last. */
struct tile_batch {
    GPtrArray *operations;
    GArray *factors[2]; /* struct tile_factor: the tall ones, and the flat ones */
};

static inline bool tile_is_product(const struct tile_operation *operation)
{
    return primitive_of(operation->call) == PRIMITIVE_multiply_tiles;
}

static inline unsigned tile_constant(const struct tile_operation *operation, unsigned operand)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(operation->call, operand));
}

/* Has one lane run the batch, once all have come. `rows` are the warp's. */
void tile_batch_emit(const struct tile_batch *batch, LLVMValueRef rows, LLVMValueRef scratch);

void join_factor_halves(LLVMValueRef product); /* leaves dead code */

#endif
