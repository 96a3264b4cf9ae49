/* Reports at build time what no launch could run: undefined names and inline assembly. Needs: a pruned
 * module. */
#include "compiler/image/packing.h"

#include <string.h>

/* Names that each target defines. */
static bool is_supplied(LLVMValueRef global)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim", "vprintf", NULL};
    const char *name = packing_name(global);
    return g_str_has_prefix(name, "llvm.") || g_str_has_prefix(name, "__heddle_") ||
           g_strv_contains(names, name) || packing_space(global) == PACKING_SHARED_SPACE;
}

/* An instruction that uses `value`, if need be through constants; NULL if only initialisers do. */
static LLVMValueRef find_use(LLVMValueRef value)
{
    LLVMValueRef found = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use && !found; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            found = user;
        else if (!LLVMIsAGlobalValue(user))
            found = find_use(user);
    }
    return found;
}

static void check_defined(struct packing *packing, LLVMValueRef global)
{
    if (!LLVMIsDeclaration(global) || is_supplied(global))
        return;
    g_autofree char *name = packing_source_name(global);
    packing_error(packing, find_use(global),
                  "undefined device %s '%s'; if another file defines it, compile both with %s and link both",
                  LLVMIsAFunction(global) ? "function" : "variable", name,
                  packing->header.dialect == IMAGE_CUDA ? "-rdc=true" : "-fgpu-rdc");
}

static void check_assembly(struct packing *packing, LLVMValueRef call, GHashTable *reported)
{
    LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(call));
    if (!assembly)
        return;
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    g_autofree char *line = g_strstrip(g_strdelimit(g_strndup(text, length), "\n\r\t", ' '));
    bool is_sync = packing->header.dialect == IMAGE_BANG &&
                   g_regex_match_simple("^(sync[.a-z]*;? *)+$", line, G_REGEX_RAW, 0);
    if (*line && !is_sync && g_hash_table_add(reported, assembly))
        packing_error(packing, call, "inline assembly is not supported in device code: \"%s\"", line);
}

void packing_check(struct packing *packing)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    for (LLVMValueRef g = LLVMGetFirstGlobal(packing->module); g; g = LLVMGetNextGlobal(g))
        check_defined(packing, g);
    for (LLVMValueRef f = LLVMGetFirstFunction(packing->module); f; f = LLVMGetNextFunction(f)) {
        check_defined(packing, f);
        for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
            for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
                if (LLVMIsACallInst(i))
                    check_assembly(packing, i, reported);
    }
}
