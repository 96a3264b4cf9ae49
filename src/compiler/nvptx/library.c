/* The pass "library" links what the module needs of the GPU's device library, which defines the primitives
 * that are left.
 *
 *     declare i32 @__heddle_thread_x()     =>     a function that returns llvm.nvvm.read.ptx.sreg.tid.x()
 *
 * A primitive that only the CPU has is an error here, so none is undefined afterwards. All functions are made
 * to agree on the target, as LLVM inlines only among those that do.
 *
 * Needs: all passes that add calls of primitives done. */
#include "compiler/nvptx/passes.h"

static void adopt(const struct ptx_target *t, LLVMValueRef function)
{
    static const char *const foreign[] = {"target-cpu", "target-features", "frame-pointer", "no-builtins"};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, foreign[i]);
    bool is_exported = nvptx_is_relocatable(t) && LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage;
    if (!defines_kernel(function) && !is_exported)
        LLVMSetLinkage(function, LLVMInternalLinkage);
}

void nvptx_link_library(struct ptx_target *t)
{
    unit_optimise(&t->unit, "globaldce");
    link_library(&t->unit, "device-nvidia.bc");
    EACH_FUNCTION (function, t->unit.module)
        if (!LLVMIsDeclaration(function))
            adopt(t, function);
        else if (g_str_equal(ir_name(function), "__heddle_await_children") && LLVMGetFirstUse(function))
            nvptx_fail("a kernel calls cudaDeviceSynchronize, which CUDA 12 removed; use a tail launch");
        else if (g_str_has_prefix(ir_name(function), "__heddle_") && LLVMGetFirstUse(function))
            nvptx_fail("it uses %s, which only the CPU has", ir_name(function));
}
