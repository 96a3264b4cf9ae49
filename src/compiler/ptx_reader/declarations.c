/* Parses the declarations of variables and of functions. */
#include "compiler/ptx_reader/module.h"

enum { MAX_ALIGNMENT = 1 << 16, MAX_ELEMENTS = 1 << 30 };

enum state_space parse_state_space(struct lexer *l)
{
    static const char *const names[] = {[STATE_REG] = ".reg",       [STATE_PARAM] = ".param",
                                        [STATE_LOCAL] = ".local",   [STATE_SHARED] = ".shared",
                                        [STATE_GLOBAL] = ".global", [STATE_CONST] = ".const"};
    for (enum state_space space = STATE_REG; space <= STATE_CONST; space++)
        if (lexer_keyword(l, names[space]))
            return space;
    return STATE_NONE;
}

static uint64_t parse_alignment(struct lexer *l)
{
    if (!lexer_keyword(l, ".align"))
        return 1;
    const char *at = lexer_here(l);
    uint64_t alignment = lexer_integer(l);
    if (alignment == 0 || alignment > MAX_ALIGNMENT || alignment & (alignment - 1))
        lexer_fail(l, at, "an alignment must be a power of two, up to %d", MAX_ALIGNMENT);
    return alignment;
}

uint64_t declaration_size(const struct declaration *declaration)
{
    return declaration->count * declaration->type.bits * declaration->type.count / 8;
}

struct declaration parse_type(struct lexer *l, enum state_space space)
{
    struct declaration d = {.space = space, .alignment = parse_alignment(l)};
    d.count = lexer_keyword(l, ".v2") ? 2 : lexer_keyword(l, ".v4") ? 4 : 1;
    const char *at = lexer_here(l), *name = lexer_modifier(l);
    d.type = type_named(name ? name : "");
    if (!name)
        lexer_expected(l, "a type");
    else if (d.type.kind == TYPE_NONE || (d.type.kind == TYPE_PREDICATE && space != STATE_REG))
        lexer_fail(l, at, ".%s is not supported in this declaration", name);
    else if (space == STATE_REG && d.count > 1)
        lexer_fail(l, at, "registers of vectors are not supported");
    if (lexer_keyword(l, ".ptr")) { /* a promise about what it points to, of which nothing is made */
        parse_state_space(l);
        parse_alignment(l);
    }
    uint64_t alignment = parse_alignment(l);
    d.alignment = MAX(MAX(d.alignment, alignment), declaration_size(&d));
    d.is_aggregate = space != STATE_REG && (d.count > 1 || d.alignment > declaration_size(&d));
    return d;
}

struct declaration parse_declarator(struct lexer *l, struct declaration d)
{
    d.at = lexer_here(l);
    d.name = lexer_identifier(l);
    if (!d.name)
        lexer_expected(l, "a name");
    while (d.space != STATE_REG && lexer_skip(l, "[")) {
        uint64_t length = lexer_peek(l) == ']' ? 0 : syntax_expression(l);
        if (d.count == 0 || (length == 0 && d.count > 1))
            lexer_fail(l, d.at, "an array of arrays or of vectors needs all its sizes");
        if (length > MAX_ELEMENTS || d.count * length > MAX_ELEMENTS)
            lexer_fail(l, d.at, "an array may have at most %d elements", MAX_ELEMENTS);
        d.count *= length;
        d.is_aggregate = true;
        lexer_expect(l, "]");
    }
    return d;
}

static struct declaration parse_parameter(struct lexer *l, bool is_kernel)
{
    enum { MAX_BYTES = 1 << 16 };
    const char *at = lexer_here(l);
    enum state_space space = parse_state_space(l);
    if (space != STATE_PARAM && (space != STATE_REG || is_kernel))
        lexer_fail(l, at, "expected .param");
    struct declaration d = parse_declarator(l, parse_type(l, space));
    if (d.count == 0 || declaration_size(&d) > MAX_BYTES)
        lexer_fail(l, d.at, "a parameter must have a size, of at most %d bytes", MAX_BYTES);
    return d;
}

const struct signature *parse_signature(struct ptx_module *m, struct lexer *l, bool is_kernel)
{
    struct signature *s = g_new(struct signature, 1);
    *s = (struct signature){.parameters = g_array_new(false, false, sizeof(struct declaration)),
                            .is_kernel = is_kernel};
    g_ptr_array_add(m->signatures, s);
    if (!is_kernel && lexer_skip(l, "(") && !lexer_skip(l, ")")) {
        s->result = parse_parameter(l, false);
        if (lexer_peek(l) == ',')
            lexer_fail(l, l->at, "a function with several results is not supported");
        lexer_expect(l, ")");
    }
    s->at = lexer_here(l);
    s->name = lexer_identifier(l);
    if (!s->name)
        lexer_expected(l, "a name");
    if (lexer_skip(l, "(") && !lexer_skip(l, ")")) {
        do {
            struct declaration parameter = parse_parameter(l, is_kernel);
            g_array_append_val(s->parameters, parameter);
        } while (lexer_skip(l, ","));
        lexer_expect(l, ")");
    }
    return s;
}

void signature_free(void *signature)
{
    g_array_unref(((struct signature *)signature)->parameters);
    g_free(signature);
}
