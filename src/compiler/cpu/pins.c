/* Keeps masked loads in their places. LLVM 22's instcombine folds `select(mask, load under mask, other)` into
 * a new load where the select was, even if a store lies between (llvm-project issue 215453). It does so only
 * if the select is the load's one user, so while it runs each load has a second: a pin. */
#include "compiler/cpu/compilation.h"

#define MASKED_LOAD "llvm.masked.load"
#define PIN "llvm.fake.use"

enum { MASK = 1, PASSED_THROUGH = 2, MAX_DISTANCE = 200 };

bool pin_masked_loads(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    bool has_pins = false;
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (load, function)
            if (ir_calls(load, MASKED_LOAD)) {
                ir_before(builder, LLVMGetNextInstruction(load));
                ir_intrinsic(builder, PIN, NULL, 0, VALUES(load));
                has_pins = true;
            }
    return has_pins;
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

/* The same fold, where it is sound. It saves a blend. */
static void fold_select(LLVMBuilderRef builder, LLVMValueRef select)
{
    LLVMValueRef load = LLVMGetOperand(select, 1);
    if (!ir_calls(load, MASKED_LOAD) || LLVMGetOperand(load, MASK) != LLVMGetOperand(select, 0) ||
        LLVMGetNextUse(LLVMGetFirstUse(load)) || !may_sink(load, select))
        return;
    ir_before(builder, select);
    LLVMInstructionRemoveFromParent(load);
    LLVMInsertIntoBuilder(builder, load);
    LLVMSetOperand(load, PASSED_THROUGH, LLVMGetOperand(select, 2));
    ir_replace(select, load);
}

void unpin_masked_loads(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (ir_calls(instruction, PIN))
                LLVMInstructionEraseFromParent(instruction);
            else if (LLVMIsASelectInst(instruction))
                fold_select(builder, instruction);
}
