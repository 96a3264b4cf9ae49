/* Functions, calls and returns. A number is passed as an integer, and an aggregate by value through a
 * pointer, as clang does it. An aggregate result goes where a first, hidden parameter points.
 *
 *     .func (.param .b32 r) f(.param .f64 x, .param .b8 s[12])     =>     i32 @f(i64, ptr byval([12 x i8]))
 */
#include "compiler/core/nvvm.h"
#include "compiler/ptx_reader/module.h"
#include "compiler/ptx_reader/statements.h"

#include <string.h>

static const struct declaration *parameter(const struct signature *s, unsigned index)
{
    return &g_array_index(s->parameters, struct declaration, index);
}

static unsigned hidden_parameters(const struct signature *s)
{
    return s->result.is_aggregate;
}

static bool returns_number(const struct signature *s)
{
    return s->result.space != STATE_NONE && !s->result.is_aggregate;
}

static LLVMTypeRef function_type(const struct signature *s)
{
    unsigned hidden = hidden_parameters(s), count = hidden + s->parameters->len;
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = i < hidden || parameter(s, i - hidden)->is_aggregate
                       ? ir_pointer()
                       : type_as_integer(parameter(s, i - hidden)->type);
    return LLVMFunctionType(returns_number(s) ? type_as_integer(s->result.type) : ir_void(), types, count,
                            false);
}

static void add_attributes(LLVMValueRef function_or_call, const struct signature *s)
{
    ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "convergent", 0);
    ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "nounwind", 0);
    ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "nobuiltin", 0);
    for (unsigned i = 0; i < s->parameters->len; i++) {
        const struct declaration *d = parameter(s, i);
        if (!d->is_aggregate)
            continue;
        unsigned index = 1 + hidden_parameters(s) + i;
        LLVMAttributeRef by_value =
            LLVMCreateTypeAttribute(ir_context(), LLVMGetEnumAttributeKindForName("byval", strlen("byval")),
                                    LLVMArrayType2(ir_int(8), declaration_size(d)));
        (LLVMIsAFunction(function_or_call) ? LLVMAddAttributeAtIndex
                                           : LLVMAddCallSiteAttribute)(function_or_call, index, by_value);
        ir_add_attribute(function_or_call, index, "align", d->alignment);
    }
}

static bool are_alike(const struct signature *a, const struct signature *b)
{
    bool alike = a->is_kernel == b->is_kernel && function_type(a) == function_type(b) &&
                 declaration_size(&a->result) == declaration_size(&b->result) &&
                 a->parameters->len == b->parameters->len;
    for (unsigned i = 0; alike && i < a->parameters->len; i++)
        alike = declaration_size(parameter(a, i)) == declaration_size(parameter(b, i));
    return alike;
}

LLVMValueRef declare_function(struct ptx_module *m, const struct signature *s)
{
    const struct symbol *known = g_hash_table_lookup(m->globals, s->name);
    if (known && (known->kind != SYMBOL_FUNCTION || !are_alike(known->signature, s)))
        lexer_fail(&m->lexer, s->at, "%s was declared differently before", s->name);
    if (g_str_has_prefix(s->name, "__heddle_"))
        lexer_fail(&m->lexer, s->at, "names that begin with __heddle_ are reserved");
    if (m->lexer.failed_at)
        return NULL;
    if (known)
        return known->value;
    LLVMValueRef function = LLVMAddFunction(m->module, s->name, function_type(s));
    if (s->is_kernel)
        LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
    add_attributes(function, s);
    struct symbol symbol = {SYMBOL_FUNCTION, function, .signature = s};
    g_hash_table_insert(m->globals, (char *)s->name, g_memdup2(&symbol, sizeof symbol));
    return function;
}

/* `value` is what the caller passed, if anything. */
static LLVMValueRef add_parameter(struct routine *routine, LLVMBuilderRef builder,
                                  const struct declaration *d, LLVMValueRef value)
{
    struct symbol symbol = d->is_aggregate
                               ? (struct symbol){SYMBOL_VARIABLE, value, .size = declaration_size(d)}
                               : add_local(routine, d);
    if (!d->is_aggregate)
        LLVMBuildStore(builder, value ? value : LLVMConstNull(type_as_integer(d->type)), symbol.value);
    if (!routine_define(routine, 0, d->name, symbol))
        lexer_fail(&routine->parent->lexer, d->at, "%s is defined twice", d->name);
    return symbol.value;
}

static void build_body(struct routine *routine, const struct signature *s)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMValueRef function = routine->function, result = NULL;
    LLVMPositionBuilderAtEnd(builder, ir_append_block(function, ""));
    lines_begin(routine, builder, s->at);
    if (s->result.space != STATE_NONE)
        result = add_parameter(routine, builder, &s->result,
                               hidden_parameters(s) ? LLVMGetParam(function, 0) : NULL);
    for (unsigned i = 0; i < s->parameters->len; i++)
        add_parameter(routine, builder, parameter(s, i), LLVMGetParam(function, hidden_parameters(s) + i));
    routine->epilogue = ir_append_block(function, "return");

    routine_emit(routine, builder);

    LLVMBuildBr(builder, routine->epilogue);
    LLVMMoveBasicBlockAfter(routine->epilogue, LLVMGetInsertBlock(builder));
    LLVMPositionBuilderAtEnd(builder, routine->epilogue);
    LLVMBuildRet(builder, returns_number(s)
                              ? LLVMBuildLoad2(builder, type_as_integer(s->result.type), result, "")
                              : NULL);
}

/* Nothing says which statements were volatile, so all are. */
void define_function(struct ptx_module *m, const struct signature *s, struct syntax body)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct routine routine = {.reader = m->reader,
                              .module = m->module,
                              .function = declare_function(m, s),
                              .syntax = body,
                              .names = names,
                              .is_volatile = true,
                              .parent = m,
                              .globals = m->globals};
    if (!routine.function)
        return;
    add_attributes(routine.function, s); /* an earlier declaration may have given other alignments */
    if (LLVMIsDeclaration(routine.function))
        build_body(&routine, s);
    else
        lexer_fail(&m->lexer, s->at, "%s is defined twice", s->name);
    if (routine.problem)
        lexer_fail(&m->lexer, routine.problem_at, "%s", routine.problem);
    g_free(routine.problem);
}

void emit_return(struct emitter *e)
{
    take(e, "uni");
    if (!e->routine->parent) {
        emitter_fail(e, "an asm statement cannot return");
        return;
    }
    LLVMBuildBr(e->builder, e->routine->epilogue);
    LLVMPositionBuilderAtEnd(e->builder, ir_append_block(e->routine->function, ""));
}

/* call (result), callee, (arguments), prototype; */
struct call {
    GArray *results, *arguments; /* struct term */
    struct term callee;
    const char *prototype;
};

static void parse_list(struct lexer *l, GArray *terms)
{
    if (lexer_skip(l, ")"))
        return;
    do {
        struct term term = syntax_term(l);
        g_array_append_val(terms, term);
    } while (lexer_skip(l, ","));
    lexer_expect(l, ")");
}

static void parse_call(struct emitter *e, struct call *call)
{
    struct lexer l = emitter_lexer(e, e->statement->operands);
    if (lexer_skip(&l, "(")) {
        parse_list(&l, call->results);
        lexer_expect(&l, ",");
    }
    call->callee = syntax_term(&l);
    bool has_more = lexer_skip(&l, ",");
    if (has_more && lexer_skip(&l, "(")) {
        parse_list(&l, call->arguments);
        has_more = lexer_skip(&l, ",");
    }
    call->prototype = has_more ? lexer_identifier(&l) : NULL;
    lexer_expect(&l, ";");
    emitter_check_lexer(e, &l);
}

static const struct signature *find_signature(struct emitter *e, const struct call *call)
{
    const struct symbol *symbol = look_up(e, call->prototype ? call->prototype : call->callee.name);
    const struct signature *s = symbol ? symbol->signature : NULL;
    if (!s || s->is_kernel || symbol->kind != (call->prototype ? SYMBOL_LABEL : SYMBOL_FUNCTION))
        emitter_fail(e, "a call needs a declared .func, or an address and a .callprototype");
    else if (call->arguments->len != s->parameters->len ||
             call->results->len != (s->result.space != STATE_NONE))
        emitter_fail(e, "the call has the wrong number of arguments or results");
    return s;
}

/* The variable that holds an argument or a result, or NULL if it is a register or a number. */
static LLVMValueRef find_memory(struct emitter *e, const struct term *term, const struct declaration *d)
{
    const struct symbol *symbol = look_up(e, term->name);
    bool is_variable = symbol && symbol->kind == SYMBOL_VARIABLE;
    if (is_variable ? symbol->size != declaration_size(d) : d->is_aggregate)
        emitter_fail(e, "what is passed for %s must be a .param of its size", d->name);
    return is_variable ? symbol->value : NULL;
}

static LLVMValueRef get_argument(struct emitter *e, const struct term *term, const struct declaration *d)
{
    LLVMValueRef memory = find_memory(e, term, d);
    if (!memory)
        return get_term(e, term, d->type);
    return d->is_aggregate ? memory : ir_load(e->builder, type_as_integer(d->type), memory, 1);
}

static LLVMValueRef get_callee(struct emitter *e, const struct call *call)
{
    if (!call->prototype)
        return look_up(e, call->callee.name)->value;
    if (!look_up_register(e, call->callee.name))
        emitter_fail(e, "a call with a prototype takes its address from a register");
    return resize(e, get_term(e, &call->callee, type_named("u64")), ir_pointer(), false);
}

static void build_call(struct emitter *e, const struct call *call, const struct signature *s)
{
    const struct term *result = call->results->len ? &g_array_index(call->results, struct term, 0) : NULL;
    LLVMValueRef memory = result ? find_memory(e, result, &s->result) : NULL;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    if (hidden_parameters(s))
        g_ptr_array_add(arguments, memory);
    for (unsigned i = 0; i < s->parameters->len; i++)
        g_ptr_array_add(arguments,
                        get_argument(e, &g_array_index(call->arguments, struct term, i), parameter(s, i)));
    LLVMValueRef callee = get_callee(e, call);
    if (e->routine->problem)
        return;
    LLVMValueRef value = LLVMBuildCall2(e->builder, function_type(s), callee,
                                        (LLVMValueRef *)arguments->pdata, arguments->len, "");
    add_attributes(value, s);
    if (returns_number(s) && memory)
        ir_store(e->builder, value, memory, 1);
    else if (returns_number(s))
        set_term(e, result, s->result.type, value);
}

void emit_call(struct emitter *e)
{
    if (!e->routine->parent) {
        e->routine->suits_gpu = true;
        emitter_fail(e, "only a GPU has call");
        return;
    }
    take(e, "uni");
    e->used = ~0U;
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(struct term));
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(struct term));
    struct call call = {.results = results, .arguments = arguments};
    parse_call(e, &call);
    const struct signature *s = find_signature(e, &call);
    if (s && !e->routine->problem)
        build_call(e, &call, s);
}
