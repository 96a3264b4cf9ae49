/* Masks, and the questions asked of them. Constants are folded here, as they decide what is emitted at
 * all. */
#include "compiler/cpu/vector/widener.h"

bool is_true(LLVMValueRef flags)
{
    return flags == LLVMConstAllOnes(LLVMTypeOf(flags));
}

bool is_false(LLVMValueRef flags)
{
    return LLVMIsAConstant(flags) && LLVMIsNull(flags);
}

/* A select, as the second may be poison where the first is false. */
LLVMValueRef both(struct widener *w, LLVMValueRef a, LLVMValueRef b)
{
    if (is_true(a) || is_false(b) || a == b)
        return b;
    return is_true(b) || is_false(a) ? a
                                     : LLVMBuildSelect(w->builder, a, b, LLVMConstNull(LLVMTypeOf(a)), "");
}

static LLVMValueRef either(struct widener *w, LLVMValueRef a, LLVMValueRef b)
{
    if (is_false(a) || is_true(b) || a == b)
        return b;
    return is_false(b) || is_true(a) ? a : LLVMBuildOr(w->builder, a, b, "");
}

static LLVMValueRef flags_as_bits(struct widener *w, LLVMValueRef flags)
{
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(flags));
    if (!LLVMIsAConstant(flags))
        return LLVMBuildBitCast(w->builder, flags, ir_int(count), "");
    uint64_t words[MAX_GANG / 64] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i / 64] |= (uint64_t)is_true(LLVMGetAggregateElement(flags, i)) << i % 64;
    return LLVMConstIntOfArbitraryPrecision(ir_int(count), G_N_ELEMENTS(words), words);
}

LLVMValueRef all_lanes(struct widener *w, LLVMValueRef flags)
{
    LLVMValueRef bits = flags_as_bits(w, flags);
    return LLVMBuildICmp(w->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "all");
}

struct mask mask_full(const struct widener *w)
{
    struct mask mask = {.any_active = true};
    for (unsigned i = 0; i < w->pieces; i++)
        mask.pieces[i] = lane_flags(~0U, w->lanes);
    return mask;
}

struct mask mask_where(struct widener *w, LLVMValueRef condition)
{
    struct mask mask = {.varies = w->mask.varies | (shape_of(w->v, condition)->varies & BY_THREAD)};
    for (unsigned i = 0; i < w->pieces; i++) {
        unsigned twin = (i * w->lanes & mask.varies) / w->lanes;
        mask.pieces[i] = twin < i ? mask.pieces[twin]
                                  : both(w, w->mask.pieces[i], piece_value(w, condition, i * w->lanes));
    }
    return mask;
}

struct mask mask_from_bits(struct widener *w, LLVMValueRef bits, unsigned varies)
{
    struct mask mask = {.varies = varies};
    for (unsigned i = 0; i < w->pieces; i++) {
        LLVMValueRef shifted =
            LLVMBuildLShr(w->builder, bits, ir_constant(LLVMTypeOf(bits), i * w->lanes & varies), "");
        mask.pieces[i] =
            LLVMBuildBitCast(w->builder, LLVMBuildTrunc(w->builder, shifted, ir_int(w->lanes), ""),
                             LLVMVectorType(ir_int(1), w->lanes), "");
    }
    return mask;
}

LLVMValueRef mask_bits(struct widener *w, const struct mask *mask)
{
    LLVMValueRef bits = LLVMConstNull(ir_int(w->size));
    for (unsigned i = 0; i < w->pieces; i++) {
        LLVMValueRef piece =
            LLVMBuildZExt(w->builder, flags_as_bits(w, mask->pieces[i]), ir_int(w->size), "");
        bits = LLVMBuildOr(
            w->builder,
            LLVMBuildShl(w->builder, piece, ir_constant(ir_int(w->size), (int64_t)i * w->lanes), ""), bits,
            "");
    }
    return bits;
}

LLVMValueRef mask_all(struct widener *w, const struct mask *mask)
{
    LLVMValueRef common = lane_flags(~0U, w->lanes);
    EACH_LEADER (first, mask->varies & -w->lanes)
        common = both(w, common, mask->pieces[first / w->lanes]);
    return all_lanes(w, common);
}

LLVMValueRef mask_of_pieces(struct widener *w, const struct mask *mask, unsigned depends, unsigned thread)
{
    g_assert(w->lanes > 0);
    LLVMValueRef flags = lane_flags(0, w->lanes);
    EACH_LEADER (other, mask->varies & ~depends & -w->lanes)
        flags = either(w, flags, mask->pieces[(thread | other) / w->lanes]);
    return flags;
}

LLVMValueRef mask_any_of(struct widener *w, const struct mask *mask, unsigned depends, unsigned thread)
{
    if (mask->any_active && !(depends & mask->varies))
        return ir_bool(true);
    unsigned members = 0;
    for (unsigned lane = 0; lane < w->lanes; lane++)
        members |= (unsigned)(((lane ^ thread) & depends & (w->lanes - 1)) == 0) << lane;
    LLVMValueRef bits = flags_as_bits(w, mask_of_pieces(w, mask, depends, thread));
    return LLVMBuildIsNotNull(
        w->builder, LLVMBuildAnd(w->builder, bits, ir_constant(LLVMTypeOf(bits), members), ""), "any");
}

LLVMValueRef mask_any(struct widener *w, const struct mask *mask)
{
    return mask_any_of(w, mask, 0, 0);
}

/* The shape says that the threads of a class all take the same value, if they take any. */
LLVMValueRef blend(struct widener *w, const struct mask *mask, const struct shape *shape, unsigned thread,
                   LLVMValueRef active, LLVMValueRef inactive)
{
    if (LLVMIsUndef(active) || LLVMIsUndef(inactive) || active == inactive)
        return LLVMIsUndef(active) ? inactive : active;
    LLVMValueRef taken = (shape->is_vector ? mask_of_pieces : mask_any_of)(w, mask, shape->depends, thread);
    return is_true(taken)    ? active
           : is_false(taken) ? inactive
                             : LLVMBuildSelect(w->builder, taken, active, inactive, "");
}
