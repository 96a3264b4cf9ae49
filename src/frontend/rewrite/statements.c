/* Cures for expressions and statements that nvcc only warns about in device code. */
#include "frontend/rewrite/cures.h"

#include <string.h>

/* (int)pointer & 15 keeps the low bits. */
void cure_narrow_pointer_cast(const struct fault *fault)
{
    struct source *source = fault->source;
    bool is_named = source_is(source, fault->token, "reinterpret_cast");
    int open = fault->token + is_named, close = syntax_partner(source, open);
    if (close == NO_TOKEN || !source_is(source, open, is_named ? "<" : "("))
        return;
    source_replace(source, fault->token, "");
    source_replace(source, open, "(");
    source_replace(source, close, ")(size_t)");
}

/* pointer > 0 */
void cure_ordered_null(const struct fault *fault)
{
    struct source *source = fault->source;
    int right = fault->token + 1 + source_is(source, fault->token + 1, "=");
    if (source_is(source, right, "0") || source_is(source, right, "NULL"))
        source_replace(source, right, "(const volatile void *)0");
}

/* `return;` in a function that has a result. */
void cure_missing_result(const struct fault *fault)
{
    if (source_is(fault->source, fault->token, "return") && source_is(fault->source, fault->token + 1, ";"))
        source_append(fault->source, fault->token, " {}");
}

/* A pointer to void moves in bytes. */
void cure_void_arithmetic(const struct fault *fault)
{
    struct source *source = fault->source;
    int first = syntax_operand_start(source, fault->token - 1);
    if (first != NO_TOKEN && first < fault->token &&
        strchr("+-", *source_token(source, fault->token)->text) &&
        !strchr("+-=", *source_token(source, fault->token + 1)->text) &&
        !source_is(source, first + 1, "char"))
        source_insert(source, first, "(char *)");
}

/* Where the declarator ends that holds `index`: at a comma, or at the semicolon `end`. */
static int declarator_end(const struct source *source, int index, int end)
{
    for (; index != NO_TOKEN && index < end && !source_is(source, index, ",");
         index = syntax_step(source, index, 1))
        if (strchr("([", *source_token(source, index)->text))
            index = syntax_partner(source, index);
    return index;
}

/* A switch jumps past `int a = 1, *b = p;`, which becomes `int a, *b; a = 1, b = p;`. */
void cure_bypassed_initialisation(const struct fault *fault)
{
    struct source *source = fault->other_source;
    int name = fault->other_token, end = source ? syntax_end(source, name) : NO_TOKEN;
    if (!source || source_is(fault->source, fault->token, "goto") || !source_is(source, end, ";") ||
        !source_is(source, name + 1, "=") || source_is(source, name - 1, "&") ||
        syntax_find(source, name, "auto") != NO_TOKEN || syntax_find(source, name, "=") != name + 1)
        return;
    g_autoptr(GString) split = g_string_new(NULL);
    for (int i = name; (i = declarator_end(source, i, end)) != NO_TOKEN && i < end; i++) {
        g_string_append_c(split, ',');
        for (; source_is(source, i + 1, "*"); i++) {
            g_string_append_c(split, '*');
            source_erase(source, i + 1, i + 1);
        }
        g_string_append(split, source_token(source, i + 1)->text);
    }
    g_string_append_printf(split, "; %s", source_token(source, name)->text);
    source_append(source, name, split->str);

    int constant = source_is(source, name - 1, "const") ? name - 1 : syntax_find(source, name, "const");
    if (constant != NO_TOKEN && constant < name && !source_is(source, name - 1, "*"))
        source_erase(source, constant, constant);
}

/* nvcc passes over an unroll pragma that has no loop, or a count that it cannot use. */
void cure_stray_unroll(const struct fault *fault)
{
    struct source *source = fault->source;
    int directive = source_token(source, fault->token)->directive;
    if (directive == NO_TOKEN)
        directive = source_token(source, fault->token - 1)->directive;
    if (directive == NO_TOKEN || !source_is(source, directive + 1, "pragma") ||
        !g_str_has_suffix(source_token(source, directive + 2)->text, "unroll"))
        return;
    for (int i = directive; source_token(source, i)->directive == directive; i++)
        source_erase(source, i, i);
}

/* The same, where the pragma is a macro or _Pragma("unroll") that stands alone before the statement. */
void cure_stray_unroll_macro(const struct fault *fault)
{
    struct source *source = fault->source;
    int last = fault->token - 1,
        first = source_is(source, last, ")") ? syntax_partner(source, last) - 1 : last;
    if (source_token(source, first)->kind == TOKEN_NAME && syntax_start(source, fault->token) == first &&
        source_token(source, first)->directive == source_token(source, fault->token)->directive &&
        !g_strv_contains(LIST("if", "else", "for", "while", "do"), source_token(source, first)->text))
        source_erase(source, first, last);
}

/* Cuts the text wherever it names the operand, and puts `value` between the parts. */
static void splice_operand(struct source *source, int literal, int number, const char *value)
{
    g_autofree char *pattern = g_strdup_printf("%%%%(*SKIP)(*FAIL)|%%%d(?!\\d)", number);
    g_autofree char *parts = g_strdup_printf("\", %s, \"", value);
    g_autoptr(GRegex) operand = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *spliced =
        g_regex_replace_literal(operand, source_latest(source, literal), -1, 0, parts, 0, NULL);
    source_replace(source, literal, spliced);
}

/* asm("add%1.f32 ..." : "=f"(x) : "C"(mode)) has a constant string for an operand. Clang can compute the
 * whole text instead, and a number keeps the operand's place. */
void cure_text_operand(const struct fault *fault)
{
    struct source *source = fault->source;
    int close = syntax_seek(source, fault->token, ""), open = syntax_partner(source, close), number = 0;
    int colon = source_is(source, close, ")") ? syntax_seek(source, open + 1, ":") : NO_TOKEN;
    if (!source_is(source, fault->token, "\"C\"") || !source_is(source, colon, ":"))
        return;
    for (int i = colon; source_is(source, i = syntax_seek(source, i, "("), "(") && i < fault->token; number++)
        i = syntax_step(source, syntax_partner(source, i), 1);
    int last = syntax_partner(source, fault->token + 1);
    g_autofree char *value = syntax_spell(source, fault->token + 1, last);
    if (!source_is(source, last, ")") || strchr(value, '\n'))
        return;
    for (int i = open + 1; i < colon; i++)
        if (*source_token(source, i)->text == '"')
            splice_operand(source, i, number, value);
    source_append(source, open, "(__heddle_joined(");
    source_insert(source, colon, "))");
    source_erase(source, fault->token, last);
    source_replace(source, fault->token, "\"n\"(0)");
}

/* `double (*rows)[n] = (double (*)[n])memory`. To clang, no two arrays of variable length have one type. */
void cure_variable_rows(const struct fault *fault)
{
    struct source *source = fault->source;
    int name = fault->token, equals = name + 1;
    if (source_is(source, name - 1, "=")) {
        equals = name - 1;
        name -= 2;
    } else if (source_is(source, equals, ")")) {
        equals = syntax_seek(source, equals + 1, "=,;");
    }
    int end = syntax_seek(source, equals, ",;");
    if (source_token(source, name)->kind != TOKEN_NAME || !source_is(source, equals, "=") ||
        end == NO_TOKEN || source_is(source, equals + 2, "decltype"))
        return;
    g_autofree char *cast = g_strdup_printf("(decltype(%s))(", source_token(source, name)->text);
    source_append(source, equals, cast);
    source_insert(source, end, ")");
}
