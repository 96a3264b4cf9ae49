#include "compiler/cpu/machine.h"

#include <string.h>

/* Best first. `level` is LLVM's name for the least processor that has `feature`. */
static const struct instruction_set {
    const char *feature, *level;
    struct machine machine;
} instruction_sets[] = {
    {"+avx512bw",
     "x86-64-v4",
     {NULL, "AVX-512", "llvm.x86.avx512.permvar.si.512", "avx512f", 16, 32, true, true}},
    {"+avx2", "x86-64-v3", {NULL, "AVX2", "llvm.x86.avx2.permd", "avx2", 8, 16, true, false}},
    {"+sse2", "x86-64", {NULL, "SSE2", NULL, "sse2", 4, 16, false, false}},
};

bool machine_open(struct machine *machine, const char *cpu)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    g_autofree char *triple = LLVMGetDefaultTargetTriple();
    g_autofree char *name = cpu ? g_strdup(cpu) : LLVMGetHostCPUName();
    g_autofree char *own = cpu ? g_strdup("") : LLVMGetHostCPUFeatures();
    /* Where LLVM thinks gathers slow, it would make a branch of every lane of a masked one. */
    g_autofree char *features = g_strconcat(own, *own ? "," : "", "+fast-gather", NULL);
    LLVMTargetRef target = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, NULL))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(instruction_sets); i++) {
        const struct instruction_set *set = &instruction_sets[i];
        if (cpu ? strcmp(cpu, set->level) == 0 : strstr(features, set->feature) != NULL) {
            *machine = set->machine;
            machine->llvm = LLVMCreateTargetMachine(target, triple, name, features, LLVMCodeGenLevelDefault,
                                                    LLVMRelocPIC, LLVMCodeModelDefault);
            return true;
        }
    }
    return false;
}

void machine_adopt(const struct machine *machine, LLVMModuleRef module)
{
    g_autofree char *triple = LLVMGetTargetMachineTriple(machine->llvm);
    LLVMSetTarget(module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine->llvm);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);

    static const char *const foreign[] = {"target-cpu", "target-features", "frame-pointer",
                                          "denormal-fp-math-f32"};
    EACH_FUNCTION (function, module) {
        for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
            ir_remove_attribute(function, LLVMAttributeFunctionIndex, foreign[i]);
        if (!LLVMIsDeclaration(function)) {
            LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
            LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
        }
    }
}

LLVMValueRef machine_permute(const struct machine *machine, LLVMBuilderRef builder, LLVMValueRef values,
                             LLVMValueRef sources)
{
    if (machine->permute)
        return ir_intrinsic(builder, machine->permute, NULL, 0, VALUES(values, sources));
    sources = LLVMBuildAnd(builder, sources, ir_constant(LLVMTypeOf(sources), machine->lanes - 1), "");
    LLVMValueRef result = values;
    for (unsigned lane = 0; lane < machine->lanes; lane++) {
        LLVMValueRef source = LLVMBuildExtractElement(builder, sources, ir_int32(lane), "");
        result = LLVMBuildInsertElement(builder, result, LLVMBuildExtractElement(builder, values, source, ""),
                                        ir_int32(lane), "");
    }
    return result;
}

LLVMValueRef machine_estimate_reciprocal_root(const struct machine *machine, LLVMBuilderRef builder,
                                              LLVMValueRef x)
{
    if (!machine->has_masks)
        return NULL;
    bool is_vector = ir_is(x, LLVMVectorTypeKind);
    LLVMValueRef lanes = is_vector ? x : ir_splat(builder, x, 4),
                 all = ir_constant(ir_int(is_vector ? 16 : 8), -1);
    lanes =
        ir_intrinsic(builder, is_vector ? "llvm.x86.avx512.rsqrt14.ps.512" : "llvm.x86.avx512.rsqrt14.ps.128",
                     NULL, 0, VALUES(lanes, lanes, all));
    return is_vector ? lanes : LLVMBuildExtractElement(builder, lanes, ir_int32(0), "");
}

void machine_drain_stores(LLVMBuilderRef builder)
{
    ir_intrinsic(builder, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
}
