/* Links what the module needs of the GPU's device library, and makes all functions agree on the target, as
 * LLVM inlines only among those that do. */
#include "common/home.h"
#include "compiler/nvptx/translation.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

static LLVMModuleRef open_library(void)
{
    g_autofree char *path = home_path("device-nvidia.bc");
    g_autofree char *problem = NULL;
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef library = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &problem) ||
        LLVMGetBitcodeModuleInContext2(ir_context(), bitcode, &library))
        translation_fail("cannot read %s; install Heddle again", path);
    /* The linker reads and takes a link-once function only if something calls it. */
    EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    return library;
}

static void adopt(LLVMValueRef function)
{
    static const char *const foreign[] = {"target-cpu", "target-features", "frame-pointer", "no-builtins"};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, foreign[i]);
    if (!translation_is_kernel(function))
        LLVMSetLinkage(function, LLVMInternalLinkage);
}

void ptx_link_library(struct translation *t)
{
    translation_optimise(t, "globaldce");
    if (LLVMLinkModules2(t->module, open_library()))
        translation_fail("cannot link the device library; install Heddle again");
    EACH_FUNCTION (function, t->module)
        if (!LLVMIsDeclaration(function))
            adopt(function);
        else if (g_str_equal(ir_name(function), "__heddle_await_children") && LLVMGetFirstUse(function))
            translation_fail(
                "a kernel calls cudaDeviceSynchronize, which CUDA 12 removed; use a tail launch");
        else if (g_str_has_prefix(ir_name(function), "__heddle_") && LLVMGetFirstUse(function))
            translation_fail("it uses %s, which only the CPU has", ir_name(function));
}
