/* The pass "modules" parses a program's modules and links them. One that was added lazily supplies only what
 * the others lack. Any libdevice is left out: NVIDIA's is code that its compiler has built. */
#include "compiler/core/nvvm.h"
#include "compiler/nvvm_reader/reader.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

enum { NVVM_MAJOR_VERSION = 2, LIBDEVICE_FUNCTIONS = 250 };

static bool is_libdevice(LLVMModuleRef module)
{
    unsigned count = 0;
    EACH_FUNCTION (function, module)
        count += !LLVMIsDeclaration(function) && g_str_has_prefix(ir_name(function), "__nv_");
    return count > LIBDEVICE_FUNCTIONS;
}

static void check_version(struct unit *unit, LLVMModuleRef module, const char *name)
{
    g_autoptr(GPtrArray) versions = ir_named_metadata(module, "nvvmir.version");
    for (unsigned i = 0; i < versions->len; i++) {
        LLVMValueRef node = versions->pdata[i];
        LLVMValueRef major = LLVMGetNumOperands(node) ? LLVMIsAConstantInt(LLVMGetOperand(node, 0)) : NULL;
        if (!major || LLVMConstIntGetZExtValue(major) != NVVM_MAJOR_VERSION)
            unit_fail(unit, "%s: error: incompatible IR detected: only version %d of NVVM IR is supported",
                      name, NVVM_MAJOR_VERSION);
    }
}

static void check(struct unit *unit, LLVMModuleRef module, const char *name)
{
    const char *triple = LLVMGetTarget(module);
    g_autofree char *fault = NULL;
    check_version(unit, module, name);
    if (*triple && !g_str_has_prefix(triple, "nvptx64"))
        unit_fail(unit, "%s: error: Invalid target triple '%s'; it must be nvptx64-*-cuda", name, triple);
    if (LLVMPointerSize(LLVMGetModuleDataLayout(module)) != sizeof(uint64_t))
        unit_fail(unit, "%s: error: addresses of 32 bits are not supported", name);
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &fault))
        unit_fail(unit, "%s: error: %s", name, g_strchomp(fault));
}

static LLVMModuleRef parse(struct unit *unit, struct bundle_file file)
{
    const char *name = *file.name ? file.name : "<unnamed>";
    bool is_bitcode = file.size >= 2 && (memcmp(file.bytes, "BC", 2) == 0 || *file.bytes == '\xde');
    size_t size = is_bitcode ? file.size : strnlen(file.bytes, file.size);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(file.bytes, size, name);
    LLVMModuleRef module = NULL;
    g_autofree char *problem = NULL;
    if (LLVMParseIRInContext2(ir_context(), buffer, &module, &problem))
        unit_fail(unit, "%s", g_strchomp(problem));
    LLVMDisposeMemoryBuffer(buffer);
    if (unit->error || is_libdevice(module))
        return NULL;
    check(unit, module, name);
    LLVMSetTarget(module, NVVM_TRIPLE);
    LLVMSetDataLayout(module, NVVM_DATA_LAYOUT);
    return unit->error ? NULL : module;
}

/* LLVM links only modules that agree on how each flag is merged, so these get clang's ways. */
static void align_flags(LLVMModuleRef module)
{
    enum { WARNING = 2, GREATEST = 7 };
    g_autoptr(GPtrArray) flags = ir_named_metadata(module, "llvm.module.flags");
    for (unsigned i = 0; i < flags->len; i++) {
        const char *key = LLVMGetMDString(LLVMGetOperand(flags->pdata[i], 1), &(unsigned){0});
        if (g_str_equal(key, "Dwarf Version") || g_str_equal(key, "Debug Info Version"))
            LLVMReplaceMDNodeOperandWith(flags->pdata[i], 0,
                                         LLVMValueAsMetadata(ir_int32(key[1] == 'w' ? GREATEST : WARNING)));
    }
}

/* LLVM's linker drops a link-once definition that nothing uses yet, though a later module may. So those are
 * weak until all are linked. */
static void hold(GHashTable *held, LLVMValueRef global, bool is_lazy)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    bool is_exported = linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage;
    if (LLVMIsDeclaration(global) ||
        !(linkage == LLVMLinkOnceODRLinkage || linkage == LLVMLinkOnceAnyLinkage || (is_lazy && is_exported)))
        return;
    LLVMSetLinkage(global, LLVMWeakODRLinkage);
    g_hash_table_add(held, g_strdup(ir_name(global)));
}

static void release(GHashTable *held, LLVMValueRef global)
{
    if (LLVMGetLinkage(global) == LLVMWeakODRLinkage && g_hash_table_contains(held, ir_name(global)))
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

static void add(struct unit *unit, GHashTable *held, struct bundle_file file)
{
    LLVMModuleRef module = parse(unit, file);
    if (!module)
        return;
    align_flags(module);
    EACH_FUNCTION (function, module)
        hold(held, function, file.is_library);
    EACH_GLOBAL (global, module)
        hold(held, global, file.is_library);
    if (!unit->module)
        unit->module = module;
    else if (LLVMLinkModules2(unit->module, module))
        unit_fail(unit, "%s: error: it cannot be linked with the other modules", file.name);
}

void nvvm_link_modules(struct unit *unit, struct bundle modules)
{
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int lazy = 0; lazy <= 1; lazy++) {
        struct bundle rest = modules;
        for (struct bundle_file file; !unit->error && bundle_next(&rest, &file);)
            if (file.is_library == lazy)
                add(unit, held, file);
    }
    if (!unit->module) {
        unit->module = LLVMModuleCreateWithNameInContext("<unnamed>", ir_context());
        LLVMSetTarget(unit->module, NVVM_TRIPLE);
        LLVMSetDataLayout(unit->module, NVVM_DATA_LAYOUT);
    }
    EACH_FUNCTION (function, unit->module)
        release(held, function);
    EACH_GLOBAL (global, unit->module)
        release(held, global);
    if (!unit->error)
        unit_optimise(unit, "globaldce");
}
