/* Leaves the vectoriser fewer kinds of instruction to know: no switch, no marker for the optimiser, no memcpy
 * or memset, no undef but poison, and one kind of vote. The control flow is reducible, and its loops are in
 * LLVM's simplified form.
 *
 *     %votes = call i32 @__heddle_ballot(i32 %mask, i32 1)
 *
 * becomes
 *
 *     %all = call i32 @__heddle_gang_vote(i32 %mask, i1 true)
 *     %votes = and i32 %all, %mask
 *
 * It declines a kernel with an alloca of variable size, or with a call whose effects it does not know. */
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

/* The active lanes are those that vote, so a vote that ignores the mask is the same in all of them. */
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

/* Any call but these is taken for arithmetic, which runs once for a class, and in inactive lanes too. */
static bool is_unknown_effect(LLVMValueRef call)
{
    if (!ir_callee(call) || primitive_of(call) || is_maths_call(call) || ir_is(call, LLVMVoidTypeKind))
        return false;
    LLVMAttributeRef memory = ir_get_attribute(ir_callee(call), LLVMAttributeFunctionIndex, "memory");
    return !memory || LLVMGetEnumAttributeValue(memory) != 0;
}

bool is_arithmetic(LLVMValueRef instruction)
{
    if (!instruction || ir_is(instruction, LLVMVoidTypeKind))
        return false;
    if (LLVMIsACallInst(instruction))
        return ir_callee(instruction) && primitive_kind(instruction) <= KIND_INDEX &&
               !reads_clock(instruction);
    return !ir_address(instruction) && !LLVMIsAPHINode(instruction) && !LLVMIsAAllocaInst(instruction);
}

static bool is_copy(LLVMValueRef call)
{
    return ir_calls(call, "llvm.memset") || ir_calls(call, "llvm.memcpy");
}

static bool is_vote(LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    return primitive == PRIMITIVE_ballot || primitive == PRIMITIVE_active_mask;
}

bool is_unprepared(LLVMValueRef instruction)
{
    return LLVMIsASwitchInst(instruction) || is_copy(instruction) || is_vote(instruction);
}

void prepare_for_gangs(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel) {
        ir_before(builder, instruction);
        define_operands(instruction);
        if (is_marker(instruction))
            LLVMInstructionEraseFromParent(instruction);
        else if (is_copy(instruction))
            expand_copy_as_loop(builder, instruction);
        else if (is_vote(instruction))
            ir_replace(instruction, expand_vote(builder, instruction));
        else if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
            compilation_decline(c, instruction, "it calls alloca with a size that is not constant");
        else if (is_unknown_effect(instruction))
            compilation_decline(c, instruction, "it calls a built-in that has no vector form");
    }
    if (is_from_ptx(c->unit.kernel))
        restate_guards(c);
    unit_optimise(&c->unit, "function(lower-switch,fix-irreducible,loop-simplify)");
    unit_forbid(&c->unit, is_unprepared, "switch, memcpy, memset or ballot");
}
