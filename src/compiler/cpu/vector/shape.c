/* Divergence analysis. It finds how each value differs among the threads of a gang: its shape, as
 * vectoriser.h defines it. That decides whether the value needs a vector at all, and whether an access is a
 * broadcast, a contiguous move or a gather. With blocks of 256 threads, in gangs of 32:
 *
 *     i = blockIdx.x * 256 + threadIdx.x    one scalar, with offsets 0, 1, 2 and so on
 *     i / 32                                uniform
 *     i % 32                                constant
 *     threadIdx.x / 8 * n                   four scalars
 *     threadIdx.x * n                       vectors
 *
 * The analysis is optimistic. A phi starts with the shape of what reaches it first, and loses precision until
 * it covers all that does (after Rosemann, Moll and Hack, "An Abstract Interpretation for SPMD Divergence on
 * Reducible Control Flow Graphs", 2021). LLVM's uniformity analysis tells only uniform from divergent. The
 * rules for arithmetic are in affine.c.
 *
 * Needs: the layout, and the tree of structure.c. It changes the kernel in two ways: extensions.c rewrites
 * indices, and what is made only of poison becomes poison. */
#include "compiler/cpu/vector/affine.h"

#include <string.h>

bool shape_is_constant(const struct shape *shape)
{
    return shape->zeros == CONSTANT;
}

bool has_few_classes(const struct vectoriser *v, unsigned bits)
{
    return 1U << __builtin_popcount(bits & (v->layout.lanes - 1)) <= MAX(v->layout.lanes / 4, 1);
}

bool fits_in_lanes(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind;
}

bool packs_in_memory(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return fits_in_lanes(type);
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static const int64_t *intern(struct vectoriser *v, const int64_t *offsets)
{
    g_autoptr(GBytes) table = g_bytes_new(offsets, v->layout.size * sizeof *offsets);
    GBytes *known = g_hash_table_lookup(v->tables, table);
    if (!known)
        g_hash_table_add(v->tables, known = g_bytes_ref(table));
    return g_bytes_get_data(known, NULL);
}

/* Scalar arithmetic on floats is no cheaper than vector arithmetic, so two classes in a piece are one too
 * many. */
static bool needs_vector(const struct vectoriser *v, LLVMValueRef value, unsigned depends)
{
    bool is_index = ir_is(value, LLVMIntegerTypeKind) || ir_is(value, LLVMPointerTypeKind);
    if (!(ir_address(value) ? packs_in_memory : fits_in_lanes)(LLVMTypeOf(value)))
        return false;
    return is_index || LLVMIsALoadInst(value) ? !has_few_classes(v, depends)
                                              : (depends & (v->layout.lanes - 1)) != 0;
}

/* Returns whether the shape is new. */
static bool record(struct vectoriser *v, LLVMValueRef value, struct affine a)
{
    if (ir_is(value, LLVMPointerTypeKind))
        a.zeros = 0; /* a pointer is never a mere number */
    affine_normalise(&a);
    bool is_vector = needs_vector(v, value, a.depends);
    if (is_vector)
        a = affine_unknown(a.size, a.bits, affine_varies(&a) | (v->layout.lanes - 1));
    const struct shape shape = {intern(v, a.offsets), a.depends, affine_varies(&a), a.zeros, is_vector};
    const struct shape *old = g_hash_table_lookup(v->shapes, value);
    if (old && old->offsets == shape.offsets && old->depends == shape.depends && old->zeros == shape.zeros)
        return false;
    g_hash_table_insert(v->shapes, value, g_memdup2(&shape, sizeof shape));
    return true;
}

static unsigned bits_of(LLVMValueRef value)
{
    if (ir_is(value, LLVMPointerTypeKind))
        return 64;
    return ir_is(value, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64
               ? LLVMGetIntTypeWidth(LLVMTypeOf(value))
               : 0;
}

static struct affine unknown(const struct vectoriser *v, LLVMValueRef value, unsigned depends)
{
    return affine_unknown(v->layout.size, bits_of(value), depends);
}

const struct shape *shape_of(struct vectoriser *v, LLVMValueRef value)
{
    if (!g_hash_table_contains(v->shapes, value))
        record(v, value,
               LLVMIsAConstantInt(value) && bits_of(value)
                   ? affine_constant(v->layout.size, bits_of(value), LLVMConstIntGetSExtValue(value))
                   : unknown(v, value, 0));
    return g_hash_table_lookup(v->shapes, value);
}

struct affine affine_of(struct vectoriser *v, LLVMValueRef value)
{
    const struct shape *shape = shape_of(v, value);
    struct affine a = {v->layout.size, bits_of(value), shape->depends, shape->zeros, {0}};
    memcpy(a.offsets, shape->offsets, a.size * sizeof *a.offsets);
    return a;
}

bool varies_by_lane(struct vectoriser *v, LLVMValueRef value)
{
    return shape_of(v, value)->varies & (v->layout.lanes - 1);
}

bool varies_by_thread(struct vectoriser *v, LLVMValueRef value)
{
    return shape_of(v, value)->varies & BY_THREAD;
}

unsigned node_divergence(struct vectoriser *v, const struct node *node)
{
    return shape_of(v, node_condition(node))->varies & ~(unsigned)BY_LOAD_TIME;
}

static struct affine operand(struct vectoriser *v, LLVMValueRef instruction, unsigned index)
{
    return affine_of(v, LLVMGetOperand(instruction, index));
}

static struct affine any_function_of_operands(struct vectoriser *v, LLVMValueRef instruction)
{
    unsigned depends = 0;
    EACH_OPERAND (i, instruction)
        depends |= shape_of(v, LLVMGetOperand(instruction, i))->varies;
    return unknown(v, instruction, depends);
}

/* How far apart the values of one class can be. */
static uint64_t spread(const struct affine *a)
{
    uint64_t most = 0;
    for (unsigned t = 0; t < a->size; t++) {
        uint64_t distance = (uint64_t)a->offsets[t] - (uint64_t)a->offsets[t & a->depends];
        most = MAX(most, MIN(distance, -distance));
    }
    return MIN(most, UINT64_MAX / 4) * 2;
}

/* The address that a near or a masked step gives if its index does not wrap. Returns whether that is so for
 * the threads that use it; extensions.c has the argument. */
static bool address_without_wrap(struct vectoriser *v, LLVMValueRef gep, struct affine *sum)
{
    struct ir_step step = ir_gep_step(v->c->unit.module, gep, 1);
    struct affine index = operand(v, step.index, 0);
    if (index.zeros == CONSTANT || step.scale > INT32_MAX)
        return false;
    index.bits = 64;
    index.zeros = 0;
    *sum =
        affine_add(operand(v, gep, 0), affine_multiply(index, affine_constant(index.size, 64, step.scale)));
    if (step_kind(gep) == STEP_NEAR)
        return spread(sum) < 1 << 29;
    uint64_t wrap = (uint64_t)step.scale << 32, object = UINT64_C(1) << object_bits(v->c, gep);
    return object < wrap && spread(sum) < wrap - object;
}

static struct affine address(struct vectoriser *v, LLVMValueRef gep)
{
    struct affine sum;
    if (step_kind(gep) != STEP_PLAIN && address_without_wrap(v, gep, &sum))
        return sum;
    sum = operand(v, gep, 0);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(v->c->unit.module, gep, i);
        struct affine term = affine_constant(sum.size, 64, step.index ? step.scale : step.constant);
        sum = affine_add(sum, step.index ? affine_multiply(affine_of(v, step.index), term) : term);
    }
    return sum;
}

/* Poison, or made only of that, for all that is known so far. No thread uses it, so it may stand for whatever
 * suits. That is not so of a variable that the program has only partly set, which prepare.c makes zero. */
static bool is_undefined(const struct vectoriser *v, LLVMValueRef value)
{
    return LLVMIsUndef(value) || g_hash_table_contains(v->undefined, value) ||
           (LLVMIsAInstruction(value) && !g_hash_table_contains(v->shapes, value));
}

static struct affine choice(struct vectoriser *v, LLVMValueRef first, LLVMValueRef second, unsigned chooser)
{
    if (is_undefined(v, first) || is_undefined(v, second) || first == second)
        return affine_of(v, is_undefined(v, second) ? first : second);
    struct affine either = affine_meet(affine_of(v, first), affine_of(v, second));
    either.depends |= chooser;
    return either;
}

static struct affine selection(struct vectoriser *v, struct affine condition, LLVMValueRef first,
                               LLVMValueRef second)
{
    struct affine a = affine_of(v, first), b = affine_of(v, second);
    if (condition.zeros == CONSTANT && a.zeros == CONSTANT && b.zeros == CONSTANT) {
        for (unsigned t = 0; t < a.size; t++)
            a.offsets[t] = condition.offsets[t] ? a.offsets[t] : b.offsets[t];
        return a;
    }
    a = affine_meet(a, b);
    a.depends |= affine_varies(&condition);
    return a;
}

static struct affine primitive_result(struct vectoriser *v, LLVMValueRef call)
{
    switch (primitive_of(call)) {
    case PRIMITIVE_gang_lane: return affine_lanes(v->layout.size);
    case PRIMITIVE_gang_column:
    case PRIMITIVE_gang_row: return unknown(v, call, BY_GANG);
    case PRIMITIVE_gang_block: return unknown(v, call, BY_BLOCK);
    case PRIMITIVE_clock:
    case PRIMITIVE_nanoseconds:
    case PRIMITIVE_elapsed:
    case PRIMITIVE_gang_memory:
    case PRIMITIVE_gang_vote: return unknown(v, call, BY_GANG_OR_BLOCK);
    case PRIMITIVE_permute:
        return unknown(v, call, BY_GANG_OR_BLOCK | shape_of(v, LLVMGetOperand(call, 2))->varies);
    default:
        return unknown(v, call,
                       primitive_kind(call) == KIND_INDEX ? 0 : BY_GANG_OR_BLOCK | (v->layout.size - 1));
    }
}

static struct affine call_result(struct vectoriser *v, LLVMValueRef call)
{
    static const struct {
        const char *name;
        LLVMIntPredicate takes_first;
    } extremes[] = {{"llvm.smin.", LLVMIntSLT},
                    {"llvm.smax.", LLVMIntSGT},
                    {"llvm.umin.", LLVMIntULT},
                    {"llvm.umax.", LLVMIntUGT}};
    for (size_t i = 0; i < G_N_ELEMENTS(extremes) && bits_of(call); i++)
        if (ir_calls(call, extremes[i].name))
            return selection(
                v, affine_compare(extremes[i].takes_first, operand(v, call, 0), operand(v, call, 1)),
                LLVMGetOperand(call, 0), LLVMGetOperand(call, 1));
    return primitive_of(call) ? primitive_result(v, call) : any_function_of_operands(v, call);
}

static struct affine arithmetic(struct vectoriser *v, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    unsigned bits = bits_of(instruction);
    struct affine a = operand(v, instruction, 0);
    switch (opcode) {
    case LLVMFreeze: return a;
    case LLVMTrunc:
    case LLVMPtrToInt: return affine_truncate(a, bits);
    case LLVMSExt: return affine_extend(a, bits, true);
    case LLVMZExt: return affine_extend(a, bits, LLVMGetNNeg(instruction));
    case LLVMIntToPtr: return affine_extend(a, bits, false);
    case LLVMICmp: return affine_compare(LLVMGetICmpPredicate(instruction), a, operand(v, instruction, 1));
    case LLVMSelect: return selection(v, a, LLVMGetOperand(instruction, 1), LLVMGetOperand(instruction, 2));
    default:
        if (!LLVMIsABinaryOperator(instruction))
            return any_function_of_operands(v, instruction);
        if (opcode == LLVMOr && LLVMGetIsDisjoint(instruction))
            return affine_add(a, operand(v, instruction, 1));
        return affine_operate(opcode, a, operand(v, instruction, 1));
    }
}

/* What a load varies by, besides its address. Gangs see different values without a race only if something has
 * ordered them with a store: the load itself, or a wait since the last barrier. */
static unsigned staleness(const struct vectoriser *v, LLVMValueRef load)
{
    if (ir_metadata(load, "invariant.load") || reads_argument(load))
        return 0;
    if (LLVMGetOrdering(load) == LLVMAtomicOrderingUnordered) /* see mark_uniform_polls() */
        return BY_LOAD_TIME;
    bool is_ordered = ir_is_atomic(load) || ir_is_volatile(load) ||
                      g_hash_table_contains(v->after_yields, LLVMGetInstructionParent(load));
    return is_ordered ? BY_GANG_OR_BLOCK : BY_LOAD_TIME;
}

static struct affine transfer(struct vectoriser *v, LLVMValueRef instruction)
{
    if (ir_is_atomic(instruction) && !LLVMIsALoadInst(instruction))
        return unknown(v, instruction, BY_GANG_OR_BLOCK | (v->layout.size - 1));
    if (LLVMIsALoadInst(instruction))
        return unknown(v, instruction,
                       shape_of(v, ir_address(instruction))->varies | staleness(v, instruction));
    if (LLVMIsACallInst(instruction))
        return call_result(v, instruction);
    if (LLVMIsAGetElementPtrInst(instruction) && bits_of(instruction))
        return address(v, instruction);
    if (bits_of(instruction) && bits_of(LLVMGetOperand(instruction, 0)))
        return arithmetic(v, instruction);
    return any_function_of_operands(v, instruction);
}

/* What the phi after an if or a loop is, for all that is known so far. */
static struct affine outcome(struct vectoriser *v, LLVMValueRef phi, const struct node *node)
{
    unsigned chooser = shape_of(v, node_condition(node))->varies;
    LLVMValueRef inside = ir_incoming(phi, node->last);
    struct affine a = node->kind == NODE_IF ? choice(v, inside, ir_incoming(phi, node->before), chooser)
                                            : affine_of(v, inside);
    if (node->kind == NODE_LOOP)
        a.depends |= chooser;
    /* A gang that skipped the body has no value, and must not overwrite one that the others share. */
    if (node_divergence(v, node) && !node->is_breadth_first)
        a.depends |= BY_GANG_OR_BLOCK;
    return a;
}

/* A phi is undefined if all its operands are, and arithmetic if any is. Returns whether that has changed. */
static bool note_undefined(struct vectoriser *v, LLVMValueRef instruction)
{
    bool any = false, all = true;
    EACH_OPERAND (i, instruction) {
        any |= is_undefined(v, LLVMGetOperand(instruction, i));
        all &= is_undefined(v, LLVMGetOperand(instruction, i));
    }
    if (LLVMIsAPHINode(instruction)
            ? all
            : any && is_index_arithmetic(instruction) && !LLVMIsAICmpInst(instruction))
        return g_hash_table_add(v->undefined, instruction);
    return g_hash_table_remove(v->undefined, instruction);
}

static bool record_phi(struct vectoriser *v, LLVMValueRef phi, struct affine a)
{
    bool is_fresh = is_undefined(v, phi), changed = note_undefined(v, phi);
    return record(v, phi, is_fresh ? a : affine_meet(affine_of(v, phi), a)) || changed;
}

static bool visit(struct vectoriser *v, const struct node *node)
{
    bool changed = false;
    if (node->kind == NODE_BLOCK) {
        EACH_INSTRUCTION (instruction, node->block)
            if (!LLVMIsAPHINode(instruction) && !ir_is(instruction, LLVMVoidTypeKind))
                changed |= note_undefined(v, instruction) + record(v, instruction, transfer(v, instruction));
        return changed;
    }
    if (node->kind == NODE_LOOP)
        EACH_PHI (phi, node->block)
            changed |= record_phi(v, phi,
                                  choice(v, ir_incoming(phi, node->before), ir_incoming(phi, node->last), 0));
    EACH_NODE (child, node->body)
        changed |= visit(v, child);
    if (node->after)
        EACH_PHI (phi, node->after)
            changed |= record_phi(v, phi, outcome(v, phi, node));
    return changed;
}

static void analyse(struct vectoriser *v)
{
    g_clear_pointer(&v->shapes, g_hash_table_unref);
    v->shapes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) undefined = v->undefined = g_hash_table_new(NULL, NULL);
    while (visit(v, v->tree))
        continue;
    /* Shapes have taken these for whatever suited, so the widener must not pick one over a real value. */
    EACH_INSTRUCTION_OF (instruction, v->c->unit.kernel)
        if (g_hash_table_contains(undefined, instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
}

void find_shapes(struct vectoriser *v)
{
    v->tables = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GHashTable) after_yields = v->after_yields = find_blocks_after_yields(v->c);
    analyse(v);
    if (remove_extensions(v))
        analyse(v);
}

static void describe(GString *text, const struct vectoriser *v, const struct shape *shape)
{
    unsigned classes = 1U << __builtin_popcount(shape->depends & BY_THREAD);
    if (shape->is_vector)
        g_string_append_printf(text, "%u vectors", classes / v->layout.lanes);
    else if (shape_is_constant(shape) || !(shape->varies & BY_THREAD))
        g_string_append(text, shape_is_constant(shape) ? "constant" : "uniform");
    else
        g_string_append_printf(text, "%u scalars", classes);
    if (shape->varies != shape->depends)
        for (unsigned t = 0; t < 4; t++)
            g_string_append_printf(text, "%s%" PRId64, t ? " " : ", offsets ",
                                   shape->offsets[t] - shape->offsets[0]);
    g_string_append_printf(text, "%s%s\n", shape->depends & BY_GANG ? ", by gang" : "",
                           shape->depends & BY_BLOCK ? ", by block" : "");
}

void print_shapes(struct vectoriser *v)
{
    EACH_INSTRUCTION_OF (instruction, v->c->unit.kernel)
        if (*ir_name(instruction)) {
            g_string_append_printf(v->c->report, "%%%s: ", ir_name(instruction));
            describe(v->c->report, v, shape_of(v, instruction));
        }
}
