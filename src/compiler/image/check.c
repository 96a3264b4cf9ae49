/* Reports at build time what no launch could run: undefined names and inline PTX that the CPU does not know.
 * Needs: a pruned module. */
#include "compiler/assembly/assembly.h"
#include "compiler/image/packing.h"
#include "compiler/source.h"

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

static void check_bang_assembly(struct packing *packing, LLVMValueRef call)
{
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly_of(call), &length);
    g_autofree char *line = g_strstrip(g_strdelimit(g_strndup(text, length), "\n\r\t", ' '));
    if (!g_regex_match_simple("^(sync[.a-z]*;? *)*$", line, G_REGEX_RAW, 0))
        packing_error(packing, call, "inline assembly is not supported in device code: \"%s\"", line);
}

/* Translates it, only to see whether that works. */
static void check_ptx(struct packing *packing, struct assembler *assembler, LLVMValueRef call)
{
    struct assembly assembly = assembler_translate(assembler, call);
    if (assembly.suits_gpu && packing->header.flags & IMAGE_ALTERNATIVE)
        return;
    if (assembly.suits_gpu) {
        g_autofree char *place = source_place(call);
        g_printerr("%s: warning: this will not run on the CPU: %s\n", place, assembly.problem);
    } else if (assembly.problem) {
        packing_error(packing, call, "%s", assembly.problem);
    }
}

void packing_check(struct packing *packing)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    LLVMModuleRef scratch = LLVMModuleCreateWithNameInContext("", ir_context());
    LLVMSetDataLayout(scratch, LLVMGetDataLayoutStr(packing->module));
    struct assembler *assembler = assembler_new(packing->module, scratch);
    EACH_GLOBAL (global, packing->module)
        check_defined(packing, global);
    EACH_FUNCTION (function, packing->module) {
        check_defined(packing, function);
        EACH_INSTRUCTION_OF (call, function) {
            if (!assembly_of(call) || !g_hash_table_add(checked, assembly_of(call)))
                continue;
            if (packing->header.dialect == IMAGE_BANG)
                check_bang_assembly(packing, call);
            else
                check_ptx(packing, assembler, call);
        }
    }
    assembler_free(assembler);
    LLVMDisposeModule(scratch);
}
