/* The vectoriser's passes, in order. Up to "widen" the kernel is still one thread's code. A pass may decline
 * it, and then no other runs. The two printers are for tests. */
#include "compiler/cpu/vector/vectoriser.h"

#define STEP(name, call) (c->obstacle ? (void)0 : PASS(&c->unit, name, call))

void run_vector_passes(struct vectoriser *v)
{
    struct compilation *c = v->c;
    STEP("spin-loops", hoist_spin_yields(c));
    STEP("prepare", prepare_for_gangs(c));
    STEP("place-barriers", place_barriers(c));
    STEP("plan", plan_gangs(v));
    STEP("prefetch", add_prefetches(c));
    STEP("layout", lay_out_gangs(v));
    STEP("locals", place_locals(v));
    STEP("structure", structurise(v));
    STEP("shapes", find_shapes(v));
    if (c->unit.runs_one_pass)
        STEP("print-shapes", print_shapes(v));
    STEP("convergence", prove_convergence(v));
    STEP("divergent-barriers", lower_divergent_barriers(v));
    STEP("register-tiles", form_register_tiles(v));
    STEP("regions", cut_regions(v));
    if (c->unit.runs_one_pass)
        STEP("print-regions", print_regions(v));
    STEP("widen", widen(v));
    STEP("clean-up", clean_up(c));
    STEP("lane-masks", keep_masks_in_lanes(c));
}
