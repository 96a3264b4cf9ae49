/* Keeps addresses contiguous where a 32-bit index is extended to 64 bits.
 *
 * Shapes are right modulo 2^32. If lanes hold i, i + 1, i + 2 and so on, the index may wrap between two of
 * them, and their extensions are then 2^32 apart. Nor can the leader speak for the others: it may be
 * inactive, and hold an index that has overflowed. So unless alignment rules a wrap out, an extension is a
 * vector. This step of shape.c removes such extensions in three ways, each of which is exact for every thread
 * that uses the address.
 *
 * Promotion. Where the source promises no overflow, the arithmetic is done in 64 bits, where a wrap does no
 * harm: sext(add nsw a, b) becomes add(sext a, sext b).
 *
 * Near steps. Shared and local memory are small, so an address there is the object plus a 32-bit offset that
 * is far from wrapping, however its terms may have wrapped or cancelled. (A step is a getelementptr.)
 *
 * Masked steps. Threads that add their indices to one base access one allocation. If none is as large as the
 * 2^32 elements that a wrap would put between two of them, they are all on one side of it. The address is
 * then computed right at the access, where the mask tells which side that is (see build_masked_index).
 *
 * Needs: shapes, and GEP indices of 64 bits. Leaves: shapes that are out of date. */
#include "compiler/cpu/vector/affine.h"

#define NEAR "heddle.near"
#define MASKED "heddle.masked"

enum { MAX_PROMOTED = 256, MAX_DISPLACEMENT = 1 << 20 };

enum step_kind step_kind(LLVMValueRef gep)
{
    return ir_metadata(gep, NEAR) ? STEP_NEAR : ir_metadata(gep, MASKED) ? STEP_MASKED : STEP_PLAIN;
}

bool extends_sign(LLVMValueRef extension)
{
    return LLVMIsASExtInst(extension) || LLVMGetNNeg(extension);
}

static bool extends_word(LLVMValueRef value)
{
    return ir_is_extension(value) && LLVMTypeOf(value) == ir_int(64) &&
           LLVMTypeOf(LLVMGetOperand(value, 0)) == ir_int(32);
}

/* Whether it is held in scalars, and an extension would take more classes for fear of a wrap. */
static bool may_wrap(struct vectoriser *v, LLVMValueRef word)
{
    const struct affine narrow = affine_of(v, word);
    return !shape_of(v, word)->is_vector && affine_extend(narrow, 64, true).depends != narrow.depends;
}

/* Promotion. */

struct promotion {
    struct vectoriser *v;
    bool is_signed;
    GHashTable *wide; /* of each word */
};

static bool commutes_with_extension(LLVMValueRef word, bool is_signed)
{
    switch (ir_opcode(word)) {
    case LLVMPHI:
    case LLVMSelect: return true;
    case LLVMOr: return LLVMGetIsDisjoint(word);
    case LLVMShl:
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: return is_signed ? LLVMGetNSW(word) : LLVMGetNUW(word);
    default: return false;
    }
}

static bool can_promote(const struct promotion *p, LLVMValueRef word, GHashTable *seen)
{
    if (LLVMTypeOf(word) != ir_int(32) || !may_wrap(p->v, word) || !g_hash_table_add(seen, word))
        return true;
    if (!commutes_with_extension(word, p->is_signed) || g_hash_table_size(seen) > MAX_PROMOTED)
        return false;
    EACH_OPERAND (i, word)
        if (!can_promote(p, LLVMGetOperand(word, i), seen))
            return false;
    return true;
}

static LLVMValueRef promote(const struct promotion *p, LLVMValueRef word);

static LLVMValueRef extend_at_definition(const struct promotion *p, LLVMBuilderRef builder, LLVMValueRef word)
{
    if (LLVMIsAInstruction(word))
        ir_after(builder, word);
    else if (LLVMIsAArgument(word))
        ir_before(builder, ir_first_instruction(LLVMGetParamParent(word)));
    return LLVMBuildIntCast2(builder, word, ir_int(64), p->is_signed, "");
}

static LLVMValueRef redo_in_64_bits(const struct promotion *p, LLVMBuilderRef builder, LLVMValueRef word)
{
    LLVMValueRef operands[3] = {0};
    EACH_OPERAND (i, word)
        operands[i] = promote(p, LLVMGetOperand(word, i));
    ir_before(builder, word);
    if (LLVMIsASelectInst(word))
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    return LLVMBuildBinOp(builder, ir_opcode(word) == LLVMOr ? LLVMAdd : ir_opcode(word), operands[0],
                          operands[1], "");
}

static LLVMValueRef promote(const struct promotion *p, LLVMValueRef word)
{
    LLVMValueRef wide = LLVMTypeOf(word) == ir_int(32) ? g_hash_table_lookup(p->wide, word) : word;
    if (wide)
        return wide;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    bool descends = may_wrap(p->v, word), is_phi = descends && LLVMIsAPHINode(word);
    if (is_phi)
        LLVMPositionBuilderBefore(builder, word);
    wide = is_phi ? LLVMBuildPhi(builder, ir_int(64), "")
                  : (descends ? redo_in_64_bits : extend_at_definition)(p, builder, word);
    g_hash_table_insert(p->wide, word, wide);
    for (unsigned i = 0; is_phi && i < LLVMCountIncoming(word); i++)
        ir_add_incoming(wide, promote(p, LLVMGetIncomingValue(word, i)), LLVMGetIncomingBlock(word, i));
    return wide;
}

struct extensions {
    struct vectoriser *v;
    LLVMBuilderRef builder;
    struct promotion promotions[2]; /* without a sign, and with one */
    GHashTable *chosen;             /* the promotion, or NULL, for each extension that may wrap */
};

/* An extension of what is never negative may be taken either way. */
static const struct promotion *choose_promotion(const struct extensions *e, LLVMValueRef extension)
{
    for (int is_signed = extends_sign(extension); is_signed >= !LLVMIsAZExtInst(extension); is_signed--) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (can_promote(&e->promotions[is_signed], LLVMGetOperand(extension, 0), seen))
            return &e->promotions[is_signed];
    }
    return NULL;
}

/* Steps. */

static bool still_wraps(const struct extensions *e, LLVMValueRef term)
{
    return g_hash_table_contains(e->chosen, term) && !g_hash_table_lookup(e->chosen, term);
}

static bool is_vector_anyway(const struct extensions *e, LLVMValueRef term)
{
    return shape_of(e->v, term)->is_vector && !g_hash_table_contains(e->chosen, term);
}

static LLVMValueRef mark(LLVMValueRef gep, const char *kind)
{
    ir_set_metadata(gep, kind, ir_empty_node());
    return gep;
}

static LLVMValueRef low_word(LLVMBuilderRef builder, LLVMValueRef term, LLVMValueRef object)
{
    if (ir_is(term, LLVMPointerTypeKind))
        term = LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, term, ir_int(64), ""),
                            LLVMBuildPtrToInt(builder, object, ir_int(64), ""), "");
    return extends_word(term) ? LLVMGetOperand(term, 0) : LLVMBuildTrunc(builder, term, ir_int(32), "");
}

/* It also gives a gather its 32-bit indices. A small constant stays outside, for neighbours to share the
 * rest. */
static LLVMValueRef near_address(const struct extensions *e, const struct linear *sum, LLVMValueRef object)
{
    int64_t outside = ABS(sum->constant) < MAX_DISPLACEMENT ? sum->constant : 0;
    LLVMValueRef offset = ir_int32(sum->constant - outside);
    for (unsigned i = 0; i < sum->count; i++)
        if (sum->terms[i].index != object) {
            LLVMValueRef word = low_word(e->builder, sum->terms[i].index, object);
            word = LLVMBuildMul(e->builder, word, ir_int32(sum->terms[i].scale), "");
            offset = LLVMBuildAdd(e->builder, word, offset, "");
        }
    LLVMValueRef step = ir_offset(e->builder, object, LLVMBuildSExt(e->builder, offset, ir_int(64), ""));
    return ir_offset(e->builder, mark(step, NEAR), ir_int64(outside));
}

/* Every other term goes into the base, so that threads share it only if they share the whole address. */
static LLVMValueRef masked_address(const struct extensions *e, const struct linear *sum, struct ir_step last)
{
    LLVMValueRef base = sum->terms[0].index;
    for (unsigned i = 1; i < sum->count; i++) {
        struct ir_step term = sum->terms[i];
        if (term.index != last.index)
            base =
                ir_offset(e->builder, base, LLVMBuildMul(e->builder, term.index, ir_int64(term.scale), ""));
    }
    LLVMValueRef step = ir_step_by(e->builder, base, last.index, last.scale);
    return ir_offset(e->builder, mark(step, MASKED), ir_int64(sum->constant));
}

static LLVMValueRef better_address(const struct extensions *e, LLVMValueRef address)
{
    const struct linear sum = linear_address(e->v->c, address, INTO_SUMS);
    struct ir_step wrapping = {0};
    unsigned wraps = 0, vectors = 0;
    for (unsigned i = 1; i < sum.count; i++) {
        vectors += is_vector_anyway(e, sum.terms[i].index);
        if (still_wraps(e, sum.terms[i].index)) {
            wrapping = sum.terms[i];
            wraps++;
        }
    }
    if (wraps + vectors == 0 || is_vector_anyway(e, sum.terms[0].index))
        return NULL;
    if (is_block_memory(address))
        return near_address(e, &sum, ir_base_object(address));
    return wraps == 1 && vectors == 0 && wrapping.scale > 0 ? masked_address(e, &sum, wrapping) : NULL;
}

static bool improve_access(const struct extensions *e, LLVMValueRef access)
{
    if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access) && !ir_calls(access, "llvm.prefetch"))
        return false;
    unsigned operand = LLVMIsAStoreInst(access) != NULL;
    ir_before(e->builder, access);
    LLVMValueRef address = better_address(e, LLVMGetOperand(access, operand));
    if (address)
        LLVMSetOperand(access, operand, address);
    return address != NULL;
}

bool remove_extensions(struct vectoriser *v)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) zero_extended = g_hash_table_new(NULL, NULL),
                          sign_extended = g_hash_table_new(NULL, NULL), chosen = g_hash_table_new(NULL, NULL);
    const struct extensions e = {v, builder, {{v, false, zero_extended}, {v, true, sign_extended}}, chosen};
    EACH_INSTRUCTION_OF (extension, v->c->unit.kernel)
        if (extends_word(extension) && may_wrap(v, LLVMGetOperand(extension, 0)))
            g_hash_table_insert(chosen, extension, (void *)choose_promotion(&e, extension));

    bool changed = false;
    EACH_INSTRUCTION_OF (access, v->c->unit.kernel)
        changed |= improve_access(&e, access);
    EACH_INSTRUCTION_OF (extension, v->c->unit.kernel) {
        const struct promotion *p = g_hash_table_lookup(chosen, extension);
        if (p)
            LLVMReplaceAllUsesWith(extension, promote(p, LLVMGetOperand(extension, 0)));
        changed |= p != NULL;
    }
    if (changed)
        unit_optimise(&v->c->unit, "function(dce)");
    return changed;
}
