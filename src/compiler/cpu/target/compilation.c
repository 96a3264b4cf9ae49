/* What passes say about a compilation. */
#include "compiler/cpu/target/compilation.h"

#include "compiler/core/pins.h"
#include "compiler/core/source.h"

void compilation_decline(struct compilation *c, LLVMValueRef where, const char *what)
{
    if (c->obstacle)
        return;
    g_autofree char *place = where ? source_place(where) : NULL;
    c->obstacle = place ? g_strdup_printf("%s (%s)", what, place) : g_strdup(what);
}

void compilation_fail(struct compilation *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!c->error)
        c->error = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void compilation_remark(struct compilation *c, LLVMValueRef where, const char *what)
{
    g_autofree char *place = source_place(where);
    char *line = g_strdup_printf("%s: %s\n", place, what);
    if (g_hash_table_add(c->reported, line))
        g_string_append(c->report, line);
}

void compilation_optimise(struct compilation *c, const char *passes)
{
    declare_float_mode(c);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = run_pinned(c->module, passes, c->machine.llvm, options);
    if (error)
        g_error("%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}
