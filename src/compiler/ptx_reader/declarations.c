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

/* Returns whether the variable is managed. */
static bool parse_attribute(struct lexer *l, enum state_space space)
{
    const char *at = lexer_here(l);
    if (!lexer_keyword(l, ".attribute"))
        return false;
    if (space != STATE_GLOBAL || !lexer_skip(l, "(") || !lexer_keyword(l, ".managed"))
        lexer_fail(l, at, "the only attribute that is supported is .managed, in .global");
    lexer_expect(l, ")");
    return true;
}

uint64_t declaration_size(const struct declaration *declaration)
{
    return declaration->count * declaration->type.bits * declaration->type.count / 8;
}

struct declaration parse_type(struct lexer *l, enum state_space space)
{
    struct declaration d = {.space = space, .is_managed = parse_attribute(l, space)};
    d.alignment = parse_alignment(l);
    d.is_managed |= parse_attribute(l, space);
    d.count = d.lanes = lexer_keyword(l, ".v2") ? 2 : lexer_keyword(l, ".v4") ? 4 : 1;
    const char *at = lexer_here(l), *name = lexer_modifier(l);
    d.type = type_named(name ? name : "");
    if (!name)
        lexer_expected(l, "a type");
    else if (d.type.kind == TYPE_NONE || type_is_tiny(d.type) ||
             (d.type.kind == TYPE_PREDICATE && space != STATE_REG))
        lexer_fail(l, at, ".%s is not supported in this declaration", name);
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
    uint64_t elements = d.count;
    bool is_array = false;
    d.at = lexer_here(l);
    d.name = lexer_identifier(l);
    if (!d.name)
        lexer_expected(l, "a name");
    for (bool is_first = true; d.space != STATE_REG && lexer_skip(l, "["); is_first = false) {
        uint64_t length = lexer_peek(l) == ']' ? 0 : syntax_expression(l);
        if (length == 0 && !is_first)
            lexer_fail(l, d.at, "only the first size of an array may be left open");
        elements *= MAX(length, 1);
        if (length > MAX_ELEMENTS || elements > MAX_ELEMENTS || d.rank + 2 > MAX_RANK)
            lexer_fail(l, d.at, "an array may have at most %d elements, in %d dimensions", MAX_ELEMENTS,
                       MAX_RANK - 1);
        else if (!is_first)
            d.lengths[d.rank++] = length;
        d.count *= length;
        d.is_aggregate = is_array = true;
        lexer_expect(l, "]");
    }
    if (is_array && d.lanes > 1)
        d.lengths[d.rank++] = d.lanes;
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
    if (space == STATE_REG && d.lanes > 1)
        lexer_fail(l, d.at, "a vector can be passed only in .param");
    if (d.count == 0 || declaration_size(&d) > MAX_BYTES)
        lexer_fail(l, d.at, "a parameter must have a size, of at most %d bytes", MAX_BYTES);
    return d;
}

static GArray *parse_parameters(struct lexer *l, bool is_kernel)
{
    GArray *list = g_array_new(false, false, sizeof(struct declaration));
    if (!lexer_skip(l, "(") || lexer_skip(l, ")"))
        return list;
    do {
        struct declaration parameter = parse_parameter(l, is_kernel);
        g_array_append_val(list, parameter);
    } while (lexer_skip(l, ","));
    lexer_expect(l, ")");
    return list;
}

const struct signature *parse_signature(struct ptx_module *m, struct lexer *l, bool is_kernel)
{
    struct signature *s = g_new(struct signature, 1);
    *s = (struct signature){.results = parse_parameters(l, is_kernel), .is_kernel = is_kernel};
    g_ptr_array_add(m->signatures, s);
    s->at = lexer_here(l);
    s->name = lexer_identifier(l);
    if (!s->name)
        lexer_expected(l, "a name");
    if (is_kernel && s->results->len > 0)
        lexer_fail(l, s->at, "a kernel has no result");
    s->parameters = parse_parameters(l, is_kernel);
    return s;
}

void signature_free(void *signature)
{
    g_array_unref(((struct signature *)signature)->results);
    g_array_unref(((struct signature *)signature)->parameters);
    g_free(signature);
}
