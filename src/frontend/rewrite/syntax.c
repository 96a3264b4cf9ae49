#include "frontend/rewrite/source.h"

#include <string.h>

static bool is_one_of(const struct source *source, int index, const char *characters)
{
    const struct token *token = source_token(source, index);
    return token->kind == TOKEN_PUNCTUATION && strchr(characters, *token->text);
}

int syntax_step(const struct source *source, int index, int step)
{
    if (index == NO_TOKEN)
        return NO_TOKEN;
    int directive = source_token(source, index)->directive;
    for (index += step; source_token(source, index)->kind != TOKEN_NONE; index += step)
        if (source_token(source, index)->directive == directive)
            return index;
        else if (directive != NO_TOKEN)
            break;
    return NO_TOKEN;
}

int syntax_partner(const struct source *source, int index)
{
    static const char brackets[] = "()[]{}<>";
    if (!is_one_of(source, index, brackets))
        return NO_TOKEN;
    const char *own = strchr(brackets, *source_token(source, index)->text);
    int step = (own - brackets) % 2 ? -1 : 1, depth = 0;
    for (; index != NO_TOKEN; index = syntax_step(source, index, step)) {
        depth += is_one_of(source, index, (char[]){own[0], '\0'}) -
                 is_one_of(source, index, (char[]){own[step], '\0'});
        if (depth == 0)
            break;
    }
    return index;
}

/* The last token of `#define NAME` or `#define NAME(...)`. */
static int macro_head_end(const struct source *source, int directive)
{
    const struct token *name = source_token(source, directive + 2),
                       *next = source_token(source, directive + 3);
    bool has_parameters = *next->text == '(' && next->offset == name->offset + strlen(name->text);
    return has_parameters ? syntax_partner(source, directive + 3) : directive + 2;
}

static bool is_access_label(const struct source *source, int colon)
{
    return source_is(source, colon, ":") &&
           (source_is(source, colon - 1, "public") || source_is(source, colon - 1, "protected") ||
            source_is(source, colon - 1, "private"));
}

int syntax_start(const struct source *source, int index)
{
    int directive = source_token(source, index)->directive;
    int floor = directive == NO_TOKEN ? NO_TOKEN : macro_head_end(source, directive);
    for (;;) {
        int previous = syntax_step(source, index, -1);
        if (previous <= floor || is_one_of(source, previous, ";{}") || is_access_label(source, previous))
            return index;
        int opening = source_is(source, previous, ")") ? syntax_partner(source, previous) : NO_TOKEN;
        index = opening == NO_TOKEN ? previous : opening;
    }
}

int syntax_end(const struct source *source, int index)
{
    while (index != NO_TOKEN && !is_one_of(source, index, ";{"))
        index =
            syntax_step(source, is_one_of(source, index, "([") ? syntax_partner(source, index) : index, 1);
    return index;
}

int syntax_find(const struct source *source, int index, const char *word)
{
    int end = syntax_end(source, index);
    for (int i = syntax_start(source, index); i != NO_TOKEN && i != end; i = syntax_step(source, i, 1))
        if (source_is(source, i, word))
            return i;
    return NO_TOKEN;
}

int syntax_specifiers(const struct source *source, int index)
{
    for (int i = syntax_start(source, index);;) {
        int next = syntax_step(source, i, 1);
        if (source_is(source, i, "template") && source_is(source, next, "<"))
            i = syntax_step(source, syntax_partner(source, next), 1);
        else if (source_is(source, i, "extern") && source_token(source, next)->kind == TOKEN_LITERAL)
            i = syntax_step(source, next, 1);
        else if (source_is(source, i, "template") ||
                 (source_is(source, i, "extern") && source_is(source, next, "template")))
            i = next;
        else
            return i;
    }
}

static bool opens_function(const struct source *source, int brace)
{
    int first = syntax_specifiers(source, brace);
    return syntax_find(source, brace, "(") != NO_TOKEN &&
           syntax_find(source, brace, "namespace") == NO_TOKEN && !source_is(source, first, "struct") &&
           !source_is(source, first, "class");
}

int syntax_enclosing(const struct source *source, int index)
{
    while ((index = syntax_step(source, index, -1)) != NO_TOKEN && !source_is(source, index, "{"))
        if (source_is(source, index, "}"))
            index = syntax_partner(source, index);
    return index;
}

bool syntax_in_template(const struct source *source, int index)
{
    while ((index = syntax_enclosing(source, index)) != NO_TOKEN)
        if (syntax_find(source, index, "template") != NO_TOKEN)
            return true;
    return false;
}

int syntax_function_body(const struct source *source, int index)
{
    int body = NO_TOKEN;
    while ((index = syntax_enclosing(source, index)) != NO_TOKEN)
        if (opens_function(source, index))
            body = index;
    return body;
}

int syntax_operand_start(const struct source *source, int last)
{
    int first = last + 1;
    for (;;) {
        const struct token *before = source_token(source, first - 1);
        if (source_is(source, first - 1, ")") || source_is(source, first - 1, "]"))
            first = syntax_partner(source, first - 1);
        else if (source_is(source, first - 1, ">") && source_is(source, first - 2, "-"))
            first -= 2;
        else if (*before->text == '.' || (before->kind == TOKEN_NAME && !g_str_equal(before->text, "return")))
            first--;
        else
            return first;
    }
}

int syntax_qualified_start(const struct source *source, int name)
{
    while (source_is(source, name - 1, ":") && source_is(source, name - 2, ":")) {
        name -= 2;
        int scope = source_is(source, name - 1, ">") ? syntax_partner(source, name - 1) - 1 : name - 1;
        if (source_token(source, scope)->kind == TOKEN_NAME && !source_is(source, scope, "return"))
            name = scope;
    }
    return name;
}

bool syntax_is_qualified(const struct source *source, int name)
{
    return source_is(source, name - 1, ".") ||
           (source_is(source, name - 1, ">") && source_is(source, name - 2, "-")) ||
           (source_is(source, name - 1, ":") && source_is(source, name - 2, ":"));
}

int syntax_seek(const struct source *source, int index, const char *characters)
{
    while (index != NO_TOKEN && !is_one_of(source, index, characters) && !is_one_of(source, index, ")]}"))
        index =
            syntax_step(source, is_one_of(source, index, "([{") ? syntax_partner(source, index) : index, 1);
    return index;
}

int syntax_body(const struct source *source, int index)
{
    int end = syntax_end(source, index);
    while (source_is(source, end, "{")) {
        int next = syntax_step(source, syntax_partner(source, end), 1);
        if (!is_one_of(source, next, ",{"))
            break;
        end = syntax_end(source, next);
    }
    return end;
}

char *syntax_spell(const struct source *source, int first, int last)
{
    GString *text = g_string_new(NULL);
    for (int i = first; i <= last; i++) {
        const struct token *token = source_token(source, i), *previous = source_token(source, i - 1);
        bool is_apart = i > first && previous->offset + strlen(previous->text) < token->offset;
        g_string_append_printf(text, "%s%s", is_apart ? " " : "", token->text);
    }
    return g_string_free(text, false);
}
