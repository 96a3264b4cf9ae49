/* The passes for the CPU, in order: those over one thread's code, then one executor's, then the last ones. */
#include "compiler/cpu/pipeline.h"

#include "compiler/cpu/bang/bang.h"
#include "compiler/cpu/fibers/fibers.h"
#include "compiler/cpu/instrument/instrument.h"
#include "compiler/cpu/vector/vectoriser.h"

/* What one pass leaves for a later one. */
struct pipeline {
    struct compilation *c;
    struct qualifiers *qualifiers;
    struct sites *sites;
    struct vectoriser vectoriser;
};

/* Leaves one kernel, whose every operation means what it does on a GPU, with nothing inlined or folded yet.
 */
static void define_semantics(struct pipeline *p)
{
    struct compilation *c = p->c;
    struct unit *unit = &c->unit;
    PASS(unit, "indirect-calls", resolve_indirect_calls(unit, KERNELS_BY_NUMBER));
    if (c->runs_tasks)
        PASS(unit, "tasks", prepare_tasks(c));
    if (!c->wants_probes && !c->wants_counters)
        PASS(unit, "debug-variables", describe_variables(c));
    if (c->wants_counters)
        PASS(unit, "qualifiers", p->qualifiers = note_qualifiers(c));
    PASS(unit, "constants", note_constants(c));
    PASS(unit, "isolate", isolate_kernel(c));
    PASS(unit, "grid-constants", note_grid_constants(c));
    if (c->runs_tasks)
        PASS(unit, "task-variables", expand_task_variables(c));
    PASS(unit, "parameter-buffers", c->result.flags |= place_parameter_buffers(unit) ? ABI_LAUNCHES : 0);
    PASS(unit, "inline-ptx", link_inline_ptx(c));
    if (!c->runs_tasks)
        PASS(unit, "divisions", approximate_divisions(unit));
    PASS(unit, "strict-minmax", make_minmax_strict(c));
    PASS(unit, "flushes", mark_flushes(c));
    if (c->wants_probes)
        PASS(unit, "probes", p->sites = add_probes(c));
    PASS(unit, "conversions", saturate_conversions(unit));
    if (c->wants_counters)
        PASS(unit, "counters", p->sites = add_counters(c, p->qualifiers));
    PASS(unit, "library", link_device_library(c));
    PASS(unit, "flushes", mark_flushes(c));
    PASS(unit, "drop-noundef", drop_noundef(unit));
    PASS(unit, "builtins", expand_builtins(unit));
}

/* Leaves one optimised function, that knows the launch's facts and where its variables are. */
static void optimise_thread(struct compilation *c)
{
    struct unit *unit = &c->unit;
    PASS(unit, "inline", inline_calls(unit));
    PASS(unit, "ptx-registers", lower_ptx_registers(unit));
    PASS(unit, "fold-space-tests", fold_space_tests(c));
    PASS(unit, "textures", specialise_textures(c));
    PASS(unit, "contract", contract_multiply_adds(unit, c->machine.fuses));
    if (c->is_debugged)
        PASS(unit, "optnone", forbid_optimisation(c));
    else
        PASS(unit, "strides", specialise_strides(c));
    PASS(unit, "specialise", specialise(c));
    PASS(unit, "tiles", lower_tiles(c));
    if (!c->wants_probes && !c->wants_counters && !c->is_debugged && !c->runs_tasks)
        PASS(unit, "duplicate-threads", drop_duplicate_threads(c));
    PASS(unit, "lower-space-tests", lower_space_tests(c));
    PASS(unit, "host-pointers", guard_host_pointers(c));
    PASS(unit, "shared-atomics", separate_shared_atomics(c));
    if (c->runs_tasks)
        PASS(unit, "place-on-chip", place_on_chip_variables(c));
    PASS(unit, "variables", place_variables(c));
    PASS(unit, "guard-arithmetic", guard_arithmetic(c));
    PASS(unit, "scope-atomics", scope_atomics(c));
    PASS(unit, "float-mode", choose_float_mode(c));
    PASS(unit, "yields", add_yields(c));
    PASS(unit, "classify", classify(c));
}

static void make_fibers(struct compilation *c)
{
    struct unit *unit = &c->unit;
    PASS(unit, "switch-points", c->runs_tasks ? add_task_switch_points(c) : add_switch_points(c));
    PASS(unit, "threads", lower_to_threads(c));
    if (c->runs_tasks)
        PASS(unit, "vectorise-intrinsics", vectorise_intrinsics(c));
}

static void finish(struct pipeline *p)
{
    struct compilation *c = p->c;
    struct unit *unit = &c->unit;
    PASS(unit, "drop-flushes", drop_flushes(c));
    PASS(unit, "expand-minmax", expand_minmax(c));
    PASS(unit, "maths", lower_maths(c));
    PASS(unit, "flush-atomics", flush_float_atomics(c));
    PASS(unit, "tile-routines", link_tile_routines(c));
    PASS(unit, "errata", avoid_errata(c));
    if (p->sites)
        PASS(unit, "sites", export_sites(c, p->sites));
    PASS(unit, "export", export_kernel(c));
    PASS(unit, "long-blocks", cut_long_blocks(c));
}

/* The vectoriser may decline halfway, so it works on a copy. */
static bool try_to_vectorise(struct pipeline *p)
{
    struct compilation *c = p->c;
    if (c->choice == CHOOSE_FIBER || c->obstacle || c->unit.error)
        return false;
    struct unit original = c->unit;
    unit_clone(&c->unit, original.module);
    run_vector_passes(&p->vectoriser);
    if (c->obstacle && !c->unit.error)
        c->unit = original;
    return !c->obstacle;
}

static struct pipeline begin(struct compilation *c)
{
    c->runs_tasks = is_bang_kernel(c->unit.kernel);
    EACH_FUNCTION (function, c->unit.module) /* only those that the kernel reaches have been read */
        if (LLVMGetFirstBasicBlock(function) &&
            ir_get_attribute(function, LLVMAttributeFunctionIndex, MAY_STRAY))
            c->facts.disjoint = false;
    return (struct pipeline){.c = c, .vectoriser = {.c = c, .request.pieces = 1}};
}

void pipeline_run(struct compilation *c)
{
    struct pipeline p = begin(c);
    define_semantics(&p);
    optimise_thread(c);
    if (!try_to_vectorise(&p)) {
        if (c->choice == CHOOSE_VECTOR)
            unit_fail(&c->unit, "HEDDLE_EXECUTOR=vector, but it needs fibers, because %s", c->obstacle);
        make_fibers(c);
    }
    finish(&p);
}

static void offer_every_pass(void *pipeline)
{
    struct pipeline *p = pipeline;
    define_semantics(p);
    optimise_thread(p->c);
    run_vector_passes(&p->vectoriser);
    make_fibers(p->c);
    finish(p);
}

void pipeline_run_named_passes(struct compilation *c, const char *names)
{
    struct pipeline p = begin(c);
    unit_run_named_passes(&c->unit, names, offer_every_pass, &p);
}
