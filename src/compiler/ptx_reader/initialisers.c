/* The initial value of a variable. It becomes a packed struct of runs: of numbers, of addresses, and of the
 * zeros that braces leave out, of which there may be far too many to list. */
#include "compiler/ptx_reader/module.h"

#include <string.h>

enum { MAX_INITIALISED_BYTES = 256 << 20 }; /* it bounds what a short text can ask for */

struct initialiser {
    struct ptx_module *m;
    struct lexer *l;
    const struct declaration *d;
    GPtrArray *runs, *numbers; /* the latter are the run that is still open */
    uint64_t count;            /* of elements, so far */
    bool has_gap;
};

static void close_run(struct initialiser *i)
{
    if (i->numbers->len > 0 && !i->l->failed_at)
        g_ptr_array_add(i->runs, LLVMConstArray2(type_as_integer(i->d->type),
                                                 (LLVMValueRef *)i->numbers->pdata, i->numbers->len));
    g_ptr_array_set_size(i->numbers, 0);
}

static void add_run(struct initialiser *i, LLVMValueRef run, uint64_t count)
{
    close_run(i);
    g_ptr_array_add(i->runs, run);
    i->count += count;
}

static void fill_up_to(struct initialiser *i, uint64_t count)
{
    if (i->count > count)
        lexer_fail(i->l, i->d->at, "%s has more initial values than elements", i->d->name);
    else if (i->count < count)
        add_run(i, LLVMConstNull(LLVMArrayType2(type_as_integer(i->d->type), count - i->count)),
                count - i->count);
}

static LLVMValueRef parse_address(const struct initialiser *i)
{
    struct lexer *l = i->l;
    const char *at = lexer_here(l), *name = lexer_identifier(l);
    if (g_strcmp0(name, "generic") == 0 && lexer_skip(l, "(")) {
        name = lexer_identifier(l);
        lexer_expect(l, ")");
    }
    const struct symbol *symbol = name ? g_hash_table_lookup(i->m->globals, name) : NULL;
    if (!symbol || symbol->is_shared) {
        lexer_fail(l, at,
                   "an initial address must be that of a function or a variable, in .global or .const, "
                   "that is already declared");
        return NULL;
    }
    LLVMValueRef offset = ir_int64(lexer_skip(l, "+") ? (int64_t)syntax_expression(l) : 0);
    return LLVMConstPtrToInt(LLVMConstGEP2(ir_int(8), symbol->value, &offset, 1), ir_int(64));
}

/* A packed struct has its pointers byte by byte: 0xFF(x), 0xFF00(x) and so on. The first mask is taken. */
static void parse_masked_address(struct initialiser *i, const char *at, uint64_t mask)
{
    struct lexer *l = i->l;
    LLVMValueRef whole = NULL;
    for (unsigned byte = 0; byte < sizeof(uint64_t); byte++) {
        mask = byte == 0 ? mask : lexer_skip(l, ",") ? lexer_integer(l) : 0;
        LLVMValueRef address =
            mask == UINT64_C(0xff) << 8 * byte && lexer_skip(l, "(") ? parse_address(i) : NULL;
        whole = whole ? whole : address;
        if (!address || address != whole || i->d->type.bits != 8)
            lexer_fail(l, at, "masks must give all eight bytes of an address, in their order");
        lexer_expect(l, ")");
    }
    add_run(i, whole, sizeof(uint64_t));
}

/* A floating literal takes the precision of its variable. */
static LLVMValueRef convert_literal(const struct initialiser *i, const char *at, struct term term)
{
    LLVMTypeRef type = type_as_integer(i->d->type);
    unsigned bits = term.kind == TERM_FLOAT ? 32 : 64;
    if (term.kind == TERM_INTEGER ? !type_is_real(i->d->type) || term.bits == 0 : bits == i->d->type.bits)
        return i->d->type.bits > 64 ? LLVMConstInt(type, term.bits, true)
                                    : LLVMConstTrunc(ir_int64((int64_t)term.bits), type);
    if (term.kind == TERM_INTEGER || i->d->type.kind != TYPE_REAL || i->d->type.bits < 32) {
        lexer_fail(i->l, at, "this number is not of the variable's type");
        return NULL;
    }
    LLVMTypeRef single = LLVMFloatTypeInContext(ir_context()), real = LLVMDoubleTypeInContext(ir_context());
    LLVMValueRef written = LLVMConstBitCast(LLVMConstTrunc(ir_int64((int64_t)term.bits), ir_int(bits)),
                                            bits == 32 ? single : real);
    g_auto(LLVMBuilderRef) folder = ir_builder();
    return LLVMConstBitCast(LLVMBuildFPCast(folder, written, bits == 32 ? real : single, ""), type);
}

static void parse_value(struct initialiser *i)
{
    struct lexer *l = i->l;
    const char *at = lexer_here(l);
    if (i->has_gap) /* NVIDIA's driver closes it up, where C would fill it with zeros */
        lexer_fail(l, at, "inner braces may leave out values only at the end");
    if (lexer_identifier(l)) {
        l->at = at;
        if (i->d->type.bits != 64)
            lexer_fail(l, at, "an initial address must have 64 bits");
        add_run(i, parse_address(i), 1);
        return;
    }
    struct term term = syntax_term(l);
    if (lexer_peek(l) == '(') {
        parse_masked_address(i, at, term.bits);
    } else {
        g_ptr_array_add(i->numbers, convert_literal(i, at, term));
        i->count++;
    }
}

/* How many elements a pair of braces stands for, within `depth` others. */
static uint64_t extent_at(const struct declaration *d, unsigned depth)
{
    uint64_t count = 1;
    for (unsigned level = depth - 1; level < d->rank; level++)
        count *= d->lengths[level];
    return count;
}

static void parse_values(struct initialiser *i, unsigned depth)
{
    struct lexer *l = i->l;
    uint64_t first = i->count;
    if (!lexer_skip(l, "{")) {
        parse_value(i);
        return;
    }
    lexer_enter(l);
    do
        parse_values(i, depth + 1);
    while (lexer_skip(l, ","));
    lexer_leave(l);
    lexer_expect(l, "}");
    i->has_gap |= depth > 0 && i->count < first + extent_at(i->d, depth);
    if (depth > 0)
        fill_up_to(i, first + extent_at(i->d, depth));
}

LLVMValueRef parse_initialiser(struct ptx_module *m, struct lexer *l, struct declaration *d)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new(), numbers = g_ptr_array_new();
    struct initialiser i = {m, l, d, runs, numbers, 0, false};
    parse_values(&i, 0);
    d->count = d->count ? d->count : ir_round_up(i.count, MAX(extent_at(d, 1), 1));
    fill_up_to(&i, d->count);
    close_run(&i);
    m->initialised_bytes += declaration_size(d);
    if (m->initialised_bytes > MAX_INITIALISED_BYTES)
        lexer_fail(l, d->at, "variables with initial values may take at most %d MiB",
                   MAX_INITIALISED_BYTES >> 20);
    return l->failed_at
               ? NULL
               : LLVMConstStructInContext(ir_context(), (LLVMValueRef *)runs->pdata, runs->len, true);
}
