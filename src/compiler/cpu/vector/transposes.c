/* Turns a piece's words round in registers. In memory order, one thread's words follow another's; in lane
 * order, vector i holds each thread's word i.
 *
 *     x0 y0 x1 y1 | x2 y2 x3 y3     <=>     x0 x1 x2 x3 | y0 y1 y2 y3
 *
 * Even counts halve, which takes n log n shuffles and not n^2. Quads have a cheaper way. A wide register is a
 * row of 128-bit segments, and a load or store puts a quad in any of them at no cost. What remains is a 4 x 4
 * transposition within each segment, where shuffles are fastest. */
#include "compiler/cpu/vector/widener.h"

#include <string.h>

void to_lane_order(struct widener *w, LLVMValueRef *vectors, unsigned count)
{
    if (count % 2 == 1) {
        LLVMValueRef all = ir_concatenate(w->builder, vectors, count);
        for (unsigned i = 0; i < count; i++)
            vectors[i] = ir_slice(w->builder, all, i, count, w->lanes);
        return;
    }
    LLVMValueRef halves[2][MAX_LANES / 2];
    for (unsigned i = 0; i < count; i++)
        halves[i % 2][i / 2] =
            ir_slice(w->builder, ir_concatenate(w->builder, vectors + (i & ~1U), 2), i % 2, 2, w->lanes);
    to_lane_order(w, halves[0], count / 2);
    to_lane_order(w, halves[1], count / 2);
    for (unsigned i = 0; i < count; i++)
        vectors[i] = halves[i % 2][i / 2];
}

static LLVMValueRef interleave(struct widener *w, const LLVMValueRef *vectors, unsigned count, unsigned part)
{
    unsigned sources[MAX_LANES];
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        unsigned word = (part * w->lanes) + lane;
        sources[lane] = (word % count * w->lanes) + (word / count);
    }
    return ir_shuffle(w->builder, ir_concatenate(w->builder, vectors, count), sources, w->lanes);
}

void to_memory_order(struct widener *w, LLVMValueRef *vectors, unsigned count)
{
    LLVMValueRef halves[2][MAX_LANES], *all = halves[0];
    for (unsigned i = 0; i < count; i++)
        *(count % 2 == 1 ? &all[i] : &halves[i % 2][i / 2]) = vectors[i];
    if (count % 2 == 0) {
        to_memory_order(w, halves[0], count / 2);
        to_memory_order(w, halves[1], count / 2);
    }
    for (unsigned i = 0; i < count; i++)
        vectors[i] = count % 2 == 1
                         ? interleave(w, all, count, i)
                         : interleave(w, (LLVMValueRef[]){halves[0][i / 2], halves[1][i / 2]}, 2, i % 2);
}

/* Interleaves the low halves of two vectors' segments, or the high ones, `run` words at a time. */
static LLVMValueRef unpack(struct widener *w, LLVMValueRef a, LLVMValueRef b, unsigned run, unsigned half)
{
    LLVMValueRef sources[MAX_LANES];
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        unsigned word = (half * QUAD / 2) + (run == 1 ? lane % QUAD / 2 : lane % 2);
        sources[lane] = ir_int32((lane / run % 2 * w->lanes) + (lane & -QUAD) + word);
    }
    return LLVMBuildShuffleVector(w->builder, a, b, LLVMConstVector(sources, w->lanes), "");
}

struct transposition {
    LLVMValueRef before[QUAD], after[QUAD];
};

static LLVMValueRef without_casts(LLVMValueRef value)
{
    return LLVMIsABitCastInst(value) ? without_casts(LLVMGetOperand(value, 0)) : value;
}

/* A copy, as of a float4, would turn its quads round twice. */
static bool undo(struct widener *w, LLVMValueRef *rows)
{
    const struct transposition *known = g_hash_table_lookup(w->transpositions, without_casts(rows[0]));
    for (unsigned i = 0; i < QUAD; i++)
        if (!known || known->after[i] != without_casts(rows[i]))
            return false;
    memcpy((void *)rows, (const void *)known->before, sizeof known->before);
    return true;
}

static void transpose_quads(struct widener *w, LLVMValueRef *rows)
{
    if (undo(w, rows))
        return;
    struct transposition *made = g_new(struct transposition, 1);
    LLVMValueRef pairs[QUAD];
    for (unsigned i = 0; i < QUAD; i++)
        pairs[i] = unpack(w, rows[i & 2], rows[i | 1], 1, i % 2);
    for (unsigned i = 0; i < QUAD; i++) {
        made->before[i] = rows[i];
        made->after[i] = rows[i] = unpack(w, pairs[i / 2], pairs[2 + (i / 2)], 2, i % 2);
    }
    g_hash_table_insert(w->transpositions, rows[0], made);
}

/* Of the quads of a piece in memory order, the one that a vector's segment holds before it is transposed. */
static unsigned quad_at(unsigned count, unsigned vector, unsigned segment)
{
    return (((segment * QUAD) + (vector % QUAD)) * (count / QUAD)) + (vector / QUAD);
}

void from_quads(struct widener *w, LLVMValueRef *vectors, unsigned count, const LLVMValueRef *quads)
{
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef segments[MAX_LANES / QUAD];
        for (unsigned s = 0; s < w->lanes / QUAD; s++)
            segments[s] = quads[quad_at(count, i, s)];
        vectors[i] = ir_concatenate(w->builder, segments, w->lanes / QUAD);
    }
    for (unsigned i = 0; i < count; i += QUAD)
        transpose_quads(w, vectors + i);
}

void to_quads(struct widener *w, LLVMValueRef *vectors, unsigned count, LLVMValueRef *quads)
{
    for (unsigned i = 0; i < count; i += QUAD)
        transpose_quads(w, vectors + i);
    for (unsigned i = 0; i < count; i++)
        for (unsigned s = 0; s < w->lanes / QUAD; s++)
            quads[quad_at(count, i, s)] = ir_slice(w->builder, vectors[i], s * QUAD, 1, QUAD);
}
