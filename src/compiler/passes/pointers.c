/* Recovers pointers from the integers in which PTX keeps addresses, so that an access can be traced to its
 * object as in clang's IR.
 *
 *     %sum = add i64 %parameter, %scaled                  %base = inttoptr i64 %parameter to ptr
 *     %address = inttoptr i64 %sum to ptr         =>      %address = getelementptr i8, ptr %base, i64 %scaled
 *
 * An address in the shared space has 32 bits, and becomes its variable plus one offset, which wraps as the
 * address does:
 *
 *     shared_address(shared_offset(@tile) + %a + %b)     =>     getelementptr i8, ptr @tile, i32 (%a + %b)
 *
 * Each integer is first given the set of what it may be. Where an address has no term that is known to be a
 * pointer, and just one that could be, that one is taken for it. An address is rewritten only if it is one
 * pointer plus terms that no pointer went into. So `p + (q - p)`, which optimisers write, stays an integer,
 * and later passes assume nothing of it.
 *
 * Needs: registers in SSA form, and no unreachable block. */
#include "compiler/core/cfg.h"
#include "compiler/passes/passes.h"

enum origin {
    NUMBER = 1 << 0,  /* narrow, small or scaled, and so no address */
    WIDE = 1 << 1,    /* it has a term of 64 bits of which nothing is known */
    POINTER = 1 << 2, /* one pointer, and an offset */
    SHARED = 1 << 3,  /* one address in the shared space, and an offset */
    TANGLED = 1 << 4, /* made from addresses in any other way */
    ADDRESS = POINTER | SHARED | TANGLED,
};

enum { MAX_ALIGNMENT_DEPTH = 6, MAX_ALIGNMENT_MASK = 0xffff };

struct recovery {
    LLVMBuilderRef builder;
    GPtrArray *integers;           /* the function's instructions that give one, each after its operands */
    GHashTable *origins, *guessed; /* the latter is the set of those that were taken for pointers */
    GHashTable *pointers, *offsets;
    bool strays;
};

static unsigned width_of(LLVMValueRef value)
{
    return ir_is(value, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 0;
}

static bool is_constant_below(LLVMValueRef value, uint64_t bound)
{
    return LLVMIsAConstantInt(value) && width_of(value) <= 64 && LLVMConstIntGetZExtValue(value) < bound;
}

/* How many of its low bits are sure to be 0. */
static unsigned known_zeros(LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAConstantInt(value) && width_of(value) <= 64)
        return __builtin_ctzll(LLVMConstIntGetZExtValue(value) | UINT64_C(1) << 32);
    if (LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value))
        return __builtin_ctz(MAX(LLVMGetAlignment(value), 1));
    LLVMOpcode opcode = depth ? ir_operator(value) : 0;
    LLVMValueRef a = opcode && LLVMGetNumOperands(value) > 0 ? LLVMGetOperand(value, 0) : NULL;
    if (opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMMul) {
        unsigned first = known_zeros(a, depth - 1), second = known_zeros(LLVMGetOperand(value, 1), depth - 1);
        return opcode == LLVMMul ? first + second : MIN(first, second);
    }
    if (opcode == LLVMShl && is_constant_below(LLVMGetOperand(value, 1), 64))
        return LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1));
    bool keeps_bits = opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast ||
                      opcode == LLVMZExt || opcode == LLVMTrunc ||
                      primitive_of(value) == PRIMITIVE_shared_offset;
    return opcode && keeps_bits ? known_zeros(a, depth - 1) : 0;
}

/* Optimisers write `or` for a sum that cannot carry. */
static bool is_sum(LLVMValueRef value)
{
    if (ir_opcode(value) != LLVMOr || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return ir_opcode(value) == LLVMAdd;
    unsigned zeros = known_zeros(LLVMGetOperand(value, 0), MAX_ALIGNMENT_DEPTH);
    return is_constant_below(LLVMGetOperand(value, 1), UINT64_C(1) << MIN(zeros, 32));
}

static bool is_choice(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

#define EACH_CHOICE(i, choice) \
    for (int i = ir_opcode(choice) == LLVMSelect; (i) < LLVMGetNumOperands(choice); (i)++)

/* The origins. */

/* It is 0 for an instruction that the analysis has yet to reach. */
static unsigned origin_of(const struct recovery *r, LLVMValueRef value)
{
    if (g_hash_table_contains(r->guessed, value) ||
        (ir_operator(value) == LLVMPtrToInt && width_of(value) == 64))
        return POINTER;
    if (LLVMIsAInstruction(value))
        return width_of(value) ? GPOINTER_TO_UINT(g_hash_table_lookup(r->origins, value)) : NUMBER;
    if (LLVMIsAConstantExpr(value))
        return TANGLED;
    if (width_of(value) != 64)
        return NUMBER;
    if (!LLVMIsAConstantInt(value))
        return LLVMIsUndef(value) ? NUMBER : WIDE;
    return LLVMConstIntGetSExtValue(value) > UINT32_MAX ? WIDE : NUMBER;
}

static unsigned origin_of_operand(const struct recovery *r, LLVMValueRef user, unsigned index)
{
    return origin_of(r, LLVMGetOperand(user, index));
}

static unsigned origin_of_sum(unsigned a, unsigned b)
{
    if (!a || !b)
        return 0;
    if (!((a | b) & ADDRESS))
        return (a | b) & WIDE ? WIDE : NUMBER;
    unsigned address = a & ADDRESS ? a : b, offset = a & ADDRESS ? b : a;
    bool offset_may_be_base = offset & WIDE && address & (NUMBER | WIDE);
    return offset & ADDRESS || offset_may_be_base ? TANGLED : address;
}

/* Of what no address went into. `operands` is all that they may be. */
static bool is_number(LLVMValueRef value, unsigned operands)
{
    switch (width_of(value) == 64 ? ir_opcode(value) : LLVMZExt) {
    case LLVMZExt:
    case LLVMSExt:
    case LLVMMul:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem: return true;
    case LLVMShl: return is_constant_below(LLVMGetOperand(value, 1), 32); /* or else it may join two halves */
    case LLVMAnd: return operands == NUMBER || is_constant_below(LLVMGetOperand(value, 1), UINT64_C(1) << 32);
    case LLVMOr:
    case LLVMXor: return operands == NUMBER;
    default: return false;
    }
}

static unsigned find_origin(const struct recovery *r, LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    unsigned all = 0;
    EACH_CHOICE(i, value)
    all |= width_of(LLVMGetOperand(value, i)) ? origin_of_operand(r, value, i) : NUMBER;
    if (is_choice(value))
        return all;
    if (is_sum(value) || (opcode == LLVMSub && !(origin_of_operand(r, value, 1) & ADDRESS)))
        return origin_of_sum(origin_of_operand(r, value, 0), origin_of_operand(r, value, 1));
    if (primitive_of(value) == PRIMITIVE_shared_offset)
        return SHARED;
    if (opcode == LLVMICmp ||
        (opcode == LLVMAnd && is_constant_below(LLVMGetOperand(value, 1), MAX_ALIGNMENT_MASK)))
        return NUMBER;
    if ((ir_is_extension(value) || opcode == LLVMTrunc) && width_of(value) >= 32 && (all & ADDRESS) == SHARED)
        return all;
    return all & ADDRESS ? TANGLED : is_number(value, all) ? NUMBER : WIDE;
}

/* The sets only grow. */
static void find_origins(struct recovery *r)
{
    g_hash_table_remove_all(r->origins);
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = 0; i < r->integers->len; i++) {
            LLVMValueRef value = r->integers->pdata[i];
            unsigned before = origin_of(r, value), after = before | find_origin(r, value);
            g_hash_table_insert(r->origins, value, GUINT_TO_POINTER(after));
            grew |= after != before && origin_of(r, value) == after;
        }
    }
}

/* Follows an address back to the terms that alone could be its pointer. */
static void find_sole_terms(const struct recovery *r, LLVMValueRef address, GHashTable *seen,
                            GPtrArray *found)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    for (g_ptr_array_add(stack, address); stack->len > 0;) {
        LLVMValueRef value = g_ptr_array_steal_index(stack, stack->len - 1);
        if ((origin_of(r, value) & (WIDE | TANGLED)) != WIDE || !g_hash_table_add(seen, value))
            continue;
        if (is_choice(value)) {
            EACH_CHOICE(i, value)
            g_ptr_array_add(stack, LLVMGetOperand(value, i));
        } else if (is_sum(value) || ir_opcode(value) == LLVMSub) {
            bool is_second = is_sum(value) && origin_of_operand(r, value, 0) == NUMBER;
            if (is_second || !is_sum(value) || origin_of_operand(r, value, 1) == NUMBER)
                g_ptr_array_add(stack, LLVMGetOperand(value, is_second));
        } else if (!LLVMIsAConstant(value)) {
            g_ptr_array_add(found, value);
        }
    }
}

static void guess_pointers(struct recovery *r, const GPtrArray *conversions)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (unsigned i = 0; i < conversions->len; i++)
        if (LLVMIsAIntToPtrInst(conversions->pdata[i]))
            find_sole_terms(r, LLVMGetOperand(conversions->pdata[i], 0), seen, found);
    for (unsigned i = 0; i < found->len; i++)
        g_hash_table_add(r->guessed, found->pdata[i]);
}

/* The rewriting. */

/* Returns POINTER or SHARED if it is one of these plus an offset, and otherwise 0. */
static unsigned space_of(const struct recovery *r, LLVMValueRef value)
{
    unsigned origin = origin_of(r, value) & ADDRESS;
    return origin == POINTER || origin == SHARED ? origin : 0;
}

static void go_after(const struct recovery *r, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value))
        ir_after(r->builder, value);
    else if (LLVMIsAArgument(value))
        ir_before(r->builder, ir_first_after_allocas(LLVMGetParamParent(value)));
}

static LLVMValueRef low_word(const struct recovery *r, LLVMValueRef value)
{
    return LLVMBuildIntCast2(r->builder, value, ir_int(32), false, "");
}

/* A choice may also be of what is no sum in its space, such as 0. That is converted where the builder is. */
static LLVMValueRef pointer_for(const struct recovery *r, LLVMValueRef value, unsigned space)
{
    if (space_of(r, value) != space)
        return space == SHARED ? primitive_call(r->builder, PRIMITIVE_shared_address, ir_pointer(),
                                                VALUES(low_word(r, value)))
                               : LLVMBuildIntToPtr(r->builder, value, ir_pointer(), "");
    if (ir_operator(value) == LLVMPtrToInt)
        return LLVMBuildPointerCast(r->builder, LLVMGetOperand(value, 0), ir_pointer(), "");
    LLVMValueRef known = g_hash_table_lookup(r->pointers, value);
    return known ? known : LLVMBuildIntToPtr(r->builder, value, ir_pointer(), "");
}

static LLVMValueRef offset_for(const struct recovery *r, LLVMValueRef value)
{
    LLVMValueRef offset = g_hash_table_lookup(r->offsets, value);
    return offset ? offset : ir_int32(0);
}

static void record(struct recovery *r, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef offset)
{
    g_hash_table_insert(r->pointers, value, pointer);
    g_hash_table_insert(r->offsets, value, offset);
}

static void rewrite_sum(struct recovery *r, LLVMValueRef sum, unsigned space)
{
    unsigned side = !space_of(r, LLVMGetOperand(sum, 0));
    LLVMValueRef address = LLVMGetOperand(sum, side), term = LLVMGetOperand(sum, !side);
    LLVMValueRef pointer = pointer_for(r, address, space);
    r->strays |= space == POINTER && origin_of(r, term) & WIDE;
    if (ir_opcode(sum) == LLVMSub)
        term = LLVMBuildNeg(r->builder, term, "");
    if (space == SHARED)
        record(r, sum, pointer, LLVMBuildAdd(r->builder, offset_for(r, address), low_word(r, term), ""));
    else
        record(r, sum, ir_offset(r->builder, pointer, term), NULL);
}

static void rewrite_select(struct recovery *r, LLVMValueRef select, unsigned space)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0), a = LLVMGetOperand(select, 1),
                 b = LLVMGetOperand(select, 2);
    LLVMValueRef first = pointer_for(r, a, space), second = pointer_for(r, b, space);
    record(r, select, first == second ? first : LLVMBuildSelect(r->builder, condition, first, second, ""),
           space == SHARED ? LLVMBuildSelect(r->builder, condition, offset_for(r, a), offset_for(r, b), "")
                           : NULL);
}

static void rewrite(struct recovery *r, LLVMValueRef value, unsigned space)
{
    ir_before(r->builder, value);
    if (g_hash_table_contains(r->guessed, value)) {
        go_after(r, value);
        record(r, value, pointer_for(r, value, space), NULL);
    } else if (LLVMIsAPHINode(value)) {
        record(r, value, LLVMBuildPhi(r->builder, ir_pointer(), ""),
               space == SHARED ? LLVMBuildPhi(r->builder, ir_int(32), "") : NULL);
    } else if (LLVMIsASelectInst(value)) {
        rewrite_select(r, value, space);
    } else if (LLVMIsABinaryOperator(value)) {
        rewrite_sum(r, value, space);
    } else if (primitive_of(value) == PRIMITIVE_shared_offset) {
        record(r, value, LLVMGetOperand(value, 0), NULL);
    } else if (space == SHARED) { /* a change of width */
        record(r, value, pointer_for(r, LLVMGetOperand(value, 0), space),
               offset_for(r, LLVMGetOperand(value, 0)));
    }
}

static void close_phi(const struct recovery *r, LLVMValueRef phi, unsigned space)
{
    LLVMValueRef pointer = g_hash_table_lookup(r->pointers, phi);
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL); /* which may come twice */
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        ir_before(r->builder, LLVMGetBasicBlockTerminator(from));
        if (!g_hash_table_contains(by_block, from))
            g_hash_table_insert(by_block, from, pointer_for(r, value, space));
        ir_add_incoming(pointer, g_hash_table_lookup(by_block, from), from);
        if (space == SHARED)
            ir_add_incoming(offset_for(r, phi), offset_for(r, value), from);
    }
}

/* Returns NULL if there is nothing to gain. */
static LLVMValueRef replacement_for(const struct recovery *r, LLVMValueRef conversion)
{
    LLVMValueRef address = LLVMGetOperand(conversion, 0);
    unsigned space = LLVMIsAIntToPtrInst(conversion) ? POINTER : SHARED;
    if (space_of(r, address) != space || g_hash_table_contains(r->guessed, address))
        return NULL;
    ir_before(r->builder, conversion);
    LLVMValueRef pointer = pointer_for(r, address, space);
    if (space == SHARED)
        pointer =
            ir_offset(r->builder, pointer, LLVMBuildSExt(r->builder, offset_for(r, address), ir_int(64), ""));
    return pointer;
}

/* Whoever else uses the sum, such as a loop's test, gets it from the pointer, so that only one is kept. */
static void retire(const struct recovery *r, LLVMValueRef value)
{
    LLVMValueRef pointer = g_hash_table_lookup(r->pointers, value);
    if (!pointer || g_hash_table_contains(r->guessed, value))
        return;
    go_after(r, value);
    LLVMReplaceAllUsesWith(value, LLVMBuildPtrToInt(r->builder, pointer, ir_int(64), ""));
}

static bool rewrite_all(struct recovery *r, const GPtrArray *conversions)
{
    LLVMValueRef *values = (LLVMValueRef *)r->integers->pdata;
    for (unsigned i = 0; i < r->integers->len; i++)
        if (space_of(r, values[i]))
            rewrite(r, values[i], space_of(r, values[i]));
    for (unsigned i = 0; i < r->integers->len; i++)
        if (space_of(r, values[i]) && LLVMIsAPHINode(values[i]))
            close_phi(r, values[i], space_of(r, values[i]));
    g_autoptr(GPtrArray) replacements = g_ptr_array_new();
    for (unsigned i = 0; i < conversions->len; i++)
        g_ptr_array_add(replacements, replacement_for(r, conversions->pdata[i]));
    for (unsigned i = 0; i < r->integers->len; i++)
        if (space_of(r, values[i]) == POINTER)
            retire(r, values[i]);
    bool changed = false;
    for (unsigned i = conversions->len; i-- > 0;) /* backwards, as a replacement may be an earlier one */
        if (replacements->pdata[i]) {
            ir_replace(conversions->pdata[i], replacements->pdata[i]);
            changed = true;
        }
    return changed;
}

bool recover_pointers(LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GPtrArray) integers = g_ptr_array_new(), conversions = g_ptr_array_new();
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL), guessed = g_hash_table_new(NULL, NULL),
                          pointers = g_hash_table_new(NULL, NULL), offsets = g_hash_table_new(NULL, NULL);
    struct recovery r = {builder, integers, origins, guessed, pointers, offsets, false};
    g_autoptr(Cfg) cfg = cfg_new(function, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
            if (width_of(instruction))
                g_ptr_array_add(integers, instruction);
            else if (LLVMIsAIntToPtrInst(instruction) ||
                     primitive_of(instruction) == PRIMITIVE_shared_address)
                g_ptr_array_add(conversions, instruction);
    find_origins(&r);
    guess_pointers(&r, conversions);
    find_origins(&r);
    bool changed = rewrite_all(&r, conversions);
    if (r.strays)
        ir_add_attribute(function, LLVMAttributeFunctionIndex, MAY_STRAY, 0);
    return changed;
}
