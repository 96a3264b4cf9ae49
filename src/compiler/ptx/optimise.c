/* Runs LLVM's optimiser, with as much of the source's `restrict` as is safe.
 *
 * LLVM takes that to mean that no other thread writes, and would move loads across a barrier. So it stays
 * only on a kernel's parameters, and there only if the kernel never writes through it or never synchronises.
 */
#include "compiler/nulls.h"
#include "compiler/ptx/translation.h"
#include "compiler/puns.h"

#include <llvm-c/Support.h>
#include <string.h>

#define PROMISE "heddle-restrict"

static void suspend_promises(LLVMValueRef function)
{
    for (unsigned i = 1; i <= LLVMCountParams(function); i++)
        if (ir_get_attribute(function, i, "noalias")) {
            ir_remove_attribute(function, i, "noalias");
            LLVMAddAttributeAtIndex(function, i,
                                    LLVMCreateStringAttribute(ir_context(), PROMISE, strlen(PROMISE), "", 0));
        }
}

static void restore_promises(LLVMValueRef kernel)
{
    bool is_solitary = ir_get_attribute(kernel, LLVMAttributeFunctionIndex, "nosync");
    for (unsigned i = 1; i <= LLVMCountParams(kernel); i++)
        if (LLVMGetStringAttributeAtIndex(kernel, i, PROMISE, strlen(PROMISE)) &&
            (is_solitary || ir_get_attribute(kernel, i, "readonly")))
            ir_add_attribute(kernel, i, "noalias", 0);
}

/* A call costs a GPU far more than a CPU: what it points to must live in memory, of no known address space.
 */
static void encourage_inlining(LLVMValueRef function)
{
    if (!LLVMIsDeclaration(function) && !translation_is_kernel(function))
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "inlinehint", 0);
}

static void build_gpu_trap(LLVMBuilderRef builder)
{
    ir_intrinsic(builder, "llvm.trap", NULL, 0, NULL, 0);
}

static void tune(const char *const *words, int count)
{
    LLVMParseCommandLineOptions(count, words, NULL);
}

void ptx_optimise(struct translation *t)
{
    EACH_FUNCTION (function, t->module) {
        suspend_promises(function);
        encourage_inlining(function);
    }
    translation_optimise(t, "always-inline,function(mem2reg)");
    widen_punned_locals(t->module);
    trap_null_stores(t->module, build_gpu_trap);
    translation_optimise(t, "cgscc(function(sroa,early-cse),function-attrs)");
    EACH_FUNCTION (function, t->module)
        if (translation_is_kernel(function))
            restore_promises(function);

    /* Unrolling gains a GPU far more than LLVM expects: loads overlap, and arrays become registers. But a
     * loop of unknown length is often short, and must not spend all its turns in the remainder. */
    tune(IR_LIST(const char *, "", "--unroll-threshold=2000", "--unroll-partial-threshold=400",
                 "--unroll-runtime=false"));
    translation_optimise(t, "default<O3>");
    tune(IR_LIST(const char *, "", "--unroll-threshold=0", "--unroll-partial-threshold=200",
                 "--unroll-max-count=4"));
    translation_optimise(t, "function(loop-unroll<O3;runtime>,instcombine<no-verify-fixpoint>)");
}
