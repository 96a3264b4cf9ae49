/* Leaves the vectoriser fewer kinds of instruction to know: no switch, no marker for the optimiser, no copy
 * of a stretch of memory, and one kind of vote. */
#include "compiler/cpu/vector/vectoriser.h"

static bool is_marker(LLVMValueRef call)
{
    static const char *const markers[] = {"llvm.lifetime.",  "llvm.assume",   "llvm.experimental.noalias",
                                          "llvm.invariant.", "llvm.prefetch", "llvm.sideeffect"};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++)
        if (ir_calls(call, markers[i]))
            return !LLVMGetFirstUse(call);
    return false;
}

static unsigned copy_unit(LLVMValueRef call, bool fills)
{
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    unsigned unit = MIN(ir_argument_alignment(call, 0), ir_argument_alignment(call, fills ? 0 : 1));
    return length && LLVMConstIntGetZExtValue(length) % 4 == 0 && unit >= 4 ? 4 : 1;
}

void expand_copy_as_loop(LLVMBuilderRef builder, LLVMValueRef call)
{
    bool fills = ir_calls(call, "llvm.memset");
    unsigned unit = copy_unit(call, fills);
    LLVMTypeRef word = ir_int(8 * unit);
    LLVMValueRef source = LLVMGetOperand(call, 1), length = LLVMGetOperand(call, 2);
    LLVMBasicBlockRef before = ir_split_before(call), after = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(ir_context(), after, "copy");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    ir_before(builder, call);
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, length, ""), after, loop);

    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef at = LLVMBuildPhi(builder, LLVMTypeOf(length), "at");
    LLVMValueRef value = fills ? ir_repeat_byte(builder, source, word)
                               : ir_load(builder, word, ir_offset(builder, source, at), unit);
    ir_store(builder, value, ir_offset(builder, LLVMGetOperand(call, 0), at), unit);
    LLVMValueRef next = LLVMBuildAdd(builder, at, ir_constant(LLVMTypeOf(at), unit), "");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, length, ""), loop, after);
    ir_add_incoming(at, LLVMConstNull(LLVMTypeOf(at)), before);
    ir_add_incoming(at, next, loop);
    LLVMInstructionEraseFromParent(call);
}

/* The lanes that are running are those that vote, so a vote of all lanes is the same in all. */
static LLVMValueRef expand_vote(LLVMBuilderRef builder, LLVMValueRef call)
{
    bool names_lanes = primitive_of(call) == PRIMITIVE_ballot;
    LLVMValueRef predicate =
        names_lanes ? LLVMBuildIsNotNull(builder, LLVMGetOperand(call, 1), "") : ir_bool(true);
    LLVMValueRef mask = names_lanes ? LLVMGetOperand(call, 0) : LLVMGetPoison(ir_int(32));
    LLVMValueRef votes = primitive_call(builder, PRIMITIVE_gang_vote, ir_int(32), VALUES(mask, predicate));
    return names_lanes ? LLVMBuildAnd(builder, votes, mask, "") : votes;
}

/* A variable that is only partly set, as by `word = word << 8 | byte`, still has bits that count. */
static void define_operands(LLVMValueRef instruction)
{
    EACH_OPERAND (i, instruction) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsUndef(operand) && !LLVMIsPoison(operand))
            LLVMSetOperand(instruction, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

/* Any call but these is taken for arithmetic, which runs once for a class, and in idle lanes too. */
static bool is_unknown_effect(LLVMValueRef call)
{
    if (!ir_callee(call) || primitive_of(call) || is_maths_call(call) || ir_is(call, LLVMVoidTypeKind))
        return false;
    LLVMAttributeRef memory = ir_get_attribute(ir_callee(call), LLVMAttributeFunctionIndex, "memory");
    return !memory || LLVMGetEnumAttributeValue(memory) != 0;
}

void prepare_for_gangs(struct compilation *c)
{
    if (!c->vectoriser)
        c->vectoriser = g_memdup2(&(struct vectoriser){.request.pieces = 1}, sizeof(struct vectoriser));
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_INSTRUCTION_OF (instruction, c->kernel) {
        enum primitive primitive = primitive_of(instruction);
        ir_before(builder, instruction);
        define_operands(instruction);
        if (is_marker(instruction))
            LLVMInstructionEraseFromParent(instruction);
        else if (ir_calls(instruction, "llvm.memset") || ir_calls(instruction, "llvm.memcpy"))
            expand_copy_as_loop(builder, instruction);
        else if (primitive == PRIMITIVE_ballot || primitive == PRIMITIVE_active_mask)
            ir_replace(instruction, expand_vote(builder, instruction));
        else if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
            compilation_decline(c, instruction, "it calls alloca with a size that is not constant");
        else if (is_unknown_effect(instruction))
            compilation_decline(c, instruction, "it calls a built-in that has no vector form");
    }
    compilation_optimise(c, "function(lower-switch,fix-irreducible,loop-simplify)");
}
