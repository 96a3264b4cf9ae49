/* Cures for templates. Clang checks a template as far as it can where it is defined, and needs to be told
 * which dependent names are types and templates. nvcc looks names up in the template that they depend on, and
 * leaves most checks until it is instantiated. */
#include "driver/rewrite/cures.h"

static bool follows_member_operator(const struct source *source, int name)
{
    return source_is(source, name - 1, ".") ||
           (source_is(source, name - 1, ">") && source_is(source, name - 2, "-")) ||
           (source_is(source, name - 1, ":") && source_is(source, name - 2, ":"));
}

/* tile.get<4>(). The error points at the name, or at the start of what qualifies it. */
void cure_missing_template(const struct fault *fault)
{
    struct source *source = fault->source;
    int end = syntax_end(source, fault->token);
    for (int i = fault->token; i != NO_TOKEN && i != end; i = syntax_step(source, i, 1))
        if (source_is(source, i, fault->name) && source_is(source, i + 1, "<") &&
            follows_member_operator(source, i)) {
            source_insert(source, i, "template ");
            return;
        }
}

void cure_missing_typename(const struct fault *fault)
{
    if (!source_is(fault->source, fault->token - 1, "typename") && !fault->is_macro_use)
        source_insert(fault->source, fault->token, "typename ");
}

/* A template uses a type that is completed later, or has a fault and is never instantiated. */
void cure_early_check(const struct fault *fault)
{
    if (fault->in_instantiation || syntax_function_body(fault->source, fault->token) == NO_TOKEN ||
        !syntax_in_template(fault->source, fault->token))
        return;
    fault_add_flag(fault, "-fdelayed-template-parsing");
    fault_add_flag(fault, "-Wno-delayed-template-parsing-in-cxx20");
}
