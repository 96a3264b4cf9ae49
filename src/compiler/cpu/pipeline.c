/* The passes, in order. With HEDDLE_LOG=passes each is timed, and with HEDDLE_LOG=ir its result is printed.
 */
#include "common/log.h"
#include "compiler/vector/vectoriser.h"

#include <llvm-c/Analysis.h>
#include <string.h>

enum stage { SHARED, VECTOR, FIBER, FINAL, ON_REQUEST };

static const struct pass {
    const char *name;
    enum stage stage;
    void (*run)(struct compilation *c);
} passes[] = {
    {"indirect-calls", SHARED, resolve_indirect_calls},
    {"tasks", SHARED, recognise_tasks},
    {"describe", SHARED, describe_variables},
    {"promises", SHARED, note_promises},
    {"constants", SHARED, note_constants},
    {"isolate", SHARED, isolate_kernel},
    {"grid-constants", SHARED, note_grid_constants},
    {"task-variables", SHARED, expand_task_variables},
    {"launches", SHARED, prepare_launches},
    {"assembly", SHARED, translate_assembly},
    {"divisions", SHARED, approximate_divisions},
    {"order-zeros", SHARED, order_zeros},
    {"flushes", SHARED, mark_flushes},
    {"probes", SHARED, add_probes},
    {"conversions", SHARED, saturate_conversions},
    {"counters", SHARED, add_counters},
    {"library", SHARED, link_library},
    {"library-flushes", SHARED, mark_flushes},
    {"unset-values", SHARED, allow_unset_values},
    {"builtins", SHARED, expand_builtins},
    {"inline", SHARED, inline_calls},
    {"settle-assembly", SHARED, settle_assembly},
    {"traced-spaces", SHARED, answer_traced_spaces},
    {"textures", SHARED, specialise_textures},
    {"reserve-tiles", SHARED, reserve_tiles},
    {"fuse", SHARED, fuse_multiply_adds},
    {"unoptimised", SHARED, forbid_optimisation},
    {"specialise", SHARED, specialise},
    {"duplicates", SHARED, drop_duplicates},
    {"spaces", SHARED, answer_spaces},
    {"strays", SHARED, guard_strays},
    {"shared-atomics", SHARED, separate_shared_atomics},
    {"place-on-chip", SHARED, place_on_chip_variables},
    {"variables", SHARED, place_variables},
    {"guard-arithmetic", SHARED, guard_arithmetic},
    {"scope-atomics", SHARED, scope_atomics},
    {"float-mode", SHARED, choose_float_mode},
    {"yields", SHARED, add_yields},
    {"classify", SHARED, classify},

    {"spins", VECTOR, place_spins},
    {"prepare", VECTOR, prepare_for_gangs},
    {"plan", VECTOR, plan_gangs},
    {"prefetch", VECTOR, add_prefetches},
    {"layout", VECTOR, lay_out_gangs},
    {"locals", VECTOR, place_locals},
    {"structure", VECTOR, structurise},
    {"shapes", VECTOR, find_shapes},
    {"print-shapes", ON_REQUEST, print_shapes},
    {"exchanges", VECTOR, check_exchanges},
    {"barriers", VECTOR, unite_barriers},
    {"spans", VECTOR, cut_spans},
    {"widen", VECTOR, widen},
    {"polish", VECTOR, polish},
    {"lane-masks", VECTOR, keep_masks_in_lanes},

    {"switch-points", FIBER, add_switch_points},
    {"threads", FIBER, lower_to_threads},
    {"intrinsics", FIBER, vectorise_intrinsics},

    {"drop-flushes", FINAL, drop_flushes},
    {"extremes", FINAL, expand_extremes},
    {"maths", FINAL, lower_maths},
    {"flush-atomics", FINAL, flush_float_atomics},
    {"tile-products", FINAL, define_tile_products},
    {"errata", FINAL, avoid_errata},
    {"sites", FINAL, export_sites},
    {"export", FINAL, export_kernel},
    {"long-blocks", FINAL, cut_long_blocks},
};

void pipeline_log_time(const char *name, gint64 start)
{
    if (log_enabled(LOG_PASSES))
        g_printerr("%-20s %8.2f ms\n", name, (double)(g_get_monotonic_time() - start) / 1000);
}

static void run_pass(struct compilation *c, const struct pass *pass)
{
    gint64 start = g_get_monotonic_time();
    pass->run(c);
    pipeline_log_time(pass->name, start);
    if (log_enabled(LOG_IR)) {
        g_printerr("; after %s\n", pass->name);
        LLVMDumpModule(c->module);
    }
    /* Debian's LLVM has no assertions, so this is all that stands between a slip and a wrong answer. */
    g_autofree char *problem = NULL;
    if (!c->error && !(pass->stage == VECTOR && c->obstacle) &&
        LLVMVerifyModule(c->module, LLVMReturnStatusAction, &problem))
        compilation_fail(c, "Heddle's pass \"%s\" is at fault; please report this:\n%s", pass->name, problem);
}

static void run_stage(struct compilation *c, enum stage stage)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        if (passes[i].stage == stage && !c->error && !(stage == VECTOR && c->obstacle))
            run_pass(c, &passes[i]);
}

/* The vectoriser may decline halfway, so it works on a copy. */
static bool try_to_vectorise(struct compilation *c)
{
    if (c->choice == CHOOSE_FIBER || c->obstacle || c->error)
        return false;
    LLVMModuleRef original = c->module;
    LLVMValueRef kernel = c->kernel;
    c->module = LLVMCloneModule(original);
    c->kernel = LLVMGetNamedFunction(c->module, ir_name(kernel));
    run_stage(c, VECTOR);
    if (c->obstacle) {
        c->module = original;
        c->kernel = kernel;
    }
    return !c->obstacle;
}

void pipeline_run(struct compilation *c)
{
    run_stage(c, SHARED);
    if (!try_to_vectorise(c)) {
        if (c->choice == CHOOSE_VECTOR)
            compilation_fail(c, "HEDDLE_EXECUTOR=vector, but it needs fibers, because %s", c->obstacle);
        run_stage(c, FIBER);
    }
    run_stage(c, FINAL);
}

bool pipeline_run_one(struct compilation *c, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        if (strcmp(passes[i].name, name) == 0) {
            run_pass(c, &passes[i]);
            return true;
        }
    return false;
}
