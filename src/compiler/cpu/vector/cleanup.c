/* Has LLVM clean up the wide code. Widening leaves many parts that nothing uses, the same splat many times
 * over, and work that could leave its loop:
 *
 *     for each gang { factor = splat(n); ... }    becomes    factor = splat(n); for each gang { ... }
 *
 * LLVM's own vectorisers have nothing left to do. A kernel that has grown too large is declined. */
#include "compiler/cpu/vector/vectoriser.h"

#define SIMPLIFY(loop_passes) "function(simplifycfg,loop-mssa(" loop_passes "),sroa,gvn<no-pre>,sccp)"
#define COMBINE "function(instcombine<no-verify-fixpoint>)"

enum { MAX_INSTRUCTIONS = 400000, MAX_LENGTH_FOR_INDVARS = 8000 };

/* Scalar evolution follows a chain of arithmetic to its end, again after each change. */
static bool suits_indvars(LLVMValueRef function)
{
    EACH_BLOCK (block, function)
        if (ir_block_length(block) > MAX_LENGTH_FOR_INDVARS)
            return false;
    return true;
}

void clean_up(struct compilation *c)
{
    if (ir_count_instructions(c->unit.kernel) > MAX_INSTRUCTIONS) {
        compilation_decline(c, NULL, "as vector code it would take minutes to compile");
        return;
    }
    machine_adopt(&c->machine, c->unit.module);
    /* Instcombine runs alone, so that the pins which it needs hinder no other pass. */
    unit_optimise(&c->unit, "function(dce,simplifycfg,sroa,early-cse<memssa>)");
    unit_optimise(&c->unit, COMBINE);
    unit_optimise(&c->unit,
                  suits_indvars(c->unit.kernel) ? SIMPLIFY("licm,indvars,loop-deletion") : SIMPLIFY("licm"));
    unit_optimise(&c->unit, COMBINE);
    unit_optimise(&c->unit, "function(dse,loop-mssa(licm),adce,simplifycfg),globaldce");
}
