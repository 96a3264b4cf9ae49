/* Links what a module needs of one of Heddle's bitcode libraries: the work of each target's pass "library",
 * and a part of "inline-ptx". The functions that it adds are link-once, for the caller to make internal. */
#include "common/home.h"
#include "compiler/passes/passes.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

void link_library(struct unit *unit, const char *name)
{
    g_autofree char *path = home_path(name);
    g_autofree char *problem = NULL;
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef library = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &problem) ||
        LLVMGetBitcodeModuleInContext2(ir_context(), bitcode, &library)) {
        unit_fail(unit, "cannot read %s; install Heddle again", path);
        return;
    }
    /* The linker reads and takes a link-once function only if something calls it. */
    EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    EACH_GLOBAL (global, library)
        if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
            LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
    LLVMSetTarget(library, LLVMGetTarget(unit->module));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(unit->module));
    if (LLVMLinkModules2(unit->module, library))
        unit_fail(unit, "cannot link %s", path);
}
