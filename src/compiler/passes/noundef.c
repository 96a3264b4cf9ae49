/* The pass "drop-noundef" lets device code pass and return values that were never set.
 *
 *     define noundef i32 @pass_on(i32 noundef %x)     =>     define i32 @pass_on(i32 %x)
 *
 * It is common for one lane to set a variable, and for a shuffle to hand it to the others, which pass theirs
 * unset. Clang marks arguments and results `noundef`, from which LLVM would conclude that no lane ever skips
 * the assignment. A kernel's own parameters keep the mark, as the launch sets them all.
 *
 * Needs: the device library linked, and nothing optimised yet. */
#include "compiler/passes/passes.h"

static void unmark(LLVMValueRef function_or_call, unsigned parameters, bool result_too)
{
    for (unsigned i = result_too ? LLVMAttributeReturnIndex : 1; i <= parameters; i++)
        ir_remove_attribute(function_or_call, i, "noundef");
}

void drop_noundef(struct unit *unit)
{
    EACH_FUNCTION (function, unit->module) {
        bool is_kernel =
            function == unit->kernel || LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
        if (!is_kernel && !LLVMGetIntrinsicID(function))
            unmark(function, LLVMCountParams(function), !LLVMIsDeclaration(function));
        EACH_INSTRUCTION_OF (call, function)
            if (ir_callee(call))
                unmark(call, LLVMGetNumArgOperands(call), !LLVMIsDeclaration(ir_callee(call)));
    }
}
