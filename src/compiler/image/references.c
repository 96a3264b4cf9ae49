/* Makes each texture<> and surface<> variable an ordinary one that holds an object, as api/references.c has
 * it. Clang leaves them as opaque handles, which LLVM would pass on to PTX. */
#include "compiler/core/ir.h"
#include "compiler/image/packing.h"

#include <string.h>

static void make_ordinary(LLVMValueRef annotation)
{
    unsigned length = 0;
    const char *key = LLVMGetMDString(LLVMGetOperand(annotation, 1), &length);
    LLVMValueRef variable = LLVMGetOperand(annotation, 0);
    if (!key || !variable || (strncmp(key, "texture", length) != 0 && strncmp(key, "surface", length) != 0))
        return;
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(variable));
    LLVMReplaceMDNodeOperandWith(annotation, 1, LLVMMDStringInContext2(context, "object", strlen("object")));
    LLVMSetAlignment(variable, sizeof(uint64_t));
    if (!LLVMIsDeclaration(variable)) {
        LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
        LLVMSetExternallyInitialized(variable, true);
    }
}

void packing_plain_references(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) annotations = ir_named_metadata(module, "nvvm.annotations");
    for (unsigned i = 0; i < annotations->len; i++)
        make_ordinary(annotations->pdata[i]);

    LLVMValueRef handle = LLVMGetNamedFunction(module, "llvm.nvvm.texsurf.handle.internal.p1");
    if (!handle)
        return;
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    EACH_USE (use, handle) {
        LLVMValueRef call = LLVMGetUser(use);
        ir_before(builder, call);
        LLVMValueRef variable = LLVMBuildAddrSpaceCast(
            builder, LLVMGetOperand(call, 0), LLVMPointerTypeInContext(LLVMGetModuleContext(module), 0), "");
        ir_replace(call, ir_load(builder, LLVMTypeOf(call), variable, sizeof(uint64_t)));
    }
    LLVMDeleteFunction(handle);
}
