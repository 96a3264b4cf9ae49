/* Cures for templates. Clang checks a template as far as it can where it is defined, and needs to be told
 * which dependent names are types and templates. nvcc looks names up in the template that they depend on, and
 * leaves most checks until it is instantiated. */
#include "frontend/rewrite/cures.h"

#include <string.h>

/* tile.get<4>(). The error points at the name, or at the start of what qualifies it. */
void cure_missing_template(const struct fault *fault)
{
    struct source *source = fault->source;
    int end = syntax_end(source, fault->token);
    for (int i = fault->token; i != NO_TOKEN && i != end; i = syntax_step(source, i, 1))
        if (source_is(source, i, fault->name) && source_is(source, i + 1, "<") &&
            syntax_is_qualified(source, i)) {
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

/* The last token of the statement that starts at `first`. */
static int statement_end(const struct source *source, int first)
{
    int open = first + 1 + source_is(source, first + 1, "constexpr");
    if (source_is(source, first, "{"))
        return syntax_partner(source, first);
    if (source_is(source, first, "do"))
        return syntax_seek(source,
                           syntax_step(source, statement_end(source, syntax_step(source, first, 1)), 1), ";");
    if (!g_strv_contains(LIST("if", "for", "while", "switch"), source_token(source, first)->text) ||
        !source_is(source, open, "("))
        return syntax_seek(source, first, ";");
    int end = statement_end(source, syntax_step(source, syntax_partner(source, open), 1));
    int next = syntax_step(source, end, 1);
    bool has_else = source_is(source, first, "if") && source_is(source, next, "else");
    return has_else ? statement_end(source, syntax_step(source, next, 1)) : end;
}

/* The last token that can see what is declared at `name`. */
static int scope_end(const struct source *source, int name)
{
    int close = syntax_seek(source, name, "");
    bool is_template_parameter = name < syntax_specifiers(source, name);
    if (!is_template_parameter && !source_is(source, close, ")"))
        return close;
    int head = syntax_partner(source, close) - 1;
    if (!is_template_parameter &&
        g_strv_contains(LIST("if", "for", "while", "switch"), source_token(source, head)->text))
        return statement_end(source, head);
    int end = syntax_body(source, is_template_parameter ? name : close);
    return source_is(source, end, "{") ? syntax_partner(source, end) : end;
}

static bool is_used(const struct source *source, int first, int last, const char *name)
{
    for (int i = first; i <= last; i++)
        if (source_is(source, i, name))
            return true;
    return false;
}

/* Whether a macro might bring the name into that range, where it would keep its old meaning. */
static bool may_come_from_macro(const struct fault *fault, int last)
{
    for (unsigned n = 0; n < fault->sources->len; n++) {
        const struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++) {
            int directive = source_token(source, i)->directive;
            if (directive != NO_TOKEN && source_is(source, i, fault->name) &&
                source_is(source, directive + 1, "define") &&
                is_used(fault->source, fault->token, last, source_token(source, directive + 2)->text))
                return true;
        }
    }
    return false;
}

/* An inner declaration hides a template's parameter. It gets another name. */
void cure_shadowed_parameter(const struct fault *fault)
{
    struct source *source = fault->source;
    int last = scope_end(source, fault->token);
    if (!source_is(source, fault->token, fault->name) || may_come_from_macro(fault, last))
        return;
    g_autofree char *renamed = g_strconcat("__heddle_inner_", fault->name, NULL);
    for (int i = fault->token; i <= last; i++)
        if (source_is(source, i, fault->name) && !syntax_is_qualified(source, i))
            source_replace(source, i, renamed);
}

/* The comma or bracket after the parameter that starts at `first`. */
static int parameter_end(const struct source *source, int first)
{
    int end = syntax_seek(source, first, ",<");
    while (source_is(source, end, "<")) {
        int close = syntax_partner(source, end);
        bool is_bracket = close != NO_TOKEN && close < syntax_seek(source, end, "");
        end = syntax_seek(source, (is_bracket ? close : end) + 1, ",<");
    }
    return end;
}

static int count_parameters(const struct source *source, int open)
{
    int count = 1;
    for (int i = open; source_is(source, i = parameter_end(source, i + 1), ",");)
        count++;
    return count;
}

/* The `(` of the parameters that hold `index`. */
static int parameters_around(const struct source *source, int index)
{
    int close = syntax_seek(source, index, "");
    return source_is(source, close, ")") ? syntax_partner(source, close) : NO_TOKEN;
}

static void move_defaults(struct source *source, int open, struct source *earlier, int earlier_open)
{
    for (int first = open + 1, place = earlier_open;;) {
        int end = parameter_end(source, first), equals = syntax_seek(source, first, "=");
        int earlier_equals = syntax_seek(earlier, place + 1, "=");
        place = parameter_end(earlier, place + 1);
        if (end == NO_TOKEN || place == NO_TOKEN)
            return;
        if (source_is(source, equals, "=") && equals < end && earlier_equals >= place) {
            g_autofree char *value = syntax_spell(source, equals, end - 1),
                            *spaced = g_strconcat(" ", value, NULL);
            if (strchr(value, '\n'))
                return;
            source_insert(earlier, place, spaced);
            source_erase(source, equals, end - 1);
        }
        if (!source_is(source, end, ","))
            return;
        first = end + 1;
    }
}

/* Only a template's first declaration may have default arguments. */
void cure_late_default(const struct fault *fault)
{
    int open = parameters_around(fault->source, fault->token);
    if (open != NO_TOKEN && fault->other_source &&
        source_is(fault->other_source, fault->other_token + 1, "("))
        move_defaults(fault->source, open, fault->other_source, fault->other_token + 1);
}

/* Clang does not say where the member is declared, so its class must have only one that could be it. */
void cure_late_member_default(const struct fault *fault)
{
    int open = parameters_around(fault->source, fault->token), found = 0, place = NO_TOKEN;
    if (open == NO_TOKEN || !source_is(fault->source, open - 4, ">"))
        return;
    const char *name = source_token(fault->source, open - 1)->text;
    const char *owner = source_token(fault->source, syntax_partner(fault->source, open - 4) - 1)->text;
    struct source *earlier = NULL;
    for (unsigned n = 0; n < fault->sources->len; n++) {
        struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++) {
            int brace = source_is(source, i, name) && source_is(source, i + 1, "(")
                            ? syntax_enclosing(source, i)
                            : NO_TOKEN;
            if (brace == NO_TOKEN || syntax_find(source, brace, owner) == NO_TOKEN ||
                syntax_function_body(source, i) != NO_TOKEN ||
                count_parameters(source, i + 1) != count_parameters(fault->source, open))
                continue;
            found++;
            earlier = source;
            place = i + 1;
        }
    }
    if (found == 1)
        move_defaults(fault->source, open, earlier, place);
}

static char *spell_default(const struct source *source, int index, int *equals, int *last)
{
    *equals = syntax_seek(source, index, "=");
    *last = parameter_end(source, *equals) - 1;
    return source_is(source, *equals, "=") ? syntax_spell(source, *equals + 1, *last) : NULL;
}

/* A template's later declaration may also repeat one. */
void cure_repeated_default(const struct fault *fault)
{
    if (!fault->other_source || syntax_find(fault->source, fault->token, "template") == NO_TOKEN)
        return;
    int equals, last;
    g_autofree char *earlier = spell_default(fault->other_source, fault->other_token, &equals, &last);
    g_autofree char *later = spell_default(fault->source, fault->token, &equals, &last);
    if (later && g_strcmp0(earlier, later) == 0)
        source_erase(fault->source, equals, last);
}

/* Generated code leaves one where a pack has no arguments: extents<int,>. */
void cure_trailing_comma(const struct fault *fault)
{
    if (source_is(fault->source, fault->token, ">") && source_is(fault->source, fault->token - 1, ","))
        source_erase(fault->source, fault->token - 1, fault->token - 1);
}
