/* Defines a module's registers and variables. Those in .shared, .global and .const become globals, as clang
 * makes them of __shared__, __device__ and __constant__. The others are allocas. */
#include "compiler/core/nvvm.h"
#include "compiler/ptx_reader/module.h"
#include "compiler/ptx_reader/statements.h"

#include <string.h>

/* These bound what a short text can ask for. */
enum { MAX_MODULE_REGISTERS = 1 << 20, MAX_RANGE_NAME = 64 };

static LLVMTypeRef bytes_type(const struct declaration *d)
{
    return LLVMArrayType2(ir_int(8), declaration_size(d));
}

static LLVMValueRef make_global(const struct ptx_module *m, const struct declaration *d, LLVMTypeRef type)
{
    unsigned space = d->space == STATE_SHARED  ? NVVM_SHARED
                     : d->space == STATE_CONST ? NVVM_CONSTANT
                                               : NVVM_GLOBAL;
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(m->module, type, d->name, space);
    LLVMSetAlignment(global, d->alignment);
    if (d->space == STATE_CONST)
        add_note(global, CONSTANT_NOTE);
    if (d->is_managed)
        add_note(global, MANAGED_NOTE);
    return global;
}

static struct symbol symbol_of(LLVMValueRef global, const struct declaration *d)
{
    return (struct symbol){SYMBOL_VARIABLE, LLVMConstAddrSpaceCast(global, ir_pointer()),
                           .size = declaration_size(d), .is_shared = d->space == STATE_SHARED};
}

static struct symbol define_global(struct ptx_module *m, struct lexer *l, struct declaration d,
                                   LLVMLinkage linkage)
{
    bool is_shared = d.space == STATE_SHARED;
    LLVMValueRef value = !is_shared && lexer_skip(l, "=") ? parse_initialiser(m, l, &d) : NULL;
    if (d.count == 0)
        lexer_fail(l, d.at, "%s needs a size", d.name);
    if (l->failed_at)
        return (struct symbol){0};
    if (!value)
        value = is_shared ? LLVMGetUndef(bytes_type(&d)) : LLVMConstNull(bytes_type(&d));
    LLVMValueRef global = make_global(m, &d, LLVMTypeOf(value));
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, linkage);
    LLVMSetExternallyInitialized(global, !is_shared);
    return symbol_of(global, &d);
}

static void declare_extern(struct ptx_module *m, struct declaration d)
{
    if (d.space == STATE_SHARED) /* it is dynamic, whatever size it claims */
        d.count = 0;
    if (m->lexer.failed_at || g_hash_table_contains(m->globals, d.name))
        return;
    struct symbol symbol = symbol_of(make_global(m, &d, bytes_type(&d)), &d);
    g_hash_table_insert(m->globals, (char *)d.name, g_memdup2(&symbol, sizeof symbol));
}

/* It is declared first, as its value may hold its own address. Its type is known only from that value. */
static void declare_and_define(struct ptx_module *m, struct declaration d, LLVMLinkage linkage)
{
    declare_extern(m, d);
    struct symbol *symbol = m->lexer.failed_at ? NULL : g_hash_table_lookup(m->globals, d.name);
    LLVMValueRef declared =
        symbol && symbol->kind == SYMBOL_VARIABLE ? LLVMGetOperand(symbol->value, 0) : NULL;
    if (symbol &&
        (!declared || !LLVMIsDeclaration(declared) || symbol->is_shared != (d.space == STATE_SHARED)))
        lexer_fail(&m->lexer, d.at, "%s is defined twice", d.name);
    struct symbol defined = define_global(m, &m->lexer, d, linkage);
    if (!symbol || m->lexer.failed_at)
        return;
    LLVMValueRef global = LLVMGetOperand(defined.value, 0);
    LLVMReplaceAllUsesWith(declared, LLVMConstPointerCast(global, LLVMTypeOf(declared)));
    LLVMDeleteGlobal(declared);
    LLVMSetValueName2(global, d.name, strlen(d.name));
    *symbol = defined;
}

void declare_globals(struct ptx_module *m, enum state_space space, bool is_extern, LLVMLinkage linkage)
{
    struct lexer *l = &m->lexer;
    struct declaration common = parse_type(l, space);
    do {
        if (is_extern)
            declare_extern(m, parse_declarator(l, common));
        else
            declare_and_define(m, parse_declarator(l, common), linkage);
    } while (lexer_skip(l, ","));
    lexer_expect(l, ";");
}

struct symbol add_local(struct routine *routine, const struct declaration *d)
{
    if (d->space == STATE_REG)
        return (struct symbol){SYMBOL_REGISTER,
                               .value = ir_local(routine->function, type_as_integer(d->type), "")};
    LLVMValueRef memory = ir_local(routine->function, bytes_type(d), d->name);
    if (d->space == STATE_LOCAL)
        routine->frame = memory;
    LLVMSetAlignment(memory, d->alignment);
    return (struct symbol){SYMBOL_VARIABLE, memory, .size = declaration_size(d)};
}

static void define(struct emitter *e, struct lexer *l, const char *name, struct symbol symbol)
{
    symbol.from = e->statement->start;
    if (!l->failed_at && !routine_define(e->routine, e->statement->scope, name, symbol))
        lexer_fail(l, symbol.from, "%s is defined twice", name);
}

/* A register starts at zero, as LLVM would make anything it liked of code that reads an undefined one. Each
 * element of a vector is a register with two names, such as v.x and v.r. */
static void define_register(struct emitter *e, struct lexer *l, const char *name, const struct declaration *d)
{
    for (unsigned lane = 0; lane < d->lanes; lane++) {
        struct symbol symbol = {
            SYMBOL_REGISTER, .value = routine_add_register(e->builder, e->routine, type_as_integer(d->type))};
        g_autofree char *axis = g_strdup_printf("%s.%c", name, "xyzw"[lane]);
        g_autofree char *colour = g_strdup_printf("%s.%c", name, "rgba"[lane]);
        define(e, l, d->lanes > 1 ? axis : name, symbol);
        if (d->lanes > 1)
            define(e, l, colour, symbol);
    }
    if (d->lanes > 1)
        define(e, l, name, (struct symbol){SYMBOL_VECTOR, .size = d->lanes});
}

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
        define_register(e, l, name, &d);
    }
}

static void declare_variable(struct emitter *e, struct lexer *l, struct declaration common)
{
    struct declaration d = parse_declarator(l, common);
    if (d.space >= STATE_SHARED)
        define(e, l, d.name, define_global(e->routine->parent, l, d, LLVMInternalLinkage));
    else if (d.count == 0)
        lexer_fail(l, d.at, "%s needs a size", d.name);
    else if (!l->failed_at)
        define(e, l, d.name, add_local(e->routine, &d));
}

/* A prototype, or a list of targets, is named by the label before it. */
static struct symbol *find_label(struct emitter *e, struct lexer *l)
{
    const struct statement *first = &g_array_index(e->routine->syntax.statements, struct statement, 0);
    struct symbol *label = (struct symbol *)look_up(e, e->statement == first ? NULL : e->statement[-1].label);
    if (!label)
        lexer_fail(l, e->statement->start, "%s needs a label", e->statement->opcode);
    return label;
}

static void declare_prototype(struct emitter *e, struct lexer *l)
{
    struct symbol *label = find_label(e, l);
    if (label)
        label->signature = parse_signature(e->routine->parent, l, false);
    lexer_keyword(l, ".noreturn");
    while (lexer_keyword(l, ".abi_preserve") || lexer_keyword(l, ".abi_preserve_control"))
        lexer_integer(l);
}

/* The functions all have one signature, so any is a prototype. */
static void declare_call_targets(struct emitter *e, struct lexer *l)
{
    struct symbol *label = find_label(e, l);
    do {
        const char *at = lexer_here(l);
        const struct symbol *target = look_up(e, lexer_identifier(l));
        if (!target || target->kind != SYMBOL_FUNCTION)
            lexer_fail(l, at, "expected a declared function");
        else if (label)
            label->signature = target->signature;
    } while (lexer_skip(l, ","));
}

/* The labels may come later, so brx reads the list. */
static void declare_branch_targets(struct emitter *e, struct lexer *l)
{
    struct symbol *label = find_label(e, l);
    if (label)
        label->targets = l->at;
    lexer_skip_to(l, ';');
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
    } else if (lexer_keyword(&l, ".calltargets")) {
        declare_call_targets(e, &l);
    } else if (lexer_keyword(&l, ".branchtargets")) {
        declare_branch_targets(e, &l);
    } else {
        lexer_fail(&l, l.at, "the directive %s is not supported here", opcode);
    }
    lexer_expect(&l, ";");
    emitter_check_lexer(e, &l);
}
