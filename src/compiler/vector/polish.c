/* Has LLVM clean up the wide code. Widening leaves many parts that nothing uses, the same splat many times
 * over, and work that could leave its loop. LLVM's own vectorisers have nothing left to do. */
#include "compiler/vector/vectoriser.h"

#define COMBINE "function(instcombine<no-verify-fixpoint>)"

enum { MAX_INSTRUCTIONS = 400000 };

void polish(struct compilation *c)
{
    if (ir_count_instructions(c->kernel) > MAX_INSTRUCTIONS) {
        compilation_decline(c, NULL, "as vector code it would take minutes to compile");
        return;
    }
    machine_adopt(&c->machine, c->module);
    /* Instcombine runs alone, so that the pins which it needs hinder no other pass. */
    compilation_optimise(c, "function(dce,simplifycfg,sroa,early-cse<memssa>)");
    compilation_optimise(c, COMBINE);
    compilation_optimise(c,
                         "function(simplifycfg,loop-mssa(licm,indvars,loop-deletion),sroa,gvn<no-pre>,sccp)");
    compilation_optimise(c, COMBINE);
    compilation_optimise(c, "function(dse,loop-mssa(licm),adce,simplifycfg),globaldce");
}
