/* Moves, and the instructions that touch memory. An address in the shared space is an offset into the block's
 * shared memory; every other space has the host's addresses. */
#include "compiler/ptx_reader/emitter.h"

#define HINTS "weak nc ca cg cs lu wb wt L1:: L2::"

enum space take_space(struct emitter *e)
{
    int which = take_one_of(
        e, "shared shared::cta shared::cluster global local const param param::entry param::func");
    return which >= 0 && which < 3 ? SPACE_SHARED : SPACE_GENERIC;
}

static LLVMValueRef shared_address(struct emitter *e, LLVMValueRef offset)
{
    return primitive_call(e->builder, PRIMITIVE_shared_address, ir_pointer(),
                          VALUES(resize(e, offset, ir_int(32), false)));
}

/* A thread's local variables lie close together, so one of them supplies the upper half of any address. The
 * sum is of integers, as it may lead to a caller's. */
static LLVMValueRef local_address(struct emitter *e, LLVMValueRef address)
{
    LLVMValueRef frame = e->routine->frame;
    LLVMValueRef distance = LLVMBuildSub(e->builder, resize(e, address, ir_int(32), false),
                                         resize(e, frame, ir_int(32), false), "");
    e->routine->has_short_locals = true;
    LLVMValueRef sum = LLVMBuildAdd(e->builder, resize(e, frame, ir_int(64), false),
                                    resize(e, distance, ir_int(64), true), "");
    return resize(e, sum, ir_pointer(), false);
}

static LLVMValueRef get_pointer(struct emitter *e, const struct term *term)
{
    const struct symbol *symbol = look_up(e, term->name);
    if (symbol && term->bits)
        return ir_offset(e->builder, get_pointer(e, &(struct term){TERM_NAME, .name = term->name}),
                         ir_int64((int64_t)term->bits));
    if (symbol && symbol->is_shared)
        return shared_address(e, get_term(e, term, WORD));
    if (symbol && symbol->kind == SYMBOL_VARIABLE)
        return symbol->value;
    LLVMValueRef slot = look_up_register(e, term->name);
    bool is_short = slot && e->routine->parent && LLVMGetIntTypeWidth(LLVMGetAllocatedType(slot)) < 64;
    if (slot && e->routine->frame && (is_short || e->routine->has_short_locals) && has_modifier(e, "local") &&
        !has_modifier(e, "to"))
        return local_address(e, get_term(e, term, WORD));
    if (is_short)
        emitter_fail(e, "only an address in shared or local memory may have fewer than 64 bits");
    if (slot && LLVMGetAllocatedType(slot) == ir_pointer())
        return LLVMBuildLoad2(e->builder, ir_pointer(), slot, "");
    return resize(e, get_term(e, term, type_named("u64")), ir_pointer(), false);
}

LLVMValueRef get_address(struct emitter *e, unsigned operand, enum space space)
{
    const struct operand *sum = use_operand(e, operand);
    if (sum->form != OPERAND_SUM)
        emitter_fail(e, "operand %u must be an address in brackets", operand + 1);
    LLVMValueRef address =
        space == SPACE_SHARED ? shared_address(e, get_term(e, sum->terms, WORD)) : get_pointer(e, sum->terms);
    for (unsigned i = 1; i < sum->count; i++)
        address =
            ir_offset(e->builder, address, resize(e, get_term(e, &sum->terms[i], WORD), ir_int(64), true));
    return address;
}

static struct type part_of(struct type whole, unsigned parts)
{
    return parts == 1 ? whole : (struct type){TYPE_BITS, MAX(1, whole.bits * whole.count / parts), 1};
}

static LLVMValueRef get_packed(struct emitter *e, const struct operand *parts, struct type part)
{
    if (parts->count == 1)
        return get_term(e, parts->terms, part);
    unsigned bits = part.bits * part.count;
    LLVMTypeRef type = ir_int(bits * parts->count);
    LLVMValueRef whole = LLVMConstNull(type);
    for (unsigned i = 0; i < parts->count; i++) {
        LLVMValueRef value = resize(e, get_term(e, &parts->terms[i], part), type, false);
        whole = LLVMBuildOr(e->builder, whole,
                            LLVMBuildShl(e->builder, value, ir_constant(type, i * bits), ""), "");
    }
    return whole;
}

static void set_packed(struct emitter *e, const struct operand *parts, struct type part, LLVMValueRef whole)
{
    for (unsigned i = 0; i < parts->count; i++) {
        LLVMValueRef shift = ir_constant(LLVMTypeOf(whole), i * part.bits * part.count);
        LLVMValueRef bits = i ? LLVMBuildLShr(e->builder, whole, shift, "") : whole;
        set_term(e, &parts->terms[i], part, resize(e, bits, type_as_integer(part), false));
    }
}

static void move_vector(struct emitter *e, const struct operand *to, const struct operand *from)
{
    LLVMValueRef values[MAX_TERMS];
    if (from->count != to->count)
        emitter_fail(e, "the two vectors must be of one length");
    for (unsigned i = 0; i < to->count; i++)
        values[i] = get_term(e, &from->terms[MIN(i, from->count - 1)], e->type);
    for (unsigned i = 0; i < to->count; i++)
        set_term(e, &to->terms[i], e->type, values[i]);
}

void emit_move(struct emitter *e)
{
    const struct operand *to = use_operand(e, 0), *from = use_operand(e, 1);
    if (to->form > OPERAND_VECTOR || from->form > OPERAND_VECTOR)
        emitter_fail(e, "mov takes registers, numbers and vectors of them");
    else if (has_modifier(e, "v2") || has_modifier(e, "v4"))
        move_vector(e, use_vector(e, 0), from);
    else
        set_packed(e, to, part_of(e->type, to->count), get_packed(e, from, part_of(e->type, from->count)));
}

static void fence(struct emitter *e, LLVMAtomicOrdering ordering, bool within_block)
{
    LLVMBuildFence(e->builder, ordering, within_block, "");
}

struct semantics {
    bool is_strong; /* other threads may watch it, so it is neither moved nor split */
    bool is_atomic, acquires, releases, within_block;
};

/* Programs poll with a volatile asm statement that reads past the first cache. */
static struct semantics take_semantics(struct emitter *e)
{
    enum { ACQUIRE, RELEASE, BOTH, RELAXED };
    int order = take_one_of(e, "acquire release acq_rel relaxed volatile cv");
    struct semantics semantics = {order >= 0 || (e->routine->is_volatile && take(e, "cg")),
                                  order >= 0 && order <= RELAXED, order == ACQUIRE || order == BOTH,
                                  order == RELEASE || order == BOTH, take(e, "cta")};
    take_all_of(e, "gpu sys cluster mmio");
    return semantics;
}

static void take_hints(struct emitter *e)
{
    if (take(e, "L2::cache_hint") && e->operand_count > 0)
        use_operand(e, e->operand_count - 1);
    take_all_of(e, HINTS);
}

const struct operand *use_vector(struct emitter *e, unsigned index)
{
    const struct operand *values = use_operand(e, index);
    unsigned count = 1U << (take_one_of(e, "v2 v4 v8") + 1);
    if (values->count != count || values->form > OPERAND_VECTOR)
        emitter_fail(e, "operand %u must have %u elements", index + 1, count);
    return values;
}

static unsigned bytes_of(struct type type)
{
    return MAX(1, type.bits * type.count / 8);
}

static LLVMValueRef element_address(struct emitter *e, LLVMValueRef address, unsigned index)
{
    return ir_offset(e->builder, address, ir_int64(index * bytes_of(e->type)));
}

/* As a vector, sixteen bytes take one instruction, and so are never seen half written. */
static LLVMTypeRef indivisible_type(unsigned bytes)
{
    return bytes > 8 && bytes % 8 == 0 ? LLVMVectorType(ir_int(64), bytes / 8) : ir_int(8 * bytes);
}

static void make_strong(LLVMValueRef access, struct semantics semantics, unsigned bytes)
{
    if (semantics.is_atomic && bytes <= sizeof(uint64_t))
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    else
        LLVMSetVolatile(access, true);
}

void emit_load(struct emitter *e)
{
    struct semantics semantics = take_semantics(e);
    take_hints(e);
    const struct operand *values = use_vector(e, 0);
    LLVMValueRef address = get_address(e, 1, take_space(e));
    unsigned size = bytes_of(e->type), bytes = size * values->count;
    if (e->routine->problem)
        return;
    if (!semantics.is_strong) {
        for (unsigned i = 0; i < values->count; i++)
            set_term(e, &values->terms[i], e->type,
                     ir_load(e->builder, type_as_integer(e->type), element_address(e, address, i),
                             i ? size : bytes));
        return;
    }
    LLVMValueRef load = ir_load(e->builder, indivisible_type(bytes), address, bytes);
    make_strong(load, semantics, bytes);
    set_packed(e, values, e->type, resize(e, load, ir_int(8 * bytes), false));
    if (semantics.acquires)
        fence(e, LLVMAtomicOrderingAcquire, semantics.within_block);
}

void emit_store(struct emitter *e)
{
    struct semantics semantics = take_semantics(e);
    take_hints(e);
    const struct operand *values = use_vector(e, 1);
    LLVMValueRef address = get_address(e, 0, take_space(e));
    unsigned size = bytes_of(e->type), bytes = size * values->count;
    if (e->routine->problem)
        return;
    if (!semantics.is_strong) {
        for (unsigned i = 0; i < values->count; i++)
            ir_store(e->builder, get_term(e, &values->terms[i], e->type), element_address(e, address, i),
                     i ? size : bytes);
        return;
    }
    if (semantics.releases)
        fence(e, LLVMAtomicOrderingRelease, semantics.within_block);
    LLVMValueRef whole = resize(e, get_packed(e, values, e->type), indivisible_type(bytes), false);
    make_strong(ir_store(e->builder, whole, address, bytes), semantics, bytes);
}

static LLVMValueRef update_real(struct emitter *e, LLVMValueRef address, LLVMValueRef operand)
{
    take(e, "noftz");
    if (!take(e, "add") || e->type.kind == TYPE_TF32)
        emitter_fail(e, "only addition is supported on floating numbers");
    if (e->type.bits == 16)
        return call_library(e, e->type.kind == TYPE_BFLOAT ? "add bf16 atomically" : "add f16 atomically",
                            VALUES(address, resize(e, operand, ir_int(32), false), ir_int32(e->type.count)));
    return LLVMBuildAtomicRMW(e->builder, LLVMAtomicRMWBinOpFAdd, address,
                              to_real(e, operand, e->type, 0, false), LLVMAtomicOrderingMonotonic, false);
}

static LLVMValueRef update(struct emitter *e, LLVMValueRef address, unsigned first)
{
    bool is_signed = e->type.kind == TYPE_SIGNED;
    const LLVMAtomicRMWBinOp operations[] = {LLVMAtomicRMWBinOpAdd,
                                             LLVMAtomicRMWBinOpAnd,
                                             LLVMAtomicRMWBinOpOr,
                                             LLVMAtomicRMWBinOpXor,
                                             LLVMAtomicRMWBinOpXchg,
                                             LLVMAtomicRMWBinOpUIncWrap,
                                             LLVMAtomicRMWBinOpUDecWrap,
                                             is_signed ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin,
                                             is_signed ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax};
    LLVMValueRef operand = get(e, first);
    if (type_is_real(e->type))
        return update_real(e, address, operand);
    if (take(e, "cas")) {
        LLVMValueRef swap =
            LLVMBuildAtomicCmpXchg(e->builder, address, operand, get(e, first + 1),
                                   LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
        return LLVMBuildExtractValue(e->builder, swap, 0, "");
    }
    int which = take_one_of(e, "add and or xor exch inc dec min max");
    if (which < 0)
        emitter_fail(e, "an operation is missing");
    return LLVMBuildAtomicRMW(e->builder, operations[MAX(which, 0)], address, operand,
                              LLVMAtomicOrderingMonotonic, false);
}

void emit_atomic(struct emitter *e)
{
    unsigned results = e->variant;
    struct semantics semantics = take_semantics(e);
    take_hints(e);
    if (e->type.bits < 16 || e->type.bits > 64) {
        emitter_fail(e, "an atomic operation must have 16 to 64 bits");
        return;
    }
    if (semantics.releases)
        fence(e, LLVMAtomicOrderingRelease, semantics.within_block);
    LLVMValueRef old = update(e, get_address(e, results, take_space(e)), results + 1);
    if (semantics.acquires)
        fence(e, LLVMAtomicOrderingAcquire, semantics.within_block);
    if (results)
        set(e, old);
}

void emit_fence(struct emitter *e)
{
    if (take(e, "proxy mbarrier_init")) { /* there is only one way to memory */
        emit_hint(e);
        return;
    }
    take_all_of(e, "sc gl");
    fence(e, LLVMAtomicOrderingSequentiallyConsistent, take_semantics(e).within_block);
}

void emit_convert_address(struct emitter *e)
{
    bool to_space = take(e, "to");
    if (take_space(e) != SPACE_SHARED)
        set(e, get_pointer(e, use_operand(e, 1)->terms));
    else if (to_space)
        set_as(e, 0, WORD,
               primitive_call(e->builder, PRIMITIVE_shared_offset, ir_int(32),
                              VALUES(get_pointer(e, use_operand(e, 1)->terms))));
    else
        set(e, shared_address(e, get(e, 1)));
}

void emit_test_space(struct emitter *e)
{
    static const enum primitive tests[] = {PRIMITIVE_is_global, PRIMITIVE_is_local, PRIMITIVE_is_constant,
                                           PRIMITIVE_is_grid_constant, PRIMITIVE_is_grid_constant};
    int which = take_one_of(e, "global local const param param::entry");
    if (which < 0 && take_space(e) != SPACE_SHARED)
        emitter_fail(e, "a state space is missing");
    LLVMValueRef answer = primitive_call(e->builder, which < 0 ? PRIMITIVE_is_shared : tests[which],
                                         ir_int(32), VALUES(get_pointer(e, use_operand(e, 1)->terms)));
    set_as(e, 0, PREDICATE, LLVMBuildIsNotNull(e->builder, answer, ""));
}

/* How much of an asynchronous copy comes from its source: a count, or a predicate for none. */
static LLVMValueRef get_source_size(struct emitter *e, LLVMValueRef size)
{
    if (e->operand_count < 4 || e->used >> 3 & 1)
        return size;
    LLVMValueRef slot = look_up_register(e, e->operands[3].terms->name);
    if (slot && LLVMGetAllocatedType(slot) == ir_int(1))
        return LLVMBuildSelect(e->builder, get_as(e, 3, PREDICATE), ir_int32(0), size, "");
    return get_as(e, 3, WORD);
}

/* A copy is done when its instruction is, which leaves nothing to wait for. */
void emit_copy(struct emitter *e)
{
    if (take(e, "bulk")) {
        e->routine->suits_gpu = true;
        emitter_fail(e, "only a GPU has cp.async.bulk");
    } else if (take(e, "commit_group wait_group wait_all")) {
        emit_hint(e);
    } else if (take(e, "async") && take(e, "ca cg")) {
        take_hints(e);
        LLVMValueRef to = get_address(e, 0, take_space(e)), from = get_address(e, 1, take_space(e));
        LLVMValueRef size = get_as(e, 2, WORD);
        call_library(e, "copy", VALUES(to, from, size, get_source_size(e, size)));
    } else {
        emit_library(e);
    }
}

void emit_hint(struct emitter *e)
{
    e->taken = e->used = ~0U;
}
