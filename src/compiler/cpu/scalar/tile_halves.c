/* Joins the halves of a factor again. Triton loads the next iteration's factors early, and carries each word
 * round its loop as two numbers:
 *
 *     low = phi(a.low, b.low);  high = phi(a.high, b.high);     =>     word = phi(a, b)
 *     word = high << 16 | low */
#include "compiler/cpu/scalar/tiles.h"

enum { HALF_BITS = 16 };

/* The word of which the value is that half, or NULL. */
static LLVMValueRef word_of(LLVMValueRef value, unsigned half)
{
    LLVMValueRef index =
        LLVMIsAExtractElementInst(value) ? LLVMIsAConstantInt(LLVMGetOperand(value, 1)) : NULL;
    if (!index || LLVMConstIntGetZExtValue(index) != half || !LLVMIsABitCastInst(LLVMGetOperand(value, 0)))
        return NULL;
    LLVMValueRef word = LLVMGetOperand(LLVMGetOperand(value, 0), 0);
    return LLVMTypeOf(word) == ir_int(2 * HALF_BITS) ? word : NULL;
}

static LLVMValueRef extended_phi(LLVMValueRef value)
{
    LLVMValueRef phi = ir_opcode(value) == LLVMZExt ? LLVMIsAPHINode(LLVMGetOperand(value, 0)) : NULL;
    return phi && LLVMTypeOf(phi) == ir_int(HALF_BITS) ? phi : NULL;
}

static void join(LLVMBuilderRef builder, LLVMValueRef factor, LLVMValueRef shift, LLVMValueRef rest)
{
    bool is_shift = ir_opcode(shift) == LLVMShl && LLVMGetOperand(shift, 1) == ir_int32(HALF_BITS);
    LLVMValueRef high = is_shift ? extended_phi(LLVMGetOperand(shift, 0)) : NULL, low = extended_phi(rest);
    if (!high || !low || LLVMGetInstructionParent(high) != LLVMGetInstructionParent(low))
        return;
    EACH_OPERAND (i, low) {
        LLVMValueRef word = word_of(LLVMGetOperand(low, i), 0);
        if (!word || word != word_of(ir_incoming(high, LLVMGetIncomingBlock(low, i)), 1))
            return;
    }
    ir_before(builder, low);
    LLVMValueRef whole = LLVMBuildPhi(builder, LLVMTypeOf(factor), "");
    EACH_OPERAND (i, low)
        ir_add_incoming(whole, word_of(LLVMGetOperand(low, i), 0), LLVMGetIncomingBlock(low, i));
    LLVMReplaceAllUsesWith(factor, whole);
}

void join_factor_halves(LLVMValueRef product)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned i = 0; i < 2 * TILE_FACTORS; i++) {
        LLVMValueRef factor = LLVMGetOperand(product, TILE_UPPER + (i / 2));
        if (ir_opcode(factor) == LLVMOr)
            join(builder, factor, LLVMGetOperand(factor, i % 2), LLVMGetOperand(factor, 1 - (i % 2)));
    }
}
