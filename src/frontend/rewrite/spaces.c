/* Cures for execution spaces. Clang overloads functions on __host__ and __device__, and checks every function
 * that it must emit. nvcc merges the spaces of a function's declarations, and checks only what is used. */
#include "frontend/rewrite/cures.h"

#include <string.h>

static bool has(const struct source *source, int declaration, const char *word)
{
    return syntax_find(source, declaration, word) != NO_TOKEN;
}

static bool defines_with(const struct source *source, int directive, const char *word)
{
    for (int i = directive + 3; source_token(source, i)->directive == directive; i++)
        if (source_is(source, i, word))
            return true;
    return false;
}

bool spaces_says(const struct fault *fault, const struct source *source, int declaration, const char *word)
{
    for (unsigned n = 0; n < fault->sources->len; n++) {
        const struct source *other = fault->sources->pdata[n];
        for (int i = 0; i < source_length(other); i++)
            if (source_token(other, i)->directive == i && source_is(other, i + 1, "define") &&
                defines_with(other, i, word) && has(source, declaration, source_token(other, i + 2)->text))
                return true;
    }
    return has(source, declaration, word);
}

void spaces_add(struct source *source, int declaration, const char *word)
{
    int place = syntax_specifiers(source, declaration);
    g_autofree char *text = g_strconcat(word, " ", NULL);
    if (place != NO_TOKEN && !has(source, declaration, word) && !has(source, declaration, "__global__"))
        source_insert(source, place, text);
}

void spaces_put_on_both_sides(struct source *source, int declaration)
{
    spaces_add(source, declaration, "__host__");
    spaces_add(source, declaration, "__device__");
}

void cure_redeclared_space(const struct fault *fault)
{
    if (!fault->other_source)
        return;
    spaces_put_on_both_sides(fault->source, fault->token);
    spaces_put_on_both_sides(fault->other_source, fault->other_token);
}

static bool is_only_for_device(const struct fault *fault, const struct source *source, int declaration)
{
    return spaces_says(fault, source, declaration, "__device__") &&
           !spaces_says(fault, source, declaration, "__host__");
}

static bool is_virtual(const struct fault *fault, const char *name)
{
    for (unsigned n = 0; n < fault->sources->len; n++) {
        const struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++)
            if (source_is(source, i, name) && source_is(source, i + 1, "(") && has(source, i, "virtual"))
                return true;
    }
    return false;
}

/* The same error comes from a definition whose types are wrong. A function overrides only one of its own
 * spaces. */
void cure_member_space(const struct fault *fault)
{
    const struct source *other = fault->other_source;
    if (!other || spaces_says(fault, fault->source, fault->token, "__device__") ==
                      spaces_says(fault, other, fault->other_token, "__device__"))
        return;
    if (is_only_for_device(fault, other, fault->other_token) &&
        is_virtual(fault, source_token(other, fault->other_token)->text))
        spaces_add(fault->source, fault->token, "__device__");
    else
        cure_redeclared_space(fault);
}

/* Counts the declarations of a function that end in `end` and say `__device__` or do not, and may mark them.
 */
static unsigned visit_declarations(const struct fault *fault, const char *end, bool on_device, bool mark)
{
    unsigned count = 0;
    for (unsigned n = 0; n < fault->sources->len; n++) {
        struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++) {
            if (!source_is(source, i, fault->name) || !source_is(source, i + 1, "(") ||
                !source_is(source, syntax_end(source, i), end) ||
                spaces_says(fault, source, i, "__device__") != on_device ||
                syntax_function_body(source, i) != NO_TOKEN)
                continue;
            count++;
            if (mark)
                spaces_put_on_both_sides(source, i);
        }
    }
    return count;
}

bool spaces_has_device_overload(const struct fault *fault)
{
    return visit_declarations(fault, ";", true, false) || visit_declarations(fault, "{", true, false);
}

/* Only the prototype says __device__, so clang took the definition for another function. */
void cure_unmarked_definition(const struct fault *fault)
{
    if (visit_declarations(fault, ";", true, false) && visit_declarations(fault, "{", false, true))
        visit_declarations(fault, ";", true, true);
}

/* A specialisation or an explicit instantiation need not repeat its template's spaces. */
void cure_specialised_space(const struct fault *fault)
{
    const struct source *other = fault->other_source;
    if (!other || spaces_says(fault, other, fault->other_token, "__global__"))
        return;
    if (is_only_for_device(fault, other, fault->other_token) && !has(fault->source, fault->token, "__host__"))
        spaces_add(fault->source, fault->token, "__device__");
    else
        cure_redeclared_space(fault);
}

/* nvcc ignores the spaces of a function that is `= default`. */
void cure_defaulted_space(const struct fault *fault)
{
    if (fault->other_source && has(fault->other_source, fault->other_token, "default"))
        spaces_put_on_both_sides(fault->other_source, fault->other_token);
}

static bool is_unevaluated(const struct source *source, int index)
{
    static const char *const operators[] = {"decltype", "sizeof", "noexcept", "typeof", "__typeof__", NULL};
    for (int i = syntax_start(source, index); i < index; i++)
        if (g_strv_contains(operators, source_token(source, i)->text) && source_is(source, i + 1, "(") &&
            syntax_partner(source, i + 1) > index)
            return true;
    return false;
}

/* decltype(f(x)) may name a function of the other side. It gets both, and is emitted there only if it is
 * called. */
void cure_unevaluated_call(const struct fault *fault)
{
    struct source *other = fault->other_source;
    if (!other || !is_unevaluated(fault->source, fault->token))
        return;
    if (source_is(other, fault->other_token, "[")) {
        int close = syntax_partner(other, fault->other_token);
        if (close != NO_TOKEN && !source_is(other, close + 1, "__host__"))
            source_append(other, close, " __host__ ");
    } else {
        spaces_put_on_both_sides(other, fault->other_token);
    }
}

/* Each of nvcc's passes checks only the calls of the functions that it emits. The other pass may see other
 * spaces, as where a macro tests __CUDA_ARCH__. Without the overload of the other side, the rest may be
 * ambiguous. */
void cure_unused_call(const struct fault *fault)
{
    fault_add_flag(fault, "-fgpu-defer-diag");
}

/* A macro gives a function its spaces only under __CUDA_ARCH__, and a device template calls it. Deferring
 * that error is not enough, as it leaves the template invalid for its callers. */
void cure_unmarked_callee(const struct fault *fault)
{
    if (fault->spares_device && fault->in_instantiation && fault->other_source &&
        !source_is(fault->other_source, fault->other_token, "["))
        spaces_add(fault->other_source, fault->other_token, "__HEDDLE_BOTH_ON_HOST");
}

static void discard_on_host(const struct fault *fault, struct source *source, int index)
{
    int open = source ? syntax_function_body(source, index) : NO_TOKEN;
    if (open == NO_TOKEN || syntax_partner(source, open) == NO_TOKEN || has(source, open, "auto") ||
        has(source, open, "constexpr") || source_is(source, open + 1, "__HEDDLE_IF_ON_DEVICE") ||
        syntax_body(source, open) != open ||
        !(spaces_says(fault, source, open, "__global__") || is_only_for_device(fault, source, open)))
        return;
    source_append(source, open, "__HEDDLE_IF_ON_DEVICE {");
    source_insert(source, syntax_partner(source, open), "} else __builtin_unreachable(); ");
}

/* nvcc's host pass does not instantiate the body of a device template, which may use overloads that are
 * declared only under __CUDA_ARCH__. Nor does C++ instantiate a branch that is discarded. */
void cure_device_body(const struct fault *fault)
{
    if (!fault->spares_device)
        return;
    discard_on_host(fault, fault->source, fault->token);
    discard_on_host(fault, fault->other_source, fault->other_token);
}

/* The host may take a device function's address, to compare it, though nothing can call through it. */
void cure_device_address(const struct fault *fault)
{
    struct source *source = fault->source;
    int last = fault->token; /* which may be the & or a qualifier */
    while (last < source_length(source) && !source_is(source, last, fault->name))
        last++;
    int first = syntax_qualified_start(source, last);
    if (first > fault->token + source_is(source, fault->token, "&"))
        return;
    if (source_is(source, last + 1, "<"))
        last = syntax_partner(source, last + 1);
    if (last == NO_TOKEN || source_is(source, last + 1, "("))
        return;
    if (source_is(source, first - 1, "&") && !source_is(source, first - 2, "&"))
        source_erase(source, first - 1, first - 1);
    source_insert(source, first, "__HEDDLE_STAND_IN(");
    source_append(source, last, ")");
}
