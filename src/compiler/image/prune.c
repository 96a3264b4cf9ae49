/* Removes what neither a kernel nor a variable that the host can name reaches, so that it takes no room and
 * causes no error. Clang's annotations go too, once the __managed__, __constant__ and on-chip variables are
 * noted. */
#include "compiler/image/packing.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static void read_annotations(struct packing *packing, LLVMValueRef annotations)
{
    LLVMValueRef list = LLVMGetInitializer(annotations);
    for (int i = 0; i < LLVMGetNumOperands(list); i++) {
        LLVMValueRef target = LLVMGetOperand(LLVMGetOperand(list, i), 0);
        LLVMValueRef text = LLVMGetInitializer(LLVMGetOperand(LLVMGetOperand(list, i), 1));
        while (LLVMIsAConstantExpr(target))
            target = LLVMGetOperand(target, 0);
        size_t length = 0;
        const char *note = LLVMIsAConstantDataArray(text) ? LLVMGetAsString(text, &length) : "";
        if (strcmp(note, MANAGED_NOTE) == 0)
            g_hash_table_add(packing->managed, g_strdup(ir_name(target)));
        else if (strcmp(note, CONSTANT_NOTE) == 0)
            add_note(target, note);
        else if (g_str_has_prefix(note, "bang."))
            LLVMSetSection(target, note);
    }
}

static void delete_global(LLVMModuleRef module, const char *name)
{
    LLVMValueRef global = LLVMGetNamedGlobal(module, name);
    if (global)
        LLVMDeleteGlobal(global);
}

/* The module is the whole program now, so no definition can be replaced by another. */
static void settle_linkage(LLVMValueRef global, bool is_root)
{
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAppendingLinkage)
        return;
    LLVMSetComdat(global, NULL);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    if (is_root)
        LLVMSetLinkage(global, LLVMExternalLinkage);
    else if (LLVMGetLinkage(global) != LLVMPrivateLinkage)
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

static bool is_from_headers(LLVMValueRef kernel)
{
    return g_str_has_prefix(ir_name(kernel), "_ZN8__heddle");
}

/* Clang marks the variables that the host registers as externally initialised. A static __constant__ with no
 * value, other than an empty struct, must be meant for the host too, which finds it through the driver API.
 */
static bool host_may_write(LLVMModuleRef module, LLVMValueRef global)
{
    LLVMValueRef value = LLVMGetInitializer(global);
    if (address_space_of(global) == NVVM_CONSTANT && value && LLVMIsNull(value) &&
        LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMTypeOf(value)) > 1)
        LLVMSetExternallyInitialized(global, true);
    return LLVMIsExternallyInitialized(global) && address_space_of(global) != NVVM_SHARED;
}

void packing_prune(struct packing *packing)
{
    LLVMModuleRef module = packing->unit.module;
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (annotations)
        read_annotations(packing, annotations);
    EACH_GLOBAL (global, module)
        if (has_note(global, MANAGED_NOTE))
            g_hash_table_add(packing->managed, g_strdup(ir_name(global)));
    delete_global(module, "llvm.global.annotations");
    delete_global(module, "llvm.compiler.used");
    delete_global(module, "llvm.used");

    /* A call through such a slot of a vtable is then a call through a null pointer, which faults. */
    static const char *const empty_slots[] = {"__cxa_pure_virtual", "__cxa_deleted_virtual"};
    for (size_t i = 0; i < G_N_ELEMENTS(empty_slots); i++) {
        LLVMValueRef slot = LLVMGetNamedFunction(module, empty_slots[i]);
        if (slot && LLVMIsDeclaration(slot))
            LLVMReplaceAllUsesWith(slot, LLVMConstNull(LLVMTypeOf(slot)));
    }

    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        settle_linkage(f, defines_kernel(f) && !is_from_headers(f));
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
        settle_linkage(g, host_may_write(module, g));

    /* A variadic function gets its extra arguments in one buffer, as on a GPU, so that no target need know of
     * them. */
    LLVMParseCommandLineOptions(2, (const char *[]){"", "--expand-variadics-override=lowering"}, NULL);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, "globaldce,expand-variadics", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (defines_kernel(f))
            settle_linkage(f, true);
}
