/* Cures for execution spaces. Clang overloads functions on __host__ and __device__, and checks every function
 * that it must emit. nvcc merges the spaces of a function's declarations, and checks only what is used. */
#include "driver/rewrite/cures.h"

#include <string.h>

static bool has(const struct source *source, int declaration, const char *word)
{
    return syntax_find(source, declaration, word) != NO_TOKEN;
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

/* The same error comes from a definition whose types are wrong. */
void cure_member_space(const struct fault *fault)
{
    if (fault->other_source && has(fault->source, fault->token, "__device__") !=
                                   has(fault->other_source, fault->other_token, "__device__"))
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
                !source_is(source, syntax_end(source, i), end) || has(source, i, "__device__") != on_device ||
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

/* A function for both sides uses what only one side has. On the other it becomes inline, so that clang
 * complains only if it is called there. */
void cure_wrong_side_call(const struct fault *fault)
{
    int body = syntax_function_body(fault->source, fault->token);
    if (body != NO_TOKEN && !has(fault->source, body, "inline") &&
        !has(fault->source, body, "__forceinline__"))
        add_specifier(fault->source, body,
                      strcmp(fault->name, "host") == 0 ? "__HEDDLE_LAZY_ON_DEVICE" : "__HEDDLE_LAZY_ON_HOST");
}

/* The host may take a device function's address, though nothing can call through it. It gets a null pointer.
 */
void cure_device_address(const struct fault *fault)
{
    struct source *source = fault->source;
    int name = fault->token, first = name;
    if (!source_is(source, name, fault->name) || strchr("(<", *source_token(source, name + 1)->text))
        return;
    while (source_is(source, first - 1, ":") && source_is(source, first - 2, ":") &&
           source_token(source, first - 3)->kind == TOKEN_NAME)
        first -= 3;
    bool has_operator = source_is(source, first - 1, "&");
    source_insert(source, first - has_operator, has_operator ? "decltype(" : "decltype(&");
    source_append(source, name, ")()");
}
