/* Keeps LLVM 22's instcombine from making two folds that are wrong, for the CPU and for PTX.
 * docs/llvm-errata.md lists them. A blocker is a call that does nothing but stand in a fold's way, and none
 * outlasts the passes. */
#include "compiler/core/instcombine.h"

#include "compiler/core/ir.h"

#include <string.h>

#define MASKED_LOAD "llvm.masked.load"
#define BLOCKER "heddle-blocker"

enum { MASK = 1, PASSED_THROUGH = 2, MAX_DISTANCE = 200 };

static LLVMValueRef as_blocker(LLVMValueRef call)
{
    ir_add_attribute(call, LLVMAttributeFunctionIndex, BLOCKER, 0);
    return call;
}

static bool is_blocker(LLVMValueRef value)
{
    return LLVMIsACallInst(value) &&
           LLVMGetCallSiteStringAttribute(value, LLVMAttributeFunctionIndex, BLOCKER, strlen(BLOCKER));
}

/* `select(mask, load under mask, other)` would become a new load where the select was, even if a store lies
 * between (llvm-project issue 215453). That happens only if the select is the load's one user, so the blocker
 * is a second. */
static void block_load_fold(LLVMBuilderRef builder, LLVMValueRef load)
{
    ir_before(builder, LLVMGetNextInstruction(load));
    as_blocker(ir_intrinsic(builder, "llvm.fake.use", NULL, 0, VALUES(load)));
}

static bool may_choose_zero(LLVMValueRef value)
{
    if (!LLVMIsASelectInst(value) && !LLVMIsAPHINode(value))
        return false;
    EACH_OPERAND (i, value) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        LLVMBool is_inexact = false;
        if (LLVMIsAConstantAggregateZero(operand) ||
            (LLVMIsAConstantFP(operand) && LLVMConstRealGetDouble(operand, &is_inexact) == 0))
            return true;
    }
    return false;
}

static bool changes_precision(LLVMValueRef value)
{
    return LLVMIsAFPExtInst(value) || LLVMIsAFPTruncInst(value);
}

/* `x < 0 ? 0 : (double)x` would be taken for a maximum, and rebuilt with a comparison that loses the sign of
 * -0 (llvm-project issue 157254). So a blocker parts the conversion from the choice, whichever comes first.
 * Users share one, as a phi must have one value for each block. */
static void block_operand_fold(LLVMBuilderRef builder, LLVMValueRef user, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(user, index);
    LLVMValueRef next = LLVMIsAPHINode(value) ? ir_first_after_phis(LLVMGetInstructionParent(value))
                                              : LLVMGetNextInstruction(value);
    ir_before(builder, next);
    if (!is_blocker(next) || LLVMGetOperand(next, 0) != value)
        next = as_blocker(
            ir_intrinsic(builder, "llvm.arithmetic.fence", TYPES(LLVMTypeOf(value)), VALUES(value)));
    LLVMSetOperand(user, index, next);
}

static void add_blockers(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (ir_calls(instruction, MASKED_LOAD))
        block_load_fold(builder, instruction);
    else if (changes_precision(instruction) && may_choose_zero(LLVMGetOperand(instruction, 0)))
        block_operand_fold(builder, instruction, 0);
    else if (may_choose_zero(instruction))
        EACH_OPERAND (i, instruction)
            if (changes_precision(LLVMGetOperand(instruction, i)))
                block_operand_fold(builder, instruction, i);
}

static bool may_write(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) || LLVMIsAFenceInst(instruction) || ir_is_atomic(instruction) ||
           (LLVMIsACallInst(instruction) && !ir_calls(instruction, MASKED_LOAD));
}

static bool may_sink(LLVMValueRef load, LLVMValueRef user)
{
    LLVMValueRef next = load;
    for (unsigned i = 0; i < MAX_DISTANCE && next && next != user && !may_write(next); i++)
        next = LLVMGetNextInstruction(next);
    return next == user;
}

/* The fold of a select into a load, where it is sound. It saves a blend. */
static void fold_select(LLVMBuilderRef builder, LLVMValueRef select)
{
    LLVMValueRef load = LLVMGetOperand(select, 1);
    if (!ir_calls(load, MASKED_LOAD) || LLVMGetOperand(load, MASK) != LLVMGetOperand(select, 0) ||
        !ir_has_one_use(load) || !may_sink(load, select))
        return;
    ir_before(builder, select);
    LLVMInstructionRemoveFromParent(load);
    LLVMInsertIntoBuilder(builder, load);
    LLVMSetOperand(load, PASSED_THROUGH, LLVMGetOperand(select, 2));
    ir_replace(select, load);
}

static void remove_blocker(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (is_blocker(instruction) && LLVMGetFirstUse(instruction))
        ir_replace(instruction, LLVMGetOperand(instruction, 0));
    else if (is_blocker(instruction))
        LLVMInstructionEraseFromParent(instruction);
    else if (LLVMIsASelectInst(instruction))
        fold_select(builder, instruction);
}

static void visit(LLVMModuleRef module, void (*action)(LLVMBuilderRef builder, LLVMValueRef instruction))
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (instruction, function)
            action(builder, instruction);
}

LLVMErrorRef run_passes_without_bad_folds(LLVMModuleRef module, const char *passes,
                                          LLVMTargetMachineRef machine, LLVMPassBuilderOptionsRef options)
{
    bool combines = strstr(passes, "instcombine") || strstr(passes, "default<");
    if (combines)
        visit(module, add_blockers);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    if (combines)
        visit(module, remove_blocker);
    return error;
}
