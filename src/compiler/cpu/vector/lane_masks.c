/* On a processor with no registers for masks, LLVM keeps one in 16-bit lanes, and packs and unpacks it round
 * every comparison and blend. So all logic on masks is redone here in 32-bit lanes, where they are ready for
 * use:
 *
 *     %mask = phi <8 x i1> ...
 *
 * becomes a phi of masks that are extended where they are made, and before each use a test of the sign bits:
 *
 *     %lanes = phi <8 x i32> ...
 *     %mask = icmp slt <8 x i32> %lanes, zeroinitializer
 *
 * This must come last, or instcombine would undo it. */
#include "compiler/cpu/vector/vectoriser.h"

struct rewriter {
    LLVMBuilderRef builder;
    LLVMTypeRef mask, lanes;
    GHashTable *wide;
};

static bool is_logic(const struct rewriter *r, LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return LLVMTypeOf(value) == r->mask &&
           (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect ||
            opcode == LLVMPHI || opcode == LLVMFreeze);
}

static LLVMValueRef as_lanes(struct rewriter *r, LLVMValueRef mask);

static LLVMValueRef redo_logic(struct rewriter *r, LLVMValueRef mask)
{
    LLVMValueRef operands[3] = {0};
    EACH_OPERAND (i, mask)
        operands[i] = as_lanes(r, LLVMGetOperand(mask, i));
    ir_before(r->builder, mask);
    if (LLVMIsAFreezeInst(mask))
        return LLVMBuildFreeze(r->builder, operands[0], "");
    if (!LLVMIsASelectInst(mask))
        return LLVMBuildBinOp(r->builder, ir_opcode(mask), operands[0], operands[1], "");
    LLVMValueRef no = LLVMBuildAnd(r->builder, LLVMBuildNot(r->builder, operands[0], ""), operands[2], "");
    return LLVMBuildOr(r->builder, LLVMBuildAnd(r->builder, operands[0], operands[1], ""), no, "");
}

static LLVMValueRef extend(struct rewriter *r, LLVMValueRef mask)
{
    if (LLVMIsAInstruction(mask))
        ir_after(r->builder, mask);
    else if (LLVMIsAArgument(mask))
        ir_before(r->builder, ir_first_instruction(LLVMGetParamParent(mask)));
    if (ir_is(mask, LLVMVectorTypeKind))
        return LLVMBuildSExt(r->builder, mask, r->lanes, "");
    return ir_splat(r->builder, LLVMBuildSExt(r->builder, mask, ir_int(32), ""), LLVMGetVectorSize(r->lanes));
}

static LLVMValueRef as_lanes(struct rewriter *r, LLVMValueRef mask)
{
    LLVMValueRef lanes = g_hash_table_lookup(r->wide, mask);
    if (lanes)
        return lanes;
    bool is_phi = is_logic(r, mask) && LLVMIsAPHINode(mask);
    if (is_phi)
        ir_before(r->builder, mask);
    lanes = is_phi              ? LLVMBuildPhi(r->builder, r->lanes, "")
            : is_logic(r, mask) ? redo_logic(r, mask)
                                : extend(r, mask);
    g_hash_table_insert(r->wide, mask, lanes);
    for (unsigned i = 0; is_phi && i < LLVMCountIncoming(mask); i++)
        ir_add_incoming(lanes, as_lanes(r, LLVMGetIncomingValue(mask, i)), LLVMGetIncomingBlock(mask, i));
    return lanes;
}

void keep_masks_in_lanes(struct compilation *c)
{
    if (c->machine.has_masks)
        return;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) wide = g_hash_table_new(NULL, NULL);
    struct rewriter r = {builder, LLVMVectorType(ir_int(1), c->machine.lanes),
                         LLVMVectorType(ir_int(32), c->machine.lanes), wide};
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (!is_logic(&r, instruction))
            g_ptr_array_add(users, instruction);
    for (unsigned n = 0; n < users->len; n++) {
        LLVMValueRef user = users->pdata[n];
        EACH_OPERAND (i, user) {
            LLVMValueRef mask = LLVMIsAInstruction(LLVMGetOperand(user, i));
            if (!mask || LLVMTypeOf(mask) != r.mask ||
                (!is_logic(&r, mask) && LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user)))
                continue;
            LLVMValueRef lanes = as_lanes(&r, mask);
            ir_before(builder, user);
            LLVMSetOperand(user, i, LLVMBuildICmp(builder, LLVMIntSLT, lanes, LLVMConstNull(r.lanes), ""));
        }
    }
    unit_optimise(&c->unit, "function(adce)");
}
