/* Makes a store trap if its pointer is plainly null, or was never set, as nvcc does. LLVM would delete the
 * store with all that leads to it, and the launch would succeed.
 *
 *     store i32 1, ptr null      =>      call void @llvm.trap(), or the target's own spelling of that
 *
 * Needs: local pointers in registers, and no simplifycfg or instcombine since. */
#include "compiler/passes/passes.h"

static bool was_never_set(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsUndef(pointer);
}

/* Zero is a good address in shared and local memory. */
static bool is_null(LLVMValueRef pointer)
{
    return LLVMIsAConstantPointerNull(pointer) && address_space_of(pointer) == NVVM_GENERIC;
}

/* LLVM keeps a volatile store, which then faults by itself. */
static bool goes_nowhere(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) && !ir_is_volatile(instruction) &&
           (is_null(ir_address(instruction)) || was_never_set(ir_address(instruction)));
}

void trap_null_stores(LLVMModuleRef module, void (*trap)(LLVMBuilderRef builder))
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (store, function)
            if (goes_nowhere(store)) {
                ir_before(builder, store);
                trap(builder);
                LLVMInstructionEraseFromParent(store);
            }
}
