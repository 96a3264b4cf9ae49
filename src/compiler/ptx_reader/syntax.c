#include "compiler/ptx_reader/syntax.h"

#include <string.h>

static const char *parse_label(struct lexer *l)
{
    const char *start = l->at, *name = lexer_identifier(l);
    if (name && !lexer_skip(l, "::") && lexer_skip(l, ":"))
        return name;
    l->at = start;
    return NULL;
}

/* It has no semicolon: .loc 1 20 5, function_name $L__info_string0+4, inlined_at 1 8 3 */
static void skip_location(struct lexer *l)
{
    do {
        if (lexer_keyword(l, "function_name")) {
            if (!lexer_identifier(l) && !lexer_modifier(l))
                lexer_expected(l, "a label");
            if (lexer_skip(l, "+"))
                lexer_integer(l);
        } else {
            lexer_keyword(l, "inlined_at");
            for (int i = 0; i < 3; i++)
                lexer_integer(l);
        }
    } while (lexer_skip(l, ","));
}

static void parse_instruction(struct lexer *l, struct statement *statement, bool in_body)
{
    if (lexer_skip(l, "@")) {
        statement->guard.is_opposite = lexer_skip(l, "!");
        statement->guard.name = lexer_identifier(l);
        if (!statement->guard.name)
            lexer_expected(l, "a predicate");
    }
    statement->opcode = lexer_opcode(l);
    if (!statement->opcode)
        lexer_expected(l, "an instruction");
    for (const char *modifier; (modifier = lexer_modifier(l));)
        if (statement->modifier_count < MAX_MODIFIERS)
            statement->modifiers[statement->modifier_count++] = modifier;
        else
            lexer_fail(l, statement->start, "there are more than %d modifiers", MAX_MODIFIERS);
    statement->operands = l->at;
    if (in_body && g_strcmp0(statement->opcode, ".loc") == 0)
        skip_location(l);
    else if (!lexer_skip_to(l, ';') || !lexer_skip(l, ";"))
        lexer_fail(l, statement->start, "this statement has no semicolon");
}

/* A brace may close one that an earlier asm statement opened. */
static void parse_statement(struct lexer *l, struct syntax *syntax, unsigned *scope, bool in_body)
{
    struct statement statement = {.start = lexer_here(l), .scope = *scope};
    if (lexer_skip(l, "{")) {
        g_array_append_val(syntax->scopes, (struct scope){.outer = *scope});
        *scope = syntax->scopes->len - 1;
        if (in_body)
            lexer_enter(l);
    } else if (lexer_skip(l, "}")) {
        struct scope *ended = &g_array_index(syntax->scopes, struct scope, *scope);
        ended->is_closed = *scope != 0;
        *scope = ended->outer;
        if (in_body)
            lexer_leave(l);
    } else if (!lexer_skip(l, ";")) {
        statement.label = parse_label(l);
        if (!statement.label)
            parse_instruction(l, &statement, in_body);
        statement.end = l->at;
        if (l->failed_at)
            l->at = statement.start;
        else
            g_array_append_val(syntax->statements, statement);
    }
}

static struct syntax syntax_new(struct text *text)
{
    return (struct syntax){text, g_array_new(false, false, sizeof(struct statement)),
                           g_array_set_size(g_array_new(false, true, sizeof(struct scope)), 1)};
}

struct syntax syntax_parse_asm(struct lexer *l)
{
    struct syntax syntax = syntax_new(l->text);
    for (unsigned scope = 0; lexer_peek(l);)
        parse_statement(l, &syntax, &scope, false);
    return syntax;
}

struct syntax syntax_parse_body(struct lexer *l)
{
    struct syntax syntax = syntax_new(l->text);
    lexer_expect(l, "{");
    for (unsigned scope = 0; lexer_peek(l) && (scope != 0 || lexer_peek(l) != '}');)
        parse_statement(l, &syntax, &scope, true);
    lexer_expect(l, "}");
    return syntax;
}

void syntax_clear(struct syntax *syntax)
{
    g_array_unref(syntax->statements);
    g_array_unref(syntax->scopes);
}

static uint64_t read_integer(struct lexer *l)
{
    uint64_t value = 0;
    lexer_enter(l);
    if (lexer_skip(l, "(")) {
        value = syntax_expression(l);
        lexer_expect(l, ")");
    } else if (lexer_skip(l, "-")) {
        value = -read_integer(l);
    } else if (lexer_skip(l, "~")) {
        value = ~read_integer(l);
    } else {
        value = lexer_integer(l);
    }
    lexer_leave(l);
    return value;
}

static uint64_t divide(struct lexer *l, uint64_t a, uint64_t b)
{
    if (b == 0)
        lexer_fail(l, l->at, "this divides by zero");
    return b == 0 || b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

/* The operators that programs use on constants, from the loosest. */
static uint64_t read_expression(struct lexer *l, unsigned level)
{
    static const char *const operators[][3] = {{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/"}};
    if (level == G_N_ELEMENTS(operators))
        return read_integer(l);
    uint64_t a = read_expression(l, level + 1);
    for (const char *const *sign = operators[level]; *sign;) {
        if (!lexer_skip(l, *sign)) {
            sign++;
            continue;
        }
        uint64_t b = read_expression(l, level + 1);
        switch (**sign) {
        case '|': a |= b; break;
        case '^': a ^= b; break;
        case '/': a = divide(l, a, b); break;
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

uint64_t syntax_expression(struct lexer *l)
{
    return read_expression(l, 0);
}

static struct term read_number(struct lexer *l)
{
    if (g_ascii_strncasecmp(l->at, "0f", 2) == 0)
        return (struct term){TERM_FLOAT, .bits = lexer_digits(l, 2, 16)};
    if (g_ascii_strncasecmp(l->at, "0d", 2) == 0)
        return (struct term){TERM_DOUBLE, .bits = lexer_digits(l, 2, 16)};
    char after_digits = l->at[strspn(l->at, "-0123456789")];
    if (after_digits != '.' && g_ascii_tolower(after_digits) != 'e')
        return (struct term){TERM_INTEGER, .bits = syntax_expression(l)};
    struct term term = {.kind = TERM_DOUBLE};
    double value = lexer_real(l);
    memcpy(&term.bits, &value, sizeof value);
    return term;
}

struct term syntax_term(struct lexer *l)
{
    const char *start = lexer_here(l);
    bool is_opposite = lexer_skip(l, "!") || lexer_skip(l, "-");
    const char *name = lexer_register(l);
    if (name)
        return (struct term){TERM_NAME, name, 0, is_opposite};
    l->at = start;
    return read_number(l);
}

static void read_term(struct lexer *l, struct operand *operand)
{
    if (operand->count == MAX_TERMS)
        lexer_fail(l, lexer_here(l), "an operand has more than %d parts", MAX_TERMS);
    else
        operand->terms[operand->count++] = syntax_term(l);
}

/* Its opening brace is taken. */
static void read_list(struct lexer *l, struct operand *operand)
{
    do
        read_term(l, operand);
    while (lexer_skip(l, ","));
    lexer_expect(l, "}");
}

static void read_brackets(struct lexer *l, struct operand *operand)
{
    read_term(l, operand);
    operand->form = lexer_skip(l, ",") ? OPERAND_TEXEL : OPERAND_SUM;
    if (operand->form == OPERAND_TEXEL)
        (lexer_skip(l, "{") ? read_list : read_term)(l, operand);
    else
        while (lexer_skip(l, "+") || lexer_peek(l) == '-')
            read_term(l, operand);
    lexer_expect(l, "]");
}

static void read_operand(struct lexer *l, struct operand *operand)
{
    *operand = (struct operand){.form = OPERAND_SINGLE};
    if (lexer_skip(l, "{")) {
        operand->form = OPERAND_VECTOR;
        read_list(l, operand);
    } else if (lexer_skip(l, "[")) {
        read_brackets(l, operand);
    } else {
        read_term(l, operand);
        if (operand->terms->name && lexer_skip(l, "+")) {
            operand->terms->bits = syntax_expression(l);
        } else if (lexer_skip(l, "|")) {
            operand->form = OPERAND_PAIR;
            read_term(l, operand);
        }
    }
}

unsigned syntax_operands(struct lexer *l, struct operand operands[MAX_OPERANDS])
{
    unsigned count = 0;
    if (lexer_peek(l) != ';')
        do
            read_operand(l, &operands[count++]);
        while (count < MAX_OPERANDS && lexer_skip(l, ","));
    lexer_expect(l, ";");
    return count;
}
