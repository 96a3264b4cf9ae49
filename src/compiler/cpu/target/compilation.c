/* What passes say about a compilation. */
#include "compiler/cpu/target/compilation.h"

#include "compiler/core/source.h"

void compilation_decline(struct compilation *c, LLVMValueRef where, const char *what)
{
    if (c->obstacle)
        return;
    g_autofree char *place = where ? source_place(where) : NULL;
    c->result.flags |= place ? ABI_REPORTS_LINES : 0;
    c->obstacle = place ? g_strdup_printf("%s (%s)", what, place) : g_strdup(what);
}

void compilation_remark(struct compilation *c, LLVMValueRef where, const char *what)
{
    g_autofree char *place = source_place(where);
    char *line = g_strdup_printf("%s: %s\n", place, what);
    c->result.flags |= ABI_REPORTS_LINES;
    if (g_hash_table_add(c->reported, line))
        g_string_append(c->report, line);
}
