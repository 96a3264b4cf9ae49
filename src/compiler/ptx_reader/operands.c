/* Modifiers, registers and literals. A register is an alloca of the type that it was declared with, so a
 * pointer that is only passed through stays a pointer, and its object can still be traced. */
#include "compiler/ptx_reader/emitter.h"

#include <string.h>

enum { MAX_QUOTED = 200 };
enum { HIGH_HALF = 1 << 30 }; /* added to a register's number, for the bits from 64 up */

char *as_written(const char *text)
{
    return g_strdelimit(g_strndup(text, MAX_QUOTED), "#", '%');
}

void routine_fail(struct routine *routine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!routine->problem)
        routine->problem = g_strdelimit(g_strdup_vprintf(format, arguments), "\r\n\t", ' ');
    va_end(arguments);
}

void emitter_fail(struct emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const struct statement *statement = e->statement;
    if (e->routine->problem)
        return;
    e->routine->problem_at = statement->start;
    g_autofree char *code = g_strndup(statement->start, statement->end - statement->start);
    g_autofree char *text = as_written(code);
    if (e->routine->parent)
        routine_fail(e->routine, "%s", reason);
    else
        routine_fail(e->routine, "%s, in the inline PTX \"%s\"", reason, text);
}

struct lexer emitter_lexer(const struct emitter *e, const char *at)
{
    return (struct lexer){.text = e->routine->syntax.text, .at = at};
}

void emitter_check_lexer(struct emitter *e, const struct lexer *l)
{
    if (!l->failed_at || e->routine->problem)
        return;
    emitter_fail(e, "%s", e->routine->parent ? l->problem : "the operands cannot be read");
    e->routine->problem_at = l->failed_at;
}

static int place_in_list(const char *list, const char *modifier)
{
    for (int place = 0; *list; place++) {
        size_t length = strcspn(list, " ");
        if (strncmp(list, modifier, length) == 0 && (!modifier[length] || list[length - 1] == ':'))
            return place;
        list += length + (list[length] == ' ');
    }
    return -1;
}

int take_one_of(struct emitter *e, const char *modifiers)
{
    for (unsigned i = 0; i < e->statement->modifier_count; i++) {
        int place = e->taken >> i & 1 ? -1 : place_in_list(modifiers, e->statement->modifiers[i]);
        if (place >= 0) {
            e->taken |= 1U << i;
            return place;
        }
    }
    return -1;
}

bool take(struct emitter *e, const char *modifier)
{
    return take_one_of(e, modifier) >= 0;
}

bool has_modifier(const struct emitter *e, const char *modifier)
{
    for (unsigned i = 0; i < e->statement->modifier_count; i++)
        if (strcmp(e->statement->modifiers[i], modifier) == 0)
            return true;
    return false;
}

void take_all_of(struct emitter *e, const char *modifiers)
{
    while (take(e, modifiers))
        continue;
}

struct type type_named(const char *modifier)
{
#define SIZES(letter, kind)                                                                 \
    {letter "8", {kind, 8, 1}}, {letter "16", {kind, 16, 1}}, {letter "32", {kind, 32, 1}}, \
    {                                                                                       \
        letter "64", {kind, 64, 1}                                                          \
    }
    static const struct {
        const char *name;
        struct type type;
    } types[] = {
        SIZES("b", TYPE_BITS),
        SIZES("u", TYPE_UNSIGNED),
        SIZES("s", TYPE_SIGNED),
        {"b128", {TYPE_BITS, 128, 1}},
        {"pred", {TYPE_PREDICATE, 1, 1}},
        {"tf32", {TYPE_TF32, 32, 1}},
        {"f16", {TYPE_REAL, 16, 1}},
        {"f16x2", {TYPE_REAL, 16, 2}},
        {"f32", {TYPE_REAL, 32, 1}},
        {"e4m3x2", {TYPE_E4M3, 8, 2}},
        {"e5m2x2", {TYPE_E5M2, 8, 2}},
        {"bf16", {TYPE_BFLOAT, 16, 1}},
        {"bf16x2", {TYPE_BFLOAT, 16, 2}},
        {"f64", {TYPE_REAL, 64, 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (strcmp(modifier, types[i].name) == 0)
            return types[i].type;
    return (struct type){TYPE_NONE, 32, 1};
}

struct type take_type(struct emitter *e)
{
    for (unsigned i = 0; i < e->statement->modifier_count; i++) {
        struct type type = type_named(e->statement->modifiers[i]);
        bool is_allowed =
            type_is_tiny(type) ? strcmp(e->statement->opcode, "cvt") == 0 : type.kind != TYPE_NONE;
        if (is_allowed && !(e->taken >> i & 1)) {
            e->taken |= 1U << i;
            return type;
        }
    }
    emitter_fail(e, "a type is missing, or is not supported");
    return WORD;
}

static LLVMTypeRef integer_as_wide_as(const struct emitter *e, LLVMTypeRef type)
{
    return ir_int((unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(e->routine->module), type));
}

LLVMValueRef resize(struct emitter *e, LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    if (LLVMTypeOf(value) == type)
        return value;
    LLVMTypeRef from = integer_as_wide_as(e, LLVMTypeOf(value));
    value = LLVMBuildCast(e->builder, ir_is(value, LLVMPointerTypeKind) ? LLVMPtrToInt : LLVMBitCast, value,
                          from, "");
    value = LLVMBuildIntCast2(e->builder, value, integer_as_wide_as(e, type), is_signed, "");
    return LLVMBuildCast(e->builder,
                         LLVMGetTypeKind(type) == LLVMPointerTypeKind ? LLVMIntToPtr : LLVMBitCast, value,
                         type, "");
}

const struct symbol *look_up(const struct emitter *e, const char *name)
{
    const struct routine *routine = e->routine;
    if (!name)
        return NULL;
    for (unsigned scope = e->statement->scope;;
         scope = g_array_index(routine->syntax.scopes, struct scope, scope).outer) {
        g_autofree char *key = g_strdup_printf("%u %s", scope, name);
        const struct symbol *found = g_hash_table_lookup(routine->names, key);
        if (found && (!found->from || found->from <= e->statement->start))
            return found;
        if (scope == 0)
            return routine->globals ? g_hash_table_lookup(routine->globals, name) : NULL;
    }
}

LLVMValueRef look_up_register(const struct emitter *e, const char *name)
{
    const struct symbol *symbol = look_up(e, name);
    return symbol && symbol->kind == SYMBOL_REGISTER ? symbol->value : NULL;
}

static LLVMValueRef get_half(struct emitter *e, unsigned number)
{
    return primitive_call(e->builder, PRIMITIVE_get_register, ir_int(64), VALUES(ir_int32(number)));
}

LLVMValueRef get_persistent(struct emitter *e, unsigned number, LLVMTypeRef type)
{
    LLVMValueRef low = resize(e, get_half(e, number), type, false);
    if (LLVMGetIntTypeWidth(type) <= 64)
        return low;
    LLVMValueRef high = resize(e, get_half(e, number + HIGH_HALF), type, false);
    return LLVMBuildOr(e->builder, low, LLVMBuildShl(e->builder, high, ir_constant(type, 64), ""), "");
}

static void set_half(struct emitter *e, unsigned number, LLVMValueRef value)
{
    primitive_call(e->builder, PRIMITIVE_set_register, ir_void(),
                   VALUES(ir_int32(number), resize(e, value, ir_int(64), false)));
}

void set_persistent(struct emitter *e, unsigned number, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    set_half(e, number, value);
    if (LLVMGetIntTypeWidth(type) > 64)
        set_half(e, number + HIGH_HALF, LLVMBuildLShr(e->builder, value, ir_constant(type, 64), ""));
}

static void fail_on_name(struct emitter *e, const char *name)
{
    g_autofree char *spelled = as_written(name);
    emitter_fail(e, "%s is not a known register", spelled);
}

/* A variable's name stands for its address in its own space. Those of shared memory fit 32 bits, and
 * memory.c can complete the low half of a local one. */
static LLVMValueRef get_symbol(struct emitter *e, const struct symbol *symbol, LLVMTypeRef type)
{
    LLVMValueRef value = symbol->value;
    if (symbol->kind == SYMBOL_REGISTER)
        value = LLVMBuildLoad2(e->builder, LLVMGetAllocatedType(value), value, "");
    else if (symbol->is_shared)
        value = primitive_call(e->builder, PRIMITIVE_shared_offset, ir_int(32), VALUES(value));
    else if (LLVMGetIntTypeWidth(type) == 32 && LLVMIsAAllocaInst(value))
        e->routine->has_short_locals = true;
    else if (LLVMGetIntTypeWidth(type) < 64)
        emitter_fail(e, "only an address in shared or local memory may have fewer than 64 bits");
    return resize(e, value, type, false);
}

static LLVMValueRef get_register(struct emitter *e, const char *name, LLVMTypeRef type)
{
    enum { WARP_SZ = 32 };
    const struct symbol *symbol = look_up(e, name);
    if (symbol && symbol->kind != SYMBOL_LABEL && symbol->kind != SYMBOL_VECTOR)
        return get_symbol(e, symbol, type);
    if (e->routine->parent && strcmp(name, "WARP_SZ") == 0)
        return resize(e, ir_int32(WARP_SZ), type, false);
    unsigned number = reader_persistent_register(e->routine->reader, name);
    if (number)
        return get_persistent(e, number, type);
    LLVMValueRef special = read_special_register(e, name);
    if (!special)
        fail_on_name(e, name);
    return special ? resize(e, special, type, false) : LLVMConstNull(type);
}

/* A literal takes the precision of the instruction that it stands in. */
static LLVMValueRef get_literal(struct emitter *e, const struct term *term, struct type type)
{
    bool is_double = term->kind == TERM_DOUBLE;
    LLVMValueRef bits = ir_int64((int64_t)term->bits);
    if (term->kind == TERM_INTEGER || !type_is_real(type) || type.bits == (is_double ? 64 : 32))
        return resize(e, bits, type_as_integer(type), true);
    struct type written = {TYPE_REAL, is_double ? 64 : 32, 1};
    LLVMValueRef real = to_real(e, resize(e, bits, type_as_integer(written), false), written, 0, false);
    return resize(e, from_real(e, real, type, ROUND_NEAREST), type_as_integer(type), false);
}

LLVMValueRef get_term(struct emitter *e, const struct term *term, struct type type)
{
    if (term->kind != TERM_NAME)
        return get_literal(e, term, type);
    LLVMValueRef value = get_register(e, term->name, type_as_integer(type));
    if (term->bits)
        value = LLVMBuildAdd(e->builder, value,
                             resize(e, ir_int64((int64_t)term->bits), LLVMTypeOf(value), true), "");
    if (!term->is_opposite)
        return value;
    if (type_is_real(type))
        emitter_fail(e, "a floating operand cannot be negated");
    return type.kind == TYPE_PREDICATE ? LLVMBuildNot(e->builder, value, "")
                                       : LLVMBuildNeg(e->builder, value, "");
}

void set_term(struct emitter *e, const struct term *term, struct type type, LLVMValueRef value)
{
    if (term->kind != TERM_NAME || term->is_opposite || term->bits) {
        emitter_fail(e, "a result must go to a register");
        return;
    }
    bool is_signed = type.kind == TYPE_SIGNED;
    LLVMValueRef slot = look_up_register(e, term->name);
    unsigned number = reader_persistent_register(e->routine->reader, term->name);
    if (slot)
        LLVMBuildStore(e->builder, resize(e, value, LLVMGetAllocatedType(slot), is_signed), slot);
    else if (number)
        set_persistent(e, number, resize(e, value, ir_int(MAX(64, type.bits * type.count)), is_signed));
    else if (strcmp(term->name, "_") != 0)
        fail_on_name(e, term->name);
}

void spell_out_vectors(struct emitter *e)
{
    for (struct operand *o = e->operands; o < e->operands + e->operand_count; o++) {
        bool may_be_vector = o->form == OPERAND_SINGLE || (o->form == OPERAND_TEXEL && o->count == 2);
        const char *name = may_be_vector ? o->terms[o->count - 1].name : NULL;
        const struct symbol *symbol = look_up(e, name);
        if (!symbol || symbol->kind != SYMBOL_VECTOR)
            continue;
        o->form = MAX(o->form, OPERAND_VECTOR);
        o->count--;
        for (unsigned lane = 0; lane < symbol->size; lane++) {
            g_autofree char *element = g_strdup_printf("%s.%c", name, "xyzw"[lane]);
            o->terms[o->count++] = (struct term){
                TERM_NAME, .name = g_string_chunk_insert(e->routine->syntax.text->strings, element)};
        }
    }
}

const struct operand *use_operand(struct emitter *e, unsigned index)
{
    static const struct operand missing = {OPERAND_SINGLE, 1, {{.kind = TERM_INTEGER}}};
    e->used |= 1U << index;
    if (index < e->operand_count)
        return &e->operands[index];
    emitter_fail(e, "an operand is missing");
    return &missing;
}

static const struct term *use_single(struct emitter *e, unsigned index)
{
    const struct operand *operand = use_operand(e, index);
    if (operand->count != 1 || operand->form >= OPERAND_SUM)
        emitter_fail(e, "operand %u must be one register or number", index + 1);
    return &operand->terms[0];
}

LLVMValueRef get_as(struct emitter *e, unsigned operand, struct type type)
{
    return get_term(e, use_single(e, operand), type);
}

void set_as(struct emitter *e, unsigned operand, struct type type, LLVMValueRef value)
{
    set_term(e, use_single(e, operand), type, value);
}

LLVMValueRef get(struct emitter *e, unsigned operand)
{
    return get_as(e, operand, e->type);
}

void set(struct emitter *e, LLVMValueRef value)
{
    set_as(e, 0, e->type, value);
}
