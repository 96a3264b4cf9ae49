/* The pass "optimise" runs LLVM's -O3, tuned for a GPU, with as much of the source's `restrict` as is safe.
 *
 * LLVM takes that to mean that no other thread writes, and would move loads across a barrier. So it stays
 * only on a kernel's parameters, and there only if the kernel never writes through it or never synchronises:
 *
 *     kernel(ptr noalias %in, ptr noalias %out)     =>     kernel(ptr noalias readonly %in, ptr %out)
 *
 * for a kernel that writes to %out and has a barrier.
 *
 * Needs: the library linked. */
#include "compiler/nvptx/passes.h"

#define RESTRICT "heddle-restrict"

static void suspend_restrict(LLVMValueRef function)
{
    for (unsigned i = 1; i <= LLVMCountParams(function); i++)
        if (ir_get_attribute(function, i, "noalias")) {
            ir_remove_attribute(function, i, "noalias");
            ir_add_attribute(function, i, RESTRICT, 0);
        }
}

static void restore_restrict(LLVMValueRef kernel)
{
    bool never_synchronises = ir_get_attribute(kernel, LLVMAttributeFunctionIndex, "nosync");
    for (unsigned i = 1; i <= LLVMCountParams(kernel); i++)
        if (ir_get_attribute(kernel, i, RESTRICT) &&
            (never_synchronises || ir_get_attribute(kernel, i, "readonly")))
            ir_add_attribute(kernel, i, "noalias", 0);
}

/* A call costs a GPU far more than a CPU: what it points to must live in memory, of no known address space.
 */
static void encourage_inlining(LLVMValueRef function)
{
    if (!LLVMIsDeclaration(function) && !defines_kernel(function))
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "inlinehint", 0);
}

static void build_gpu_trap(LLVMBuilderRef builder)
{
    ir_intrinsic(builder, "llvm.trap", NULL, 0, NULL, 0);
}

void nvptx_optimise(struct ptx_target *t)
{
    EACH_FUNCTION (function, t->unit.module) {
        suspend_restrict(function);
        encourage_inlining(function);
    }
    unit_optimise(&t->unit, "always-inline,function(mem2reg)");
    widen_punned_locals(t->unit.module);
    trap_null_stores(t->unit.module, build_gpu_trap);
    unit_optimise(&t->unit, "cgscc(function(sroa,early-cse),function-attrs)");
    EACH_FUNCTION (function, t->unit.module)
        if (defines_kernel(function))
            restore_restrict(function);

    /* Unrolling gains a GPU far more than LLVM expects: loads overlap, and arrays become registers. But a
     * loop of unknown length is often short, and must not spend all its iterations in the remainder. */
    IR_SET_OPTIONS("--unroll-threshold=2000", "--unroll-partial-threshold=400", "--unroll-runtime=false");
    unit_optimise(&t->unit, "default<O3>");
    IR_SET_OPTIONS("--unroll-threshold=0", "--unroll-partial-threshold=200", "--unroll-max-count=4");
    unit_optimise(&t->unit, "function(loop-unroll<O3;runtime>,instcombine<no-verify-fixpoint>)");
}
