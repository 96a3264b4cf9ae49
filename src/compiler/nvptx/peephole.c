/* The pass "peephole" rewrites two things that LLVM's optimiser leaves in a form that suits a CPU. A small,
 * aligned copy moves sixteen bytes at a time, and a choice between two conditions has one branch:
 *
 *     memcpy(align 16 %to, align 16 %from, 32)     =>     two loads and two stores of <4 x i32>
 *
 *     if (a) { if (b) goto then; }                 =>     if (select(a, b, c)) goto then;
 *     else   { if (c) goto then; }
 *
 * Needs: optimised code. */
#include "compiler/nvptx/passes.h"

enum { WIDEST_ACCESS = 16, MAX_ACCESSES = 16, MAX_SPECULATED = 6 };

/* LLVM would copy a float4 as two halves, and a warp would then touch each cache line twice. */
static void widen_copy(LLVMBuilderRef builder, LLVMValueRef call, bool is_fill)
{
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1),
                 length = LLVMGetOperand(call, 2);
    if (!LLVMIsAConstantInt(length) || !LLVMIsNull(LLVMGetOperand(call, 3)) ||
        ir_argument_alignment(call, 0) < WIDEST_ACCESS ||
        (!is_fill && ir_argument_alignment(call, 1) < WIDEST_ACCESS))
        return;
    uint64_t bytes = LLVMConstIntGetZExtValue(length), count = bytes / WIDEST_ACCESS;
    if (bytes % WIDEST_ACCESS != 0 || count > MAX_ACCESSES)
        return;
    ir_before(builder, call);
    LLVMValueRef pieces[MAX_ACCESSES];
    for (uint64_t i = 0; i < count; i++)
        pieces[i] = is_fill ? ir_splat(builder, ir_repeat_byte(builder, from, ir_int(32)), 4)
                            : ir_load(builder, LLVMVectorType(ir_int(32), 4),
                                      ir_offset(builder, from, ir_int64(i * WIDEST_ACCESS)), WIDEST_ACCESS);
    for (uint64_t i = 0; i < count; i++)
        ir_store(builder, pieces[i], ir_offset(builder, to, ir_int64(i * WIDEST_ACCESS)), WIDEST_ACCESS);
    LLVMInstructionEraseFromParent(call);
}

static bool is_two_way_branch(LLVMValueRef terminator)
{
    return LLVMIsABranchInst(terminator) && LLVMIsConditional(terminator) &&
           LLVMGetSuccessor(terminator, 0) != LLVMGetSuccessor(terminator, 1);
}

static bool is_cheap_and_safe(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    bool divides = opcode >= LLVMUDiv && opcode <= LLVMFRem;
    return LLVMIsACmpInst(instruction) || LLVMIsACastInst(instruction) || LLVMIsASelectInst(instruction) ||
           (LLVMIsABinaryOperator(instruction) && !divides);
}

/* Returns the branch of a block that has one predecessor, and does no more than work out where to go. */
static LLVMValueRef speculatable_branch(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    unsigned count = 0;
    if (!is_two_way_branch(branch) || LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block))))
        return NULL;
    EACH_INSTRUCTION (instruction, block)
        if (instruction != branch && (!is_cheap_and_safe(instruction) || ++count > MAX_SPECULATED))
            return NULL;
    return branch;
}

static bool have_same_successors(LLVMValueRef first, LLVMValueRef second)
{
    for (unsigned i = 0; i < 2; i++) {
        LLVMBasicBlockRef target = LLVMGetSuccessor(first, i);
        if (target != LLVMGetSuccessor(second, 0) && target != LLVMGetSuccessor(second, 1))
            return false;
        EACH_PHI (phi, target)
            if (ir_incoming(phi, LLVMGetInstructionParent(first)) !=
                ir_incoming(phi, LLVMGetInstructionParent(second)))
                return false;
    }
    return true;
}

/* `if (a ? b : c)` is three branches, at each of which a warp may split. With a select it is one. The first
 * arm takes over the work of the second, which is left unreachable. */
static void merge_branches(LLVMBuilderRef builder, LLVMValueRef head)
{
    LLVMValueRef first = speculatable_branch(LLVMGetSuccessor(head, 0)),
                 second = speculatable_branch(LLVMGetSuccessor(head, 1));
    if (!first || !second || !have_same_successors(first, second))
        return;
    ir_before(builder, first);
    EACH_INSTRUCTION (instruction, LLVMGetInstructionParent(second))
        if (instruction != second) {
            LLVMInstructionRemoveFromParent(instruction);
            LLVMInsertIntoBuilder(builder, instruction);
        }
    LLVMValueRef other = LLVMGetCondition(second);
    if (LLVMGetSuccessor(first, 0) != LLVMGetSuccessor(second, 0))
        other = LLVMBuildNot(builder, other, "");
    LLVMSetCondition(first,
                     LLVMBuildSelect(builder, LLVMGetCondition(head), LLVMGetCondition(first), other, ""));
    LLVMSetCondition(second, ir_bool(true));
    LLVMSetSuccessor(head, 1, LLVMGetSuccessor(head, 0));
}

void nvptx_peephole(struct ptx_target *t)
{
    /* Clang gives `*(float4 *)&tile[i]` the tile's alignment. LLVM works out a better one, but not across a
     * cast between address spaces. */
    unit_optimise(&t->unit, "function(infer-address-spaces,instcombine<no-verify-fixpoint>)");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, t->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (ir_calls(instruction, "llvm.memcpy") || ir_calls(instruction, "llvm.memset"))
                widen_copy(builder, instruction, ir_calls(instruction, "llvm.memset"));
    EACH_FUNCTION (function, t->unit.module)
        EACH_BLOCK (block, function)
            if (is_two_way_branch(LLVMGetBasicBlockTerminator(block)))
                merge_branches(builder, LLVMGetBasicBlockTerminator(block));
    unit_optimise(&t->unit, "function(simplifycfg,instsimplify)");
}
