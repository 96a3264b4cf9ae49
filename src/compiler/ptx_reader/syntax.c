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

struct reader {
    struct syntax *syntax;
    const char *at;
    unsigned depth;
    bool failed;
};

static char peek(struct reader *r)
{
    r->at += strspn(r->at, " \t\r\n");
    return *r->at;
}

static bool skip(struct reader *r, const char *token)
{
    bool found = peek(r) && g_str_has_prefix(r->at, token);
    r->at += found ? strlen(token) : 0;
    return found;
}

static void expect(struct reader *r, const char *token)
{
    r->failed |= !skip(r, token);
}

static uint64_t read_digits(struct reader *r, unsigned prefix, unsigned base)
{
    char *end = NULL;
    uint64_t number = g_ascii_strtoull(r->at + prefix, &end, base);
    r->failed |= end == r->at + prefix;
    r->at = end + (*end == 'U');
    return number;
}

static uint64_t read_expression(struct reader *r, unsigned level);

static uint64_t read_integer(struct reader *r)
{
    uint64_t value = 0;
    if (++r->depth > MAX_NESTING) {
        r->failed = true;
    } else if (skip(r, "(")) {
        value = read_expression(r, 0);
        expect(r, ")");
    } else if (skip(r, "-")) {
        value = -read_integer(r);
    } else if (skip(r, "~")) {
        value = ~read_integer(r);
    } else {
        value = g_ascii_strncasecmp(r->at, "0b", 2) == 0 ? read_digits(r, 2, 2) : read_digits(r, 0, 0);
    }
    r->depth--;
    return value;
}

/* The operators that programs use on constants, from the loosest. */
static uint64_t read_expression(struct reader *r, unsigned level)
{
    static const char *const operators[][3] = {{"|"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*"}};
    if (level == G_N_ELEMENTS(operators))
        return read_integer(r);
    uint64_t a = read_expression(r, level + 1);
    for (const char *const *sign = operators[level]; *sign && !r->failed;) {
        if (!skip(r, *sign)) {
            sign++;
            continue;
        }
        uint64_t b = read_expression(r, level + 1);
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

static struct term read_number(struct reader *r)
{
    if (g_ascii_strncasecmp(r->at, "0f", 2) == 0)
        return (struct term){TERM_FLOAT, .bits = read_digits(r, 2, 16)};
    if (g_ascii_strncasecmp(r->at, "0d", 2) == 0)
        return (struct term){TERM_DOUBLE, .bits = read_digits(r, 2, 16)};
    char after_digits = r->at[strspn(r->at, "-0123456789")];
    if (after_digits != '.' && g_ascii_tolower(after_digits) != 'e')
        return (struct term){TERM_INTEGER, .bits = read_expression(r, 0)};
    struct term term = {.kind = TERM_DOUBLE};
    char *end = NULL;
    double value = g_ascii_strtod(r->at, &end);
    memcpy(&term.bits, &value, sizeof value);
    r->failed |= end == r->at;
    r->at = end;
    return term;
}

static bool is_in_name(char c)
{
    return g_ascii_isalnum(c) || (c && strchr("_$%#.", c));
}

static void read_term(struct reader *r, struct operand *operand)
{
    if (operand->count == MAX_TERMS) {
        r->failed = true;
        return;
    }
    bool is_opposite = peek(r) == '!' || peek(r) == '-';
    const char *name = r->at + is_opposite;
    struct term *term = &operand->terms[operand->count++];
    if (!is_in_name(*name) || g_ascii_isdigit(*name) || *name == '.') {
        *term = read_number(r);
        return;
    }
    for (r->at = name; is_in_name(*r->at);)
        r->at++;
    *term = (struct term){TERM_NAME, g_string_chunk_insert_len(r->syntax->strings, name, r->at - name), 0,
                          is_opposite};
}

static void read_operand(struct reader *r, struct operand *operand)
{
    *operand = (struct operand){skip(r, "{")   ? OPERAND_VECTOR
                                : skip(r, "[") ? OPERAND_SUM
                                               : OPERAND_SINGLE,
                                0,
                                {{0}}};
    read_term(r, operand);
    if (operand->form == OPERAND_VECTOR) {
        while (!r->failed && skip(r, ","))
            read_term(r, operand);
        expect(r, "}");
    } else if (operand->form == OPERAND_SUM) {
        while (!r->failed && (skip(r, "+") || peek(r) == '-'))
            read_term(r, operand);
        expect(r, "]");
    } else if (skip(r, "|")) {
        operand->form = OPERAND_PAIR;
        read_term(r, operand);
    }
}

int syntax_operands(struct syntax *syntax, const char *text, struct operand operands[MAX_OPERANDS])
{
    struct reader r = {.syntax = syntax, .at = text};
    int count = 0;
    if (!text)
        return 0;
    while (peek(&r) && count < MAX_OPERANDS && !r.failed) {
        if (count > 0)
            expect(&r, ",");
        read_operand(&r, &operands[count++]);
    }
    return r.failed || peek(&r) ? -1 : count;
}
