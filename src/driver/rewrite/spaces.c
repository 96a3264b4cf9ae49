/* Cures for execution spaces. Clang overloads functions on __host__ and __device__, and checks every function
 * that it must emit. nvcc merges the spaces of a function's declarations, and checks only what is used. */
#include "driver/rewrite/cures.h"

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

/* Whether the declaration has the word, or a macro that holds it. */
static bool says(const struct fault *fault, const struct source *source, int declaration, const char *word)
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

static void add_specifier(struct source *source, int declaration, const char *word)
{
    int place = syntax_specifiers(source, declaration);
    g_autofree char *text = g_strconcat(word, " ", NULL);
    if (place != NO_TOKEN && !has(source, declaration, word) && !has(source, declaration, "__global__"))
        source_insert(source, place, text);
}

static void put_on_both_sides(struct source *source, int declaration)
{
    add_specifier(source, declaration, "__host__");
    add_specifier(source, declaration, "__device__");
}

void cure_redeclared_space(const struct fault *fault)
{
    if (!fault->other_source)
        return;
    put_on_both_sides(fault->source, fault->token);
    put_on_both_sides(fault->other_source, fault->other_token);
}

static bool is_only_for_device(const struct fault *fault, const struct source *source, int declaration)
{
    return says(fault, source, declaration, "__device__") && !says(fault, source, declaration, "__host__");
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
    if (!other || says(fault, fault->source, fault->token, "__device__") ==
                      says(fault, other, fault->other_token, "__device__"))
        return;
    if (is_only_for_device(fault, other, fault->other_token) &&
        is_virtual(fault, source_token(other, fault->other_token)->text))
        add_specifier(fault->source, fault->token, "__device__");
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
                says(fault, source, i, "__device__") != on_device ||
                syntax_function_body(source, i) != NO_TOKEN)
                continue;
            count++;
            if (mark)
                put_on_both_sides(source, i);
        }
    }
    return count;
}

/* Only the prototype says __device__, so clang took the definition for another function. */
void cure_unmarked_definition(const struct fault *fault)
{
    if (visit_declarations(fault, ";", true, false) && visit_declarations(fault, "{", false, true))
        visit_declarations(fault, ";", true, true);
}

static int qualified_start(const struct source *source, int name)
{
    while (source_is(source, name - 1, ":") && source_is(source, name - 2, ":")) {
        name -= 2;
        int scope = source_is(source, name - 1, ">") ? syntax_partner(source, name - 1) - 1 : name - 1;
        if (source_token(source, scope)->kind == TOKEN_NAME && !source_is(source, scope, "return"))
            name = scope;
    }
    return name;
}

/* f, space::f or object.member->f. */
static int callee_start(const struct source *source, int name)
{
    for (;;) {
        name = qualified_start(source, name);
        int object = source_is(source, name - 1, ".")                                       ? name - 2
                     : source_is(source, name - 1, ">") && source_is(source, name - 2, "-") ? name - 3
                                                                                            : NO_TOKEN;
        if (object == NO_TOKEN || source_token(source, object)->kind != TOKEN_NAME)
            return object == NO_TOKEN ? name : NO_TOKEN;
        name = object;
    }
}

static bool is_lazy(const struct fault *fault, int body, const char *mark)
{
    return says(fault, fault->source, body, "inline") ||
           says(fault, fault->source, body, "__forceinline__") || has(fault->source, body, mark);
}

/* A function for both sides uses what only one side has. On the other it becomes inline, so that clang
 * complains only if it is called there. */
void cure_wrong_side_call(const struct fault *fault)
{
    const char *mark = g_str_equal(fault->name, "host") ? "__HEDDLE_LAZY_ON_DEVICE" : "__HEDDLE_LAZY_ON_HOST";
    int body = syntax_function_body(fault->source, fault->token);
    if (body != NO_TOKEN && !is_lazy(fault, body, mark))
        add_specifier(fault->source, body, mark);
}

/* Whether no instance of the template around the call could choose a device function there. */
static bool always_calls_host(const struct fault *fault, int first, int name, int close)
{
    bool depends = false;
    for (int i = first; i < close; i++)
        depends |= i != name && source_token(fault->source, i)->kind == TOKEN_NAME &&
                   !source_is(fault->source, i, "std");
    if (!depends || !syntax_in_template(fault->source, name))
        return true;
    return first == name && fault->other_source && !visit_declarations(fault, ";", true, false) &&
           !visit_declarations(fault, "{", true, false);
}

/* It is called there: a kernel reaches a host function, such as exit. nvcc warns, and leaves what happens
 * undefined. Programs see to it that no thread goes that way. */
void cure_reached_host_call(const struct fault *fault)
{
    struct source *source = fault->source;
    int name = fault->token, body = syntax_function_body(source, name);
    while (source_is(source, name + 1, ":") && source_is(source, name + 2, ":"))
        name += 3;
    int first = callee_start(source, name), close = syntax_partner(source, name + 1);
    if (body == NO_TOKEN || !is_lazy(fault, body, "__HEDDLE_LAZY_ON_DEVICE") || first == NO_TOKEN ||
        !source_is(source, name, fault->name) || !source_is(source, close, ")") ||
        !always_calls_host(fault, first, name, close))
        return;
    source_insert(source, first, "__HEDDLE_HOST_CALL(");
    source_append(source, close, ")");
}

/* A specialisation or an explicit instantiation need not repeat its template's spaces. */
void cure_specialised_space(const struct fault *fault)
{
    const struct source *other = fault->other_source;
    if (!other || says(fault, other, fault->other_token, "__global__"))
        return;
    if (is_only_for_device(fault, other, fault->other_token) && !has(fault->source, fault->token, "__host__"))
        add_specifier(fault->source, fault->token, "__device__");
    else
        cure_redeclared_space(fault);
}

/* nvcc ignores the spaces of a function that is `= default`. */
void cure_defaulted_space(const struct fault *fault)
{
    if (fault->other_source && has(fault->other_source, fault->other_token, "default"))
        put_on_both_sides(fault->other_source, fault->other_token);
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
        put_on_both_sides(other, fault->other_token);
    }
}

/* Each of nvcc's passes checks only the calls of the functions that it emits. The other pass may see other
 * spaces, as where a macro tests __CUDA_ARCH__. */
void cure_unused_call(const struct fault *fault)
{
    fault_add_flag(fault, "-fgpu-defer-diag");
}

/* The host may take a device function's address, to compare it, though nothing can call through it. */
void cure_device_address(const struct fault *fault)
{
    struct source *source = fault->source;
    int last = fault->token; /* which may be the & or a qualifier */
    while (last < source_length(source) && !source_is(source, last, fault->name))
        last++;
    int first = qualified_start(source, last);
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
