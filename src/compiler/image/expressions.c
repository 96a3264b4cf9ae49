/* Notes the kernel or the variable that each of NVRTC's name expressions points to. The variables that hold
 * them stay, so that their targets do, but never clash with another file's in a link. */
#include "compiler/image/packing.h"

#include <string.h>

static const char *name_of_target(LLVMValueRef variable)
{
    LLVMValueRef target = LLVMGetInitializer(variable);
    while (target && LLVMIsAConstantExpr(target))
        target = LLVMGetOperand(target, 0);
    bool is_named =
        target && (LLVMIsAFunction(target) ? defines_kernel(target) : !!LLVMIsAGlobalVariable(target));
    return is_named && LLVMGetLinkage(target) != LLVMPrivateLinkage ? ir_name(target) : "";
}

void packing_expressions(struct packing *packing)
{
    for (size_t number = 0;; number++) {
        g_autofree char *name = g_strdup_printf(IMAGE_EXPRESSION_VARIABLE, number);
        LLVMValueRef variable = LLVMGetNamedGlobal(packing->unit.module, name);
        if (!variable)
            return;
        const char *target = name_of_target(variable);
        g_byte_array_append(packing->sections[IMAGE_NAMED], (const guint8 *)target, strlen(target) + 1);
        LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
}
