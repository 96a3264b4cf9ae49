#include "compiler/cpu/target/machine.h"

#include <string.h>

/* Where LLVM thinks gathers slow, it would make a branch of every lane of a masked one. */
static const struct architecture x86_64 = {"x86_64-pc-linux-gnu", "+fast-gather", "llvm.x86.sse.sfence",
                                           false};
static const struct architecture aarch64 = {"aarch64-unknown-linux-gnu", "+neon", NULL, true};

/* Best first. `level` is the name of the least processor that has `feature`, and `cpu` is LLVM's for that. */
static const struct instruction_set {
    const char *feature, *level, *cpu;
    struct machine machine;
} instruction_sets[] = {
    {"+avx512bw",
     "x86-64-v4",
     "x86-64-v4",
     {NULL, &x86_64, "AVX-512", "llvm.x86.avx512.permvar.si.512", "avx512f", 16, 32, true, true}},
    {"+avx2",
     "x86-64-v3",
     "x86-64-v3",
     {NULL, &x86_64, "AVX2", "llvm.x86.avx2.permd", "avx2", 8, 16, true, false}},
    {"", "x86-64", "x86-64", {NULL, &x86_64, "SSE2", NULL, "sse2", 4, 16, false, false}},
    {"", "armv8-a", "generic", {NULL, &aarch64, "NEON", NULL, "advsimd", 4, 32, true, false}},
};

#define INITIALISE(target)                \
    LLVMInitialize##target##TargetInfo(); \
    LLVMInitialize##target##Target();     \
    LLVMInitialize##target##TargetMC();   \
    LLVMInitialize##target##AsmPrinter()

static bool is_native(const struct architecture *architecture)
{
    return strncmp(architecture->triple, LLVM_HOST_TRIPLE, strcspn(LLVM_HOST_TRIPLE, "-")) == 0;
}

static bool create(struct machine *machine, const char *cpu, const char *own_features)
{
    INITIALISE(X86);
    INITIALISE(AArch64);
    /* Wide code has very long blocks and many spills. The scheduler compares every two accesses in a window,
     * and the newer way to locate variables follows every spill, even where there are no variables. */
    IR_SET_OPTIONS("--dag-maps-huge-region=200", "--experimental-debug-variable-locations=false");
    const struct architecture *architecture = machine->architecture;
    g_autofree char *features =
        g_strconcat(own_features, *own_features ? "," : "", architecture->tuning, NULL);
    LLVMTargetRef target = NULL;
    if (LLVMGetTargetFromTriple(architecture->triple, &target, NULL))
        return false;
    machine->llvm = LLVMCreateTargetMachine(target, architecture->triple, cpu, features,
                                            LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
    return true;
}

bool machine_open(struct machine *machine, const char *level)
{
    g_autofree char *own_cpu = level ? NULL : LLVMGetHostCPUName();
    g_autofree char *own_features = level ? g_strdup("") : LLVMGetHostCPUFeatures();
    for (size_t i = 0; i < G_N_ELEMENTS(instruction_sets); i++) {
        const struct instruction_set *set = &instruction_sets[i];
        if (level ? strcmp(level, set->level) == 0
                  : is_native(set->machine.architecture) && strstr(own_features, set->feature)) {
            *machine = set->machine;
            return create(machine, level ? set->cpu : own_cpu, own_features);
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

    static const char *const foreign[] = {"target-cpu", "target-features", "frame-pointer"};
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

void machine_drain_stores(const struct machine *machine, LLVMBuilderRef builder)
{
    if (machine->architecture->drain)
        ir_intrinsic(builder, machine->architecture->drain, NULL, 0, NULL, 0);
}

void machine_keep_order(void)
{
    IR_SET_OPTIONS("--enable-misched=false");
}
