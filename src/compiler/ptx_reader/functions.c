/* Functions, calls and returns. A number is passed as an integer, and an aggregate by value through a
 * pointer, as clang does it. An aggregate result, or each of several, goes where a hidden parameter
 * points, and those come first.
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

static const struct declaration *result(const struct signature *s, unsigned index)
{
    return &g_array_index(s->results, struct declaration, index);
}

static bool returns_number(const struct signature *s)
{
    return s->results->len == 1 && !result(s, 0)->is_aggregate;
}

static unsigned hidden_parameters(const struct signature *s)
{
    return returns_number(s) ? 0 : s->results->len;
}

static LLVMTypeRef function_type(const struct signature *s)
{
    unsigned hidden = hidden_parameters(s), count = hidden + s->parameters->len;
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = i < hidden || parameter(s, i - hidden)->is_aggregate
                       ? ir_pointer()
                       : type_as_integer(parameter(s, i - hidden)->type);
    return LLVMFunctionType(returns_number(s) ? type_as_integer(result(s, 0)->type) : ir_void(), types, count,
                            false);
}

static void add_attributes(LLVMValueRef function_or_call, const struct signature *s)
{
    ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "convergent", 0);
    ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "nounwind", 0);
    ir_add_attribute(function_or_call, LLVMAttributeFunctionIndex, "nobuiltin", 0);
    for (unsigned i = 0; i < hidden_parameters(s); i++)
        ir_add_attribute(function_or_call, 1 + i, "dereferenceable", MAX(declaration_size(result(s, i)), 1));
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
        if (s->is_kernel) /* its address is in the space of parameters, and never that of a copy */
            ir_add_attribute(function_or_call, index, "nvvm.grid_constant", 0);
    }
}

static bool have_same_sizes(const GArray *a, const GArray *b)
{
    bool alike = a->len == b->len;
    for (unsigned i = 0; alike && i < a->len; i++)
        alike = declaration_size(&g_array_index(a, struct declaration, i)) ==
                declaration_size(&g_array_index(b, struct declaration, i));
    return alike;
}

static bool are_alike(const struct signature *a, const struct signature *b)
{
    return a->is_kernel == b->is_kernel && function_type(a) == function_type(b) &&
           have_same_sizes(a->results, b->results) && have_same_sizes(a->parameters, b->parameters);
}

LLVMValueRef declare_function(struct ptx_module *m, const struct signature *s)
{
    const struct symbol *known = g_hash_table_lookup(m->globals, s->name);
    if (known && (known->kind != SYMBOL_FUNCTION || !are_alike(known->signature, s)))
        lexer_fail(&m->lexer, s->at, "%s was declared differently before", s->name);
    bool is_reserved = g_str_has_prefix(s->name, "__heddle_"); /* for primitives and the device library */
    if (is_reserved && s->is_kernel)
        lexer_fail(&m->lexer, s->at, "a kernel's name cannot begin with __heddle_");
    if (m->lexer.failed_at)
        return NULL;
    if (known)
        return known->value;
    g_autofree char *name = g_strconcat(is_reserved ? "own." : "", s->name, NULL);
    LLVMValueRef function = LLVMAddFunction(m->module, name, function_type(s));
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

static void build_epilogue(LLVMBuilderRef builder, LLVMValueRef function, const struct signature *s,
                           const LLVMValueRef *results)
{
    LLVMValueRef number = NULL;
    for (unsigned i = 0; i < s->results->len; i++) {
        if (result(s, i)->is_aggregate)
            continue;
        number = LLVMBuildLoad2(builder, type_as_integer(result(s, i)->type), results[i], "");
        if (hidden_parameters(s))
            ir_store(builder, number, LLVMGetParam(function, i), 1);
    }
    LLVMBuildRet(builder, returns_number(s) ? number : NULL);
}

static void build_body(struct routine *routine, const struct signature *s)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autofree LLVMValueRef *results = g_new(LLVMValueRef, s->results->len);
    LLVMValueRef function = routine->function;
    LLVMPositionBuilderAtEnd(builder, ir_append_block(function, ""));
    lines_begin(routine, builder, s->at);
    for (unsigned i = 0; i < s->results->len; i++)
        results[i] = add_parameter(routine, builder, result(s, i),
                                   result(s, i)->is_aggregate ? LLVMGetParam(function, i) : NULL);
    for (unsigned i = 0; i < s->parameters->len; i++)
        add_parameter(routine, builder, parameter(s, i), LLVMGetParam(function, hidden_parameters(s) + i));
    routine->epilogue = ir_append_block(function, "return");

    routine_emit(routine, builder);

    LLVMBuildBr(builder, routine->epilogue);
    LLVMMoveBasicBlockAfter(routine->epilogue, LLVMGetInsertBlock(builder));
    LLVMPositionBuilderAtEnd(builder, routine->epilogue);
    build_epilogue(builder, function, s, results);
}

/* Nothing says which statements were volatile, so all are. */
void define_function(struct ptx_module *m, const struct signature *s, struct syntax body, LLVMLinkage linkage)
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
    ir_add_attribute(routine.function, LLVMAttributeFunctionIndex, FROM_PTX, 0);
    /* The host may ask for any kernel. */
    LLVMSetLinkage(routine.function,
                   s->is_kernel && linkage == LLVMInternalLinkage ? LLVMExternalLinkage : linkage);
    if (LLVMIsDeclaration(routine.function))
        build_body(&routine, s);
    else
        lexer_fail(&m->lexer, s->at, "%s is defined twice", s->name);
    if (routine.problem)
        lexer_fail(&m->lexer, routine.problem_at, "%s", routine.problem);
    g_free(routine.problem);
}

/* .alias other_name, function; */
void parse_alias(struct ptx_module *m)
{
    struct lexer *l = &m->lexer;
    const char *at = lexer_here(l), *name = lexer_identifier(l);
    lexer_expect(l, ",");
    const char *target = lexer_identifier(l);
    lexer_expect(l, ";");
    const struct symbol *alias = name ? g_hash_table_lookup(m->globals, name) : NULL;
    const struct symbol *function = target ? g_hash_table_lookup(m->globals, target) : NULL;
    if (!alias || !function || alias == function || !alias->signature || !function->signature ||
        alias->signature->is_kernel || !are_alike(alias->signature, function->signature) ||
        !LLVMIsDeclaration(alias->value)) {
        lexer_fail(l, at, "an alias needs two functions that are declared alike");
        return;
    }
    LLVMValueRef forwarder = alias->value;
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, LLVMCountParams(forwarder) + 1);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMGetParams(forwarder, arguments);
    LLVMPositionBuilderAtEnd(builder, ir_append_block(forwarder, ""));
    LLVMValueRef call = ir_call(builder, function->value, arguments, LLVMCountParams(forwarder));
    add_attributes(call, function->signature);
    LLVMBuildRet(builder, returns_number(function->signature) ? call : NULL);
    ir_add_attribute(forwarder, LLVMAttributeFunctionIndex, FROM_PTX, 0);
    LLVMSetLinkage(forwarder, LLVMWeakAnyLinkage);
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
    if (!s || s->is_kernel || (symbol->kind == SYMBOL_FUNCTION) == (call->prototype != NULL))
        emitter_fail(e, "a call needs a declared .func, or an address and a .callprototype");
    else if (call->arguments->len != s->parameters->len || call->results->len != s->results->len)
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

static const struct term *result_term(const struct call *call, unsigned index)
{
    return &g_array_index(call->results, struct term, index);
}

static void set_result(struct emitter *e, const struct term *term, const struct declaration *d,
                       LLVMValueRef value)
{
    LLVMValueRef memory = find_memory(e, term, d);
    if (memory)
        ir_store(e->builder, value, memory, 1);
    else
        set_term(e, term, d->type, value);
}

static void build_call(struct emitter *e, const struct call *call, const struct signature *s)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (unsigned i = 0; i < hidden_parameters(s); i++)
        g_ptr_array_add(arguments,
                        result(s, i)->is_aggregate
                            ? find_memory(e, result_term(call, i), result(s, i))
                            : ir_local(e->routine->function, type_as_integer(result(s, i)->type), ""));
    for (unsigned i = 0; i < s->parameters->len; i++)
        g_ptr_array_add(arguments,
                        get_argument(e, &g_array_index(call->arguments, struct term, i), parameter(s, i)));
    LLVMValueRef callee = get_callee(e, call);
    if (e->routine->problem)
        return;
    LLVMValueRef value = LLVMBuildCall2(e->builder, function_type(s), callee,
                                        (LLVMValueRef *)arguments->pdata, arguments->len, "");
    add_attributes(value, s);
    for (unsigned i = 0; i < s->results->len; i++)
        if (!result(s, i)->is_aggregate)
            set_result(e, result_term(call, i), result(s, i),
                       returns_number(s) ? value
                                         : LLVMBuildLoad2(e->builder, type_as_integer(result(s, i)->type),
                                                          arguments->pdata[i], ""));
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
