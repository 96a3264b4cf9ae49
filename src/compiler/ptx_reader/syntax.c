#include "compiler/ptx_reader/syntax.h"

#include <string.h>

#define NAME "[A-Za-z_$%#][\\w$]*"

enum { MAX_NESTING = 32 };

static GRegex *pattern(GRegex **kept, const char *text)
{
    if (!*kept)
        *kept = g_regex_new(text, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return *kept;
}

/* NULL if the group is empty. */
static const char *group(struct syntax *syntax, const GMatchInfo *match, int number)
{
    g_autofree char *text = g_match_info_fetch(match, number);
    return text && *text ? g_string_chunk_insert(syntax->strings, g_strstrip(text)) : NULL;
}

static bool add_instruction(struct syntax *syntax, const GMatchInfo *match, struct statement statement)
{
    statement.guard = (struct term){.is_opposite = group(syntax, match, 3), .name = group(syntax, match, 4)};
    statement.opcode = group(syntax, match, 5);
    statement.operands = group(syntax, match, 7);
    g_autofree char *dotted = g_match_info_fetch(match, 6);
    g_auto(GStrv) words = g_strsplit(dotted, ".", MAX_MODIFIERS + 2);
    for (unsigned i = 1; words[0] && words[i]; i++) {
        if (i > MAX_MODIFIERS)
            return false;
        statement.modifiers[statement.modifier_count++] =
            g_string_chunk_insert(syntax->strings, g_strstrip(words[i]));
    }
    g_array_append_val(syntax->statements, statement);
    return true;
}

/* A brace may close one that an earlier asm statement opened. */
static bool add_statement(struct syntax *syntax, const GMatchInfo *match, unsigned *scope)
{
    const char *brace = group(syntax, match, 1);
    struct statement statement = {group(syntax, match, 0), group(syntax, match, 2), .scope = *scope};
    if (statement.label) {
        g_array_append_val(syntax->statements, statement);
    } else if (!brace) {
        return add_instruction(syntax, match, statement);
    } else if (*brace == '{') {
        g_array_append_val(syntax->scopes, (struct scope){.outer = *scope});
        *scope = syntax->scopes->len - 1;
    } else if (*brace == '}' && *scope != 0) {
        struct scope *ended = &g_array_index(syntax->scopes, struct scope, *scope);
        ended->is_closed = true;
        *scope = ended->outer;
    }
    return true;
}

struct syntax syntax_parse(const char *text)
{
    static GRegex *comments, *statements;
    struct syntax syntax = {g_array_new(false, false, sizeof(struct statement)),
                            g_array_sized_new(false, true, sizeof(struct scope), 1), g_string_chunk_new(256),
                            NULL};
    g_array_set_size(syntax.scopes, 1);
    g_autofree char *code =
        g_regex_replace_literal(pattern(&comments, "//[^\\n]*|/\\*.*?\\*/"), text, -1, 0, " ", 0, NULL);
    pattern(&statements, "\\G\\s*+(?:([{};])|(" NAME ")\\s*:(?!:)|"
                         "(?:@\\s*(!?)\\s*(" NAME ")\\s+)?(\\.?\\w++)((?:\\s*+\\.[\\w:]++)*+)([^;]*+);)");

    g_autoptr(GMatchInfo) match = NULL;
    unsigned scope = 0;
    int end = 0;
    for (g_regex_match(statements, code, 0, &match);
         g_match_info_matches(match) && add_statement(&syntax, match, &scope); g_match_info_next(match, NULL))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    g_autofree char *rest = g_strstrip(g_strdup(code + end));
    if (*rest)
        syntax.unparsed = g_string_chunk_insert(syntax.strings, rest);
    return syntax;
}

void syntax_clear(struct syntax *syntax)
{
    g_array_unref(syntax->statements);
    g_array_unref(syntax->scopes);
    g_string_chunk_free(syntax->strings);
}

struct cursor {
    struct syntax *syntax;
    const char *at;
    unsigned depth;
    bool failed;
};

static char peek(struct cursor *c)
{
    c->at += strspn(c->at, " \t\r\n");
    return *c->at;
}

static bool skip(struct cursor *c, const char *token)
{
    bool found = peek(c) && g_str_has_prefix(c->at, token);
    c->at += found ? strlen(token) : 0;
    return found;
}

static void expect(struct cursor *c, const char *token)
{
    c->failed |= !skip(c, token);
}

static uint64_t read_digits(struct cursor *c, unsigned prefix, unsigned base)
{
    char *end = NULL;
    uint64_t number = g_ascii_strtoull(c->at + prefix, &end, base);
    c->failed |= end == c->at + prefix;
    c->at = end + (*end == 'U');
    return number;
}

static uint64_t read_expression(struct cursor *c, unsigned level);

static uint64_t read_integer(struct cursor *c)
{
    uint64_t value = 0;
    if (++c->depth > MAX_NESTING) {
        c->failed = true;
    } else if (skip(c, "(")) {
        value = read_expression(c, 0);
        expect(c, ")");
    } else if (skip(c, "-")) {
        value = -read_integer(c);
    } else if (skip(c, "~")) {
        value = ~read_integer(c);
    } else {
        value = g_ascii_strncasecmp(c->at, "0b", 2) == 0 ? read_digits(c, 2, 2) : read_digits(c, 0, 0);
    }
    c->depth--;
    return value;
}

/* The operators that programs use on constants, from the loosest. */
static uint64_t read_expression(struct cursor *c, unsigned level)
{
    static const char *const operators[][3] = {{"|"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*"}};
    if (level == G_N_ELEMENTS(operators))
        return read_integer(c);
    uint64_t a = read_expression(c, level + 1);
    for (const char *const *sign = operators[level]; *sign && !c->failed;) {
        if (!skip(c, *sign)) {
            sign++;
            continue;
        }
        uint64_t b = read_expression(c, level + 1);
        switch (**sign) {
        case '|': a |= b; break;
        case '&': a &= b; break;
        case '<': a <<= b % 64; break;
        case '>': a = (uint64_t)((int64_t)a >> b % 64); break;
        case '+': a += b; break;
        case '-': a -= b; break;
        default: a *= b;
        }
        sign = operators[level];
    }
    return a;
}

static struct term read_number(struct cursor *c)
{
    if (g_ascii_strncasecmp(c->at, "0f", 2) == 0)
        return (struct term){TERM_FLOAT, .bits = read_digits(c, 2, 16)};
    if (g_ascii_strncasecmp(c->at, "0d", 2) == 0)
        return (struct term){TERM_DOUBLE, .bits = read_digits(c, 2, 16)};
    char after_digits = c->at[strspn(c->at, "-0123456789")];
    if (after_digits != '.' && g_ascii_tolower(after_digits) != 'e')
        return (struct term){TERM_INTEGER, .bits = read_expression(c, 0)};
    struct term term = {.kind = TERM_DOUBLE};
    char *end = NULL;
    double value = g_ascii_strtod(c->at, &end);
    memcpy(&term.bits, &value, sizeof value);
    c->failed |= end == c->at;
    c->at = end;
    return term;
}

static bool is_in_name(char letter)
{
    return g_ascii_isalnum(letter) || (letter && strchr("_$%#.", letter));
}

static void read_term(struct cursor *c, struct operand *operand)
{
    if (operand->count == MAX_TERMS) {
        c->failed = true;
        return;
    }
    bool is_opposite = peek(c) == '!' || peek(c) == '-';
    const char *name = c->at + is_opposite;
    struct term *term = &operand->terms[operand->count++];
    if (!is_in_name(*name) || g_ascii_isdigit(*name) || *name == '.') {
        *term = read_number(c);
        return;
    }
    for (c->at = name; is_in_name(*c->at);)
        c->at++;
    *term = (struct term){TERM_NAME, g_string_chunk_insert_len(c->syntax->strings, name, c->at - name), 0,
                          is_opposite};
}

static void read_operand(struct cursor *c, struct operand *operand)
{
    *operand = (struct operand){skip(c, "{")   ? OPERAND_VECTOR
                                : skip(c, "[") ? OPERAND_SUM
                                               : OPERAND_SINGLE,
                                0,
                                {{0}}};
    read_term(c, operand);
    if (operand->form == OPERAND_VECTOR) {
        while (!c->failed && skip(c, ","))
            read_term(c, operand);
        expect(c, "}");
    } else if (operand->form == OPERAND_SUM) {
        while (!c->failed && (skip(c, "+") || peek(c) == '-'))
            read_term(c, operand);
        expect(c, "]");
    } else if (skip(c, "|")) {
        operand->form = OPERAND_PAIR;
        read_term(c, operand);
    }
}

int syntax_operands(struct syntax *syntax, const char *text, struct operand operands[MAX_OPERANDS])
{
    struct cursor c = {.syntax = syntax, .at = text};
    int count = 0;
    if (!text)
        return 0;
    while (peek(&c) && count < MAX_OPERANDS && !c.failed) {
        if (count > 0)
            expect(&c, ",");
        read_operand(&c, &operands[count++]);
    }
    return c.failed || peek(&c) ? -1 : count;
}
