/* Chooses the card and the version that the PTX names. NVIDIA's driver refuses a whole module over one
 * instruction that is newer than either, and a module that names more than the card or the driver knows. So
 * both start as low as the flags allow, and the pass "target" raises them to what the code holds, by
 * requirements.def. It changes no IR.
 *
 *     asm("membar.gl;")              .version 7.8, .target sm_75
 *     asm("fence.proxy.async;")      .version 8.0, .target sm_90
 *
 * Needs: optimised code, so that an instruction which is never reached asks for nothing. */
#include "compiler/nvptx/passes.h"

#include <string.h>

enum {
    TURING = 75,
    LEAST_VERSION = 78,
    SPECIFIC_VERSION = 80,
    LARGE_PARAMETERS_VERSION = 81,
    SMALL_PARAMETER_BYTES = 4096
};

/* Of the same card, sm_90a ranks above sm_90. */
#define SPECIFIC(card) card, .is_specific = true

static const struct {
    int card;
    bool is_specific;
    int version;
    const char *pattern;
} requirements[] = {
#define REQUIRES(least_card, least_version, text) {least_card, .version = (least_version), .pattern = (text)},
#include "compiler/nvptx/requirements.def"
#undef REQUIRES
};

static void open_machine(struct ptx_target *t)
{
    g_autofree char *card = g_strdup_printf("sm_%d%s", t->architecture, t->is_specific ? "a" : "");
    g_autofree char *version = g_strdup_printf("+ptx%d", t->version);
    t->unit.machine =
        LLVMCreateTargetMachine(LLVMGetTargetFromName("nvptx64"), "nvptx64-nvidia-cuda", card, version,
                                LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault);
}

/* Heddle's nvcc marks every function with its file's flags, so that they outlast a device link. The module
 * takes the oldest card. */
void nvptx_open_target(struct ptx_target *t)
{
    t->architecture = G_MAXINT;
    EACH_FUNCTION (function, t->unit.module)
        if (defines_kernel(function) ||
            (nvptx_is_relocatable(t) && nvptx_setting(function, "heddle-architecture"))) {
            const char *named = nvptx_setting(function, "heddle-architecture");
            t->architecture = MIN(t->architecture, named ? (int)strtol(named, NULL, 10) : TURING);
            t->is_specific |= named && g_str_has_suffix(named, "a");
        }
    if (t->architecture == G_MAXINT)
        t->architecture = TURING;
    t->version = t->is_specific ? SPECIFIC_VERSION : LEAST_VERSION;

    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    open_machine(t);
}

/* An instruction's name is the first word of a statement, after any label or guard. */
static void add_names(GHashTable *names, const GRegex *name, LLVMValueRef assembly)
{
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(name, text, (gssize)length, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(names, g_match_info_fetch(match, 0));
}

/* LLVM writes only what its target has, but for the intrinsics of the tensor cores. */
static GHashTable *find_names(LLVMModuleRef module)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) name = g_regex_new("(?://.*|/\\*(?s).*?\\*/)(*SKIP)(*FAIL)|"
                                         "\\b[a-z][a-z0-9]*(?:\\.[\\w:]+)+|"
                                         "%(?:n?cluster|is_explicit_cluster|\\w+_smem|current_graph)\\w*",
                                         G_REGEX_RAW, 0, NULL);
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (call, function)
            if (assembly_of(call))
                add_names(names, name, assembly_of(call));
            else if (ir_calls(call, "llvm.nvvm.wmma."))
                g_hash_table_add(names, g_strdup(ir_name(ir_callee(call))));
    return names;
}

static gboolean is_match(void *name, void *value G_GNUC_UNUSED, void *pattern)
{
    return g_regex_match(pattern, name, 0, NULL);
}

void nvptx_raise_target(struct ptx_target *t)
{
    g_autoptr(GHashTable) names = find_names(t->unit.module);
    for (size_t i = 0; i < G_N_ELEMENTS(requirements) && g_hash_table_size(names) > 0; i++) {
        g_autoptr(GRegex) pattern = g_regex_new(requirements[i].pattern, G_REGEX_RAW, 0, NULL);
        if (!g_hash_table_find(names, is_match, pattern))
            continue;
        t->architecture = MAX(t->architecture, requirements[i].card);
        t->is_specific |= requirements[i].is_specific;
        t->version = MAX(t->version, requirements[i].version);
    }
    for (size_t i = 0; i < t->image->kernel_count; i++)
        if (t->image->kernels[i].parameter_bytes > SMALL_PARAMETER_BYTES)
            t->version = MAX(t->version, LARGE_PARAMETERS_VERSION);
    LLVMDisposeTargetMachine(t->unit.machine);
    open_machine(t);
}
