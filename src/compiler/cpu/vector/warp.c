/* In a kernel with warp operations a gang is a warp, so a shuffle is a permutation of registers and a vote is
 * a mask read as a number. A lane that is inactive reads as 0. */
#include "compiler/cpu/vector/widener.h"

static LLVMValueRef active_values(struct widener *w, LLVMValueRef call, unsigned first)
{
    LLVMValueRef value = piece_value(w, LLVMGetOperand(call, 1), first),
                 flags = w->mask.pieces[first / w->lanes];
    return is_true(flags) ? value
                          : LLVMBuildSelect(w->builder, flags, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

static LLVMValueRef permute_by_constants(struct widener *w, LLVMValueRef warp, LLVMValueRef sources)
{
    unsigned lanes[MAX_LANES];
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        LLVMValueRef source = LLVMIsAConstantInt(LLVMGetAggregateElement(sources, lane));
        lanes[lane] = source ? LLVMConstIntGetZExtValue(source) % ABI_WARP_SIZE : 0;
    }
    return ir_shuffle(w->builder, warp, lanes, w->lanes);
}

static LLVMValueRef permute_by_variables(struct widener *w, const LLVMValueRef *pieces, LLVMValueRef sources)
{
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < w->pieces; i++) {
        LLVMValueRef picked = machine_permute(&w->c->machine, w->builder, pieces[i], sources);
        LLVMValueRef here = LLVMBuildICmp(w->builder, LLVMIntSGE, sources,
                                          ir_constant(LLVMTypeOf(sources), (int64_t)i * w->lanes), "");
        result = result ? LLVMBuildSelect(w->builder, here, picked, result, "") : picked;
    }
    return result;
}

void widen_permute(struct widener *w, LLVMValueRef call)
{
    g_assert(w->size == ABI_WARP_SIZE);
    LLVMValueRef pieces[MAX_PIECES];
    EACH_PIECE (first, w)
        pieces[first / w->lanes] = active_values(w, call, first);
    LLVMValueRef warp = ir_concatenate(w->builder, pieces, w->pieces), *parts = define(w, call);
    const struct shape *shape = shape_of(w->v, call);
    EACH_PART (t, w, shape) {
        LLVMValueRef source = part_value(w, LLVMGetOperand(call, 2), shape, t);
        if (!shape->is_vector)
            parts[t] = LLVMBuildExtractElement(w->builder, warp, source, "");
        else
            parts[t] = LLVMIsAConstant(source) ? permute_by_constants(w, warp, source)
                                               : permute_by_variables(w, pieces, source);
    }
}

void widen_vote(struct widener *w, LLVMValueRef call)
{
    g_assert(w->size == ABI_WARP_SIZE);
    struct mask voters = mask_where(w, LLVMGetOperand(call, 1));
    LLVMValueRef bits = mask_bits(w, &voters);
    *define(w, call) = bits;
}

/* In a kernel with counters a gang is a warp, and reports once for all its lanes. */
void widen_count(struct widener *w, LLVMValueRef call)
{
    LLVMValueRef value = LLVMGetOperand(call, 2);
    struct mask flagged = mask_where(w, LLVMGetOperand(call, 1));
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), mask_bits(w, &w->mask), mask_bits(w, &flagged),
                                value == ir_int64(0) ? LLVMConstNull(ir_pointer()) : spill(w, value)};
    call_service(w->builder, PRIMITIVE_count_warp, w->launch, arguments, G_N_ELEMENTS(arguments));
}
