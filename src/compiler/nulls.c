#include "compiler/nulls.h"

#include "compiler/ir.h"

static bool was_never_set(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsUndef(pointer);
}

/* Zero is a good address in shared and local memory. */
static bool is_null(LLVMValueRef pointer)
{
    return LLVMIsAConstantPointerNull(pointer) && LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == 0;
}

/* LLVM keeps a volatile store, which then faults by itself. */
static bool goes_nowhere(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) && !ir_is_volatile(instruction) &&
           (is_null(ir_address(instruction)) || was_never_set(ir_address(instruction)));
}

void trap_null_stores(LLVMModuleRef module, void (*build_trap)(LLVMBuilderRef builder))
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (store, function)
            if (goes_nowhere(store)) {
                ir_before(builder, store);
                build_trap(builder);
                LLVMInstructionEraseFromParent(store);
            }
}
