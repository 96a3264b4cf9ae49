/* Reports at build time what no launch could run: undefined names and inline PTX that the CPU does not know.
 * Needs: a pruned module. */
#include "compiler/core/source.h"
#include "compiler/image/packing.h"
#include "compiler/passes/passes.h"
#include "compiler/ptx_reader/reader.h"

#include <string.h>

/* Names that each target defines. */
static bool is_supplied(LLVMValueRef global)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim", "vprintf", NULL};
    const char *name = ir_name(global);
    return g_str_has_prefix(name, "llvm.") || g_str_has_prefix(name, "__heddle_") ||
           g_str_has_prefix(name, PTX_LIBRARY_PREFIX) || g_strv_contains(names, name) ||
           address_space_of(global) == NVVM_SHARED;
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
    g_autofree char *name = source_name(global);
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

static void report_ptx(LLVMValueRef call, const char *problem, bool suits_gpu, void *data)
{
    struct packing *packing = data;
    g_autofree char *place = source_place(call);
    if (!suits_gpu)
        packing_error(packing, call, "%s", problem);
    else if (!(packing->header.flags & IMAGE_ALTERNATIVE))
        g_printerr("%s: warning: this will not run on the CPU: %s\n", place, problem);
}

void packing_check(struct packing *packing)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    bool is_bang = packing->header.dialect == IMAGE_BANG;
    EACH_GLOBAL (global, packing->unit.module)
        check_defined(packing, global);
    EACH_FUNCTION (function, packing->unit.module) {
        check_defined(packing, function);
        EACH_INSTRUCTION_OF (call, function)
            if (is_bang && assembly_of(call) && g_hash_table_add(checked, assembly_of(call)))
                check_bang_assembly(packing, call);
    }
    if (!is_bang)
        check_inline_ptx(packing->unit.module, report_ptx, packing);
}
