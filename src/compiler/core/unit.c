#include "compiler/core/unit.h"

#include "common/log.h"
#include "compiler/core/floats.h"
#include "compiler/core/instcombine.h"

#include <llvm-c/Analysis.h>

void unit_fail(struct unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!unit->error)
        unit->error = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void unit_clone(struct unit *unit, LLVMModuleRef module)
{
    unit->module = LLVMCloneModule(module);
    unit->kernel = LLVMGetNamedFunction(unit->module, ir_name(unit->kernel));
}

/* The two options concern only "default<O3>", which only code for a GPU goes through. */
void unit_optimise(struct unit *unit, const char *passes)
{
    if (unit->has_flushes)
        declare_dynamic_float_mode(unit->module);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMErrorRef error = run_passes_without_bad_folds(unit->module, passes, unit->machine, options);
    if (error)
        g_error("%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void unit_forbid(struct unit *unit, instruction_test *test, const char *what)
{
    unit_permit(unit, test);
    g_assert(unit->invariant_count < MAX_INVARIANTS);
    unit->invariants[unit->invariant_count++] = (struct invariant){test, what, unit->current_pass};
}

void unit_permit(struct unit *unit, instruction_test *test)
{
    for (unsigned i = 0; i < unit->invariant_count; i++)
        if (unit->invariants[i].is_forbidden == test)
            unit->invariants[i] = unit->invariants[--unit->invariant_count];
}

static char *find_broken_invariant(const struct unit *unit)
{
    EACH_FUNCTION (function, unit->module)
        EACH_INSTRUCTION_OF (instruction, function)
            for (const struct invariant *i = unit->invariants; i < unit->invariants + unit->invariant_count;
                 i++)
                if (i->is_forbidden(instruction))
                    return g_strdup_printf("there should be no %s after \"%s\":\n%s", i->what, i->pass,
                                           LLVMPrintValueToString(instruction));
    return NULL;
}

/* Debian's LLVM has no assertions, so this is all that stands between a slip and a wrong answer. */
void unit_verify(struct unit *unit)
{
    if (unit->error)
        return;
    g_autofree char *problem = NULL;
    bool is_malformed = LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &problem);
    g_autofree char *broken = is_malformed || unit->invariant_count == 0 ? NULL : find_broken_invariant(unit);
    if (is_malformed || broken)
        unit_fail(unit, "Heddle's pass \"%s\" is at fault; please report this:\n%s", unit->current_pass,
                  broken ? broken : problem);
}

void log_time_since(gint64 start, const char *name)
{
    if (log_enabled(LOG_PASSES))
        g_printerr("%-20s %8.2f ms\n", name, (double)(g_get_monotonic_time() - start) / 1000);
}

bool pass_begin(struct unit *unit, const char *name)
{
    if (unit->error || (unit->runs_one_pass && g_strcmp0(name, unit->only_pass) != 0))
        return false;
    unit->only_pass = NULL;
    unit->current_pass = name;
    unit->started = g_get_monotonic_time();
    return true;
}

void pass_end(struct unit *unit)
{
    log_time_since(unit->started, unit->current_pass);
    if (log_enabled(LOG_IR)) {
        g_printerr("; after %s\n", unit->current_pass);
        LLVMDumpModule(unit->module);
    }
    if (unit->kernel || unit->runs_one_pass || log_enabled(LOG_PASSES))
        unit_verify(unit);
}

void unit_run_named_passes(struct unit *unit, const char *names, void (*pipeline)(void *state), void *state)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    unit->runs_one_pass = true;
    for (char **name = list; *name; name++) {
        unit->only_pass = *name;
        pipeline(state);
        if (unit->only_pass)
            unit_fail(unit, "there is no pass \"%s\" for this kernel and these options", *name);
    }
}
