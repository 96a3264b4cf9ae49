/* Atomics, with as few locked instructions as may be.
 *
 *   - Shared memory needs no lock, since a block stays on one core.
 *   - Updates of integers that the kernel never reads are deferred: they are combined in a small cache,
 *     which is written back at the end of the run. GPU programmers know this as privatisation.
 *   - Where a gang has one address, it combines its values first, or works on a copy and swaps that in.
 *     Floats are still added one by one, so the result is that of some order of the threads. */
#include "compiler/cpu/vector/widener.h"

enum { CACHE_ENTRIES = 2048 };

static const struct combination {
    LLVMAtomicRMWBinOp operation;
    LLVMOpcode opcode;
    const char *intrinsic, *reduction;
    int identity; /* for signed extremes: that of the unsigned one, before its top bit is flipped */
} combinations[] = {
    {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL, "llvm.vector.reduce.add", 0},
    {LLVMAtomicRMWBinOpSub, LLVMSub, NULL, "llvm.vector.reduce.add", 0},
    {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL, "llvm.vector.reduce.and", -1},
    {LLVMAtomicRMWBinOpOr, LLVMOr, NULL, "llvm.vector.reduce.or", 0},
    {LLVMAtomicRMWBinOpXor, LLVMXor, NULL, "llvm.vector.reduce.xor", 0},
    {LLVMAtomicRMWBinOpUMax, LLVMCall, "llvm.umax", "llvm.vector.reduce.umax", 0},
    {LLVMAtomicRMWBinOpUMin, LLVMCall, "llvm.umin", "llvm.vector.reduce.umin", -1},
    {LLVMAtomicRMWBinOpMax, LLVMCall, "llvm.smax", "llvm.vector.reduce.smax", 0},
    {LLVMAtomicRMWBinOpMin, LLVMCall, "llvm.smin", "llvm.vector.reduce.smin", -1},
    {LLVMAtomicRMWBinOpFAdd, LLVMFAdd, NULL, NULL, 0},
    {LLVMAtomicRMWBinOpFSub, LLVMFSub, NULL, NULL, 0},
    {LLVMAtomicRMWBinOpFMax, LLVMCall, "llvm.maxnum", NULL, 0},
    {LLVMAtomicRMWBinOpFMin, LLVMCall, "llvm.minnum", NULL, 0},
};

static const struct combination *combination_of(LLVMValueRef atomic)
{
    for (size_t i = 0; LLVMIsAAtomicRMWInst(atomic) && i < G_N_ELEMENTS(combinations); i++)
        if (combinations[i].operation == LLVMGetAtomicRMWBinOp(atomic))
            return &combinations[i];
    return NULL;
}

static LLVMValueRef combine(struct widener *w, const struct combination *how, LLVMValueRef a, LLVMValueRef b)
{
    return how->intrinsic ? ir_intrinsic(w->builder, how->intrinsic, TYPES(LLVMTypeOf(a)), VALUES(a, b))
                          : LLVMBuildBinOp(w->builder, how->opcode, a, b, "");
}

/* Acts on `copy` in place of the address, if there is one. */
static LLVMValueRef update_plainly(struct widener *w, LLVMValueRef atomic, const LLVMValueRef *operands,
                                   void *copy)
{
    LLVMValueRef address = copy ? copy : operands[0],
                 old = LLVMBuildLoad2(w->builder, LLVMTypeOf(atomic), address, "");
    LLVMBuildStore(w->builder,
                   atomic_flushes(atomic) ? add_flushing(w->builder, old, operands[1])
                                          : combine(w, combination_of(atomic), old, operands[1]),
                   address);
    return old;
}

/* One of the same kind as `like`, whose result is not used. */
static bool is_blind_update(LLVMValueRef access, LLVMValueRef like)
{
    return combination_of(access) == combination_of(like) && LLVMTypeOf(access) == LLVMTypeOf(like) &&
           !LLVMGetFirstUse(access);
}

/* No other block can tell when an update lands, as the kernel does not synchronise. Nor can this one, if all
 * that may touch the object is the same blind update. */
static bool can_defer(struct widener *w, LLVMValueRef atomic)
{
    if (!w->owns_arguments)
        return false;
    EACH_INSTRUCTION_OF (access, w->c->unit.kernel) {
        if (LLVMIsAMemIntrinsic(access))
            return false;
        if (!ir_address(access) || is_block_memory(ir_address(access)))
            continue;
        if (!pointers_are_apart(w->c, ir_address(access), ir_address(atomic)) &&
            !is_blind_update(access, atomic))
            return false;
    }
    return true;
}

/* An entry is an address, or all ones, and the operand that is pending for it. */
static LLVMTypeRef entry_type(LLVMValueRef atomic)
{
    return LLVMStructTypeInContext(ir_context(), TYPES(ir_int(64), LLVMTypeOf(atomic)), false);
}

static LLVMValueRef cache_of(struct widener *w, LLVMValueRef atomic)
{
    LLVMValueRef cache = g_hash_table_lookup(w->caches, atomic);
    if (cache)
        return cache;
    bool one_address = !(shape_of(w->v, ir_address(atomic))->varies & (BY_THREAD | BY_GANG));
    LLVMTypeRef type = LLVMArrayType2(entry_type(atomic), one_address ? 1 : CACHE_ENTRIES);
    cache = ir_local(w->function, type, "cache");
    g_auto(LLVMBuilderRef) early = ir_builder();
    LLVMPositionBuilder(early, LLVMGetInstructionParent(cache), LLVMGetNextInstruction(cache));
    LLVMBuildMemSet(early, cache, ir_constant(ir_int(8), -1),
                    ir_int64((int64_t)ir_size_of(w->c->unit.module, type)), 1);
    g_hash_table_insert(w->caches, atomic, cache);
    g_ptr_array_add(w->deferred, atomic);
    return cache;
}

static void write_back(struct widener *w, LLVMValueRef atomic, LLVMValueRef entry)
{
    LLVMValueRef key = LLVMBuildLoad2(w->builder, ir_int(64), entry, "");
    struct guard guard;
    guard_open(w, &guard, LLVMBuildICmp(w->builder, LLVMIntNE, key, ir_int64(-1), ""));
    LLVMValueRef pending =
        LLVMBuildLoad2(w->builder, LLVMTypeOf(atomic),
                       LLVMBuildStructGEP2(w->builder, entry_type(atomic), entry, 1, ""), "");
    clone_with(w, atomic, (LLVMValueRef[]){LLVMBuildIntToPtr(w->builder, key, ir_pointer(), ""), pending});
    guard_close(w, &guard, NULL);
}

static LLVMValueRef defer(struct widener *w, LLVMValueRef atomic, const LLVMValueRef *operands, void *cache)
{
    LLVMBuilderRef builder = w->builder;
    LLVMValueRef key = LLVMBuildPtrToInt(builder, operands[0], ir_int(64), "");
    LLVMValueRef index =
        LLVMBuildUDiv(builder, key, ir_int64((int64_t)ir_size_of(w->c->unit.module, LLVMTypeOf(atomic))), "");
    index = LLVMBuildURem(builder, index, ir_int64((int64_t)LLVMGetArrayLength2(LLVMGetAllocatedType(cache))),
                          "");
    LLVMValueRef entry = LLVMBuildGEP2(builder, entry_type(atomic), cache, &index, 1, "");
    LLVMValueRef pending = LLVMBuildStructGEP2(builder, entry_type(atomic), entry, 1, "");
    LLVMBasicBlockRef done = new_block(w, "deferred");
    struct guard guard;
    guard_open(w, &guard,
               LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildLoad2(builder, ir_int(64), entry, ""), key, "hit"));
    const struct combination *how = combination_of(atomic);
    how = how->opcode == LLVMSub ? &combinations[0] : how; /* what is to be subtracted adds up */
    LLVMBuildStore(builder,
                   combine(w, how, LLVMBuildLoad2(builder, LLVMTypeOf(atomic), pending, ""), operands[1]),
                   pending);
    guard_close(w, &guard, done);
    write_back(w, atomic, entry);
    LLVMBuildStore(builder, key, entry);
    LLVMBuildStore(builder, operands[1], pending);
    go_to(w, done);
    return NULL;
}

void write_back_deferred(struct widener *w)
{
    for (unsigned i = 0; i < w->deferred->len; i++) {
        LLVMValueRef atomic = w->deferred->pdata[i], cache = cache_of(w, atomic),
                     index = ir_open_loop(w->builder, "write_back");
        write_back(w, atomic, LLVMBuildGEP2(w->builder, entry_type(atomic), cache, &index, 1, ""));
        ir_close_loop(w->builder, index, 1,
                      ir_int32((int64_t)LLVMGetArrayLength2(LLVMGetAllocatedType(cache))));
    }
}

static void combine_first(struct widener *w, LLVMValueRef atomic, const struct combination *how)
{
    LLVMValueRef values = gang_value(w, LLVMGetOperand(atomic, 1)),
                 identity = ir_constant(LLVMTypeOf(values), how->identity);
    if (how->operation == LLVMAtomicRMWBinOpMax || how->operation == LLVMAtomicRMWBinOpMin)
        identity =
            LLVMBuildXor(w->builder, identity,
                         ir_constant(LLVMTypeOf(values),
                                     (int64_t)(UINT64_C(1) << (LLVMGetIntTypeWidth(LLVMTypeOf(atomic)) - 1))),
                         "");
    values = LLVMBuildSelect(w->builder, ir_concatenate(w->builder, w->mask.pieces, w->pieces), values,
                             identity, "");
    LLVMValueRef operands[] = {
        lane_value(w, ir_address(atomic), 0),
        ir_intrinsic(w->builder, how->reduction, TYPES(LLVMTypeOf(values)), VALUES(values))};
    if (atomic_is_private(atomic))
        update_plainly(w, atomic, operands, NULL);
    else if (can_defer(w, atomic))
        defer(w, atomic, operands, cache_of(w, atomic));
    else
        clone_with(w, atomic, operands);
}

static void update_through_copy(struct widener *w, LLVMValueRef atomic)
{
    LLVMTypeRef word = ir_int(8 * (unsigned)ir_size_of(w->c->unit.module, LLVMTypeOf(atomic)));
    LLVMValueRef address = lane_value(w, ir_address(atomic), 0), copy = ir_local(w->function, word, "copy");
    LLVMBasicBlockRef retry = new_block(w, "retry"), done = new_block(w, "");
    go_to(w, retry);
    LLVMValueRef seen = LLVMBuildLoad2(w->builder, word, address, "seen");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMBuildStore(w->builder, seen, copy);
    run_serially(w, atomic, update_plainly, copy);
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchg(w->builder, address, seen, LLVMBuildLoad2(w->builder, word, copy, ""),
                               LLVMGetOrdering(atomic), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(w->builder, LLVMBuildExtractValue(w->builder, swap, 1, ""), done, retry);
    LLVMPositionBuilderAtEnd(w->builder, done);
}

void widen_atomic(struct widener *w, LLVMValueRef atomic)
{
    const struct combination *how = combination_of(atomic);
    bool one_address = !varies_by_thread(w->v, ir_address(atomic));
    if (how && one_address && how->reduction && !LLVMGetFirstUse(atomic))
        combine_first(w, atomic, how);
    else if (how && atomic_is_private(atomic))
        run_serially(w, atomic, update_plainly, NULL);
    else if (how && how->reduction && can_defer(w, atomic))
        run_serially(w, atomic, defer, cache_of(w, atomic));
    else if (how && one_address)
        update_through_copy(w, atomic);
    else
        widen_serially(w, atomic);
}
