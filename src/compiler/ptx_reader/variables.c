/* Defines a module's registers and variables. Those in .shared, .global and .const become globals, as clang
 * makes them of __shared__, __device__ and __constant__. The others are allocas. */
#include "compiler/core/nvvm.h"
#include "compiler/ptx_reader/module.h"
#include "compiler/ptx_reader/statements.h"

#include <string.h>

/* These bound what a short text can ask for. */
enum { MAX_MODULE_REGISTERS = 1 << 20, MAX_RANGE_NAME = 64, MAX_INITIALISED_BYTES = 256 << 20 };

struct initialiser {
    struct ptx_module *m;
    struct lexer *l;
    struct type type;
    GPtrArray *values;
    bool is_nested;
};

static LLVMValueRef parse_address(const struct initialiser *i, const char *at, const char *name)
{
    struct lexer *l = i->l;
    if (strcmp(name, "generic") == 0 && lexer_skip(l, "(")) {
        name = lexer_identifier(l);
        lexer_expect(l, ")");
    }
    const struct symbol *symbol = name ? g_hash_table_lookup(i->m->globals, name) : NULL;
    if (!symbol || symbol->is_shared || i->type.bits != 64) {
        lexer_fail(
            l, at,
            "an initial address must have 64 bits, and be that of an earlier function, or of an earlier "
            "variable in .global or .const");
        return NULL;
    }
    LLVMValueRef offset = ir_int64(lexer_skip(l, "+") ? (int64_t)syntax_expression(l) : 0);
    return LLVMConstPtrToInt(LLVMConstGEP2(ir_int(8), symbol->value, &offset, 1), ir_int(64));
}

/* A floating literal takes the precision of its variable. */
static LLVMValueRef convert_literal(const struct initialiser *i, const char *at, struct term term)
{
    LLVMTypeRef type = type_as_integer(i->type);
    unsigned bits = term.kind == TERM_FLOAT ? 32 : 64;
    if (term.kind == TERM_INTEGER ? !type_is_real(i->type) || term.bits == 0 : bits == i->type.bits)
        return i->type.bits > 64 ? LLVMConstInt(type, term.bits, true)
                                 : LLVMConstTrunc(ir_int64((int64_t)term.bits), type);
    if (term.kind == TERM_INTEGER || i->type.kind != TYPE_REAL || i->type.bits < 32) {
        lexer_fail(i->l, at, "this number is not of the variable's type");
        return NULL;
    }
    LLVMTypeRef single = LLVMFloatTypeInContext(ir_context()), real = LLVMDoubleTypeInContext(ir_context());
    LLVMValueRef written = LLVMConstBitCast(LLVMConstTrunc(ir_int64((int64_t)term.bits), ir_int(bits)),
                                            bits == 32 ? single : real);
    g_auto(LLVMBuilderRef) folder = ir_builder();
    return LLVMConstBitCast(LLVMBuildFPCast(folder, written, bits == 32 ? real : single, ""), type);
}

static void parse_values(struct initialiser *i)
{
    struct lexer *l = i->l;
    const char *at = lexer_here(l);
    if (lexer_skip(l, "{")) {
        i->is_nested |= l->depth > 0;
        lexer_enter(l);
        do
            parse_values(i);
        while (lexer_skip(l, ","));
        lexer_leave(l);
        lexer_expect(l, "}");
        return;
    }
    const char *name = lexer_identifier(l);
    g_ptr_array_add(i->values, name ? parse_address(i, at, name) : convert_literal(i, at, syntax_term(l)));
    if (lexer_peek(l) == '(')
        lexer_fail(l, at, "a mask of an address is not supported");
}

/* The values that are given, and then zeros, of which there may be far too many to list. */
static LLVMValueRef parse_initialiser(struct ptx_module *m, struct lexer *l, struct declaration *d)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    struct initialiser i = {m, l, d->type, values, false};
    parse_values(&i);
    d->count = d->count ? d->count : values->len;
    if (values->len > d->count)
        lexer_fail(l, d->at, "%s has more initial values than elements", d->name);
    m->initialised_bytes += declaration_size(d);
    if (m->initialised_bytes > MAX_INITIALISED_BYTES)
        lexer_fail(l, d->at, "variables with initial values may take at most %d MiB",
                   MAX_INITIALISED_BYTES >> 20);
    if (values->len < d->count && i.is_nested)
        lexer_fail(l, d->at, "nested braces that leave out values are not supported");
    if (l->failed_at)
        return NULL;
    LLVMTypeRef element = type_as_integer(d->type);
    LLVMValueRef given = LLVMConstArray2(element, (LLVMValueRef *)values->pdata, values->len);
    LLVMValueRef rest = LLVMConstNull(LLVMArrayType2(element, d->count - values->len));
    return values->len == d->count ? given
                                   : LLVMConstStructInContext(ir_context(), VALUES(given, rest), true);
}

static LLVMTypeRef bytes_type(const struct declaration *d)
{
    return LLVMArrayType2(ir_int(8), declaration_size(d));
}

static struct symbol add_global(struct ptx_module *m, struct lexer *l, struct declaration d, bool is_extern)
{
    bool is_shared = d.space == STATE_SHARED;
    LLVMValueRef value = !is_shared && !is_extern && lexer_skip(l, "=") ? parse_initialiser(m, l, &d) : NULL;
    if (d.count == 0 && !is_extern)
        lexer_fail(l, d.at, "%s needs a size", d.name);
    if (l->failed_at)
        return (struct symbol){0};
    if (is_shared && is_extern) /* it is dynamic, whatever size it claims */
        d.count = 0;
    if (!value)
        value = is_shared ? LLVMGetUndef(bytes_type(&d)) : LLVMConstNull(bytes_type(&d));
    unsigned space = is_shared ? NVVM_SHARED : d.space == STATE_CONST ? NVVM_CONSTANT : NVVM_GLOBAL;
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(m->module, LLVMTypeOf(value), d.name, space);
    LLVMSetAlignment(global, d.alignment);
    if (!is_extern)
        LLVMSetInitializer(global, value);
    LLVMSetExternallyInitialized(global, !is_shared && !is_extern);
    if (d.space == STATE_CONST)
        LLVMGlobalSetMetadata(global,
                              LLVMGetMDKindIDInContext(ir_context(), CONSTANT_NOTE, strlen(CONSTANT_NOTE)),
                              LLVMMDNodeInContext2(ir_context(), NULL, 0));
    return (struct symbol){SYMBOL_VARIABLE, LLVMConstAddrSpaceCast(global, ir_pointer()),
                           .size = declaration_size(&d), .is_shared = is_shared};
}

void declare_globals(struct ptx_module *m, enum state_space space, bool is_extern)
{
    struct lexer *l = &m->lexer;
    struct declaration common = parse_type(l, space);
    do {
        struct declaration d = parse_declarator(l, common);
        struct symbol symbol = add_global(m, l, d, is_extern);
        if (!l->failed_at &&
            !g_hash_table_insert(m->globals, (char *)d.name, g_memdup2(&symbol, sizeof symbol)))
            lexer_fail(l, d.at, "%s is defined twice", d.name);
    } while (lexer_skip(l, ","));
    lexer_expect(l, ";");
}

struct symbol add_local(struct routine *routine, const struct declaration *d)
{
    if (d->space == STATE_REG)
        return (struct symbol){SYMBOL_REGISTER,
                               .value = ir_local(routine->function, type_as_integer(d->type), "")};
    LLVMValueRef memory = ir_local(routine->function, bytes_type(d), d->name);
    LLVMSetAlignment(memory, d->alignment);
    return (struct symbol){SYMBOL_VARIABLE, memory, .size = declaration_size(d)};
}

static void define(struct emitter *e, struct lexer *l, const char *name, struct symbol symbol)
{
    symbol.from = e->statement->start;
    if (!l->failed_at && !routine_define(e->routine, e->statement->scope, name, symbol))
        lexer_fail(l, symbol.from, "%s is defined twice", name);
}

/* A register starts at zero, as LLVM would make anything it liked of code that reads an undefined one. */
static void declare_registers(struct emitter *e, struct lexer *l, struct declaration common)
{
    struct ptx_module *m = e->routine->parent;
    struct declaration d = parse_declarator(l, common);
    bool is_range = lexer_skip(l, "<");
    uint64_t count = is_range ? lexer_digits(l, 0, 10) : 1;
    if (is_range)
        lexer_expect(l, ">");
    if (is_range && strlen(d.name) > MAX_RANGE_NAME)
        lexer_fail(l, d.at, "the name of a range of registers may have at most %d characters",
                   MAX_RANGE_NAME);
    if (count > MAX_MODULE_REGISTERS - m->register_count)
        lexer_fail(l, d.at, "a module may have at most %d registers", MAX_MODULE_REGISTERS);
    for (unsigned i = 0; i < count && !l->failed_at; i++, m->register_count++) {
        g_autofree char *name = is_range ? g_strdup_printf("%s%u", d.name, i) : g_strdup(d.name);
        LLVMValueRef slot = routine_add_register(e->builder, e->routine, type_as_integer(d.type));
        define(e, l, name, (struct symbol){SYMBOL_REGISTER, .value = slot});
    }
}

static void declare_variable(struct emitter *e, struct lexer *l, struct declaration common)
{
    struct declaration d = parse_declarator(l, common);
    if (d.space >= STATE_SHARED)
        define(e, l, d.name, add_global(e->routine->parent, l, d, false));
    else if (d.count == 0)
        lexer_fail(l, d.at, "%s needs a size", d.name);
    else if (!l->failed_at)
        define(e, l, d.name, add_local(e->routine, &d));
}

/* It is named by the label before it. */
static void declare_prototype(struct emitter *e, struct lexer *l)
{
    const struct statement *first = &g_array_index(e->routine->syntax.statements, struct statement, 0);
    const char *name = e->statement == first ? NULL : e->statement[-1].label;
    struct symbol *label = (struct symbol *)look_up(e, name);
    if (label)
        label->signature = parse_signature(e->routine->parent, l, false);
    else
        lexer_fail(l, e->statement->start, "a prototype needs a label");
    lexer_keyword(l, ".noreturn");
}

void declare_in_body(struct emitter *e)
{
    const char *opcode = e->statement->opcode;
    if (*opcode != '.' || strcmp(opcode, ".loc") == 0 || strcmp(opcode, ".pragma") == 0)
        return;
    struct lexer l = emitter_lexer(e, e->statement->start);
    enum state_space space = parse_state_space(&l);
    if (space != STATE_NONE) {
        struct declaration common = parse_type(&l, space);
        do
            (space == STATE_REG ? declare_registers : declare_variable)(e, &l, common);
        while (lexer_skip(&l, ","));
    } else if (lexer_keyword(&l, ".callprototype")) {
        declare_prototype(e, &l);
    } else {
        lexer_fail(&l, l.at, "the directive %s is not supported here", opcode);
    }
    lexer_expect(&l, ";");
    emitter_check_lexer(e, &l);
}
