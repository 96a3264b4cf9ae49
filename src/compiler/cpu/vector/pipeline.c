/* The vectoriser's passes, in order. */
#include "compiler/cpu/vector/vectoriser.h"

#define STEP(name, call) (c->obstacle ? (void)0 : PASS(&c->unit, name, call))

void run_vector_passes(struct vectoriser *v)
{
    struct compilation *c = v->c;
    STEP("spins", place_spins(c));
    STEP("prepare", prepare_for_gangs(c));
    STEP("plan", plan_gangs(v));
    STEP("prefetch", add_prefetches(c));
    STEP("layout", lay_out_gangs(v));
    STEP("locals", place_locals(v));
    STEP("structure", structurise(v));
    STEP("shapes", find_shapes(v));
    if (c->unit.runs_one_pass)
        STEP("print-shapes", print_shapes(v));
    STEP("exchanges", check_exchanges(v));
    STEP("barriers", unite_barriers(v));
    STEP("spans", cut_spans(v));
    STEP("widen", widen(v));
    STEP("polish", polish(c));
    STEP("lane-masks", keep_masks_in_lanes(c));
}
