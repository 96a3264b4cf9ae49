/* What has to be done for one thread after another: calls into the runtime, and atomics.
 *
 * An atomic on shared memory needs no lock, since its block stays on one core. Where a whole gang has the
 * same global address, it works on a private copy and takes the lock once. */
#include "compiler/vector/widener.h"

enum { UNROLLED_THREADS = 8 };

struct serial {
    LLVMValueRef instruction;
    LLVMValueRef *spilled; /* an array for each operand that differs by thread */
    LLVMValueRef results;
    LLVMValueRef copy; /* if not NULL, the atomic acts on this variable and not on its address */
    bool is_plain;     /* the atomic needs no lock */
};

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

/* Returns the old value. */
static LLVMValueRef update_plainly(struct widener *w, LLVMValueRef atomic, LLVMValueRef address,
                                   LLVMValueRef value)
{
    const struct combination *how = combination_of(atomic);
    LLVMValueRef old = LLVMBuildLoad2(w->builder, LLVMTypeOf(value), address, ""), updated = NULL;
    if (atomic_flushes(atomic))
        updated = add_flushing(w->builder, old, value);
    else if (how->intrinsic)
        updated = ir_intrinsic(w->builder, how->intrinsic, TYPES(LLVMTypeOf(value)), VALUES(old, value));
    else
        updated = LLVMBuildBinOp(w->builder, how->opcode, old, value, "");
    LLVMBuildStore(w->builder, updated, address);
    return old;
}

static void run_thread(struct widener *w, const struct serial *s, LLVMValueRef thread)
{
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, LLVMGetNumOperands(s->instruction) + 2);
    EACH_OPERAND (i, s->instruction)
        operands[i] = s->spilled[i] ? spilled_value(w, s->spilled[i], thread)
                                    : lane_value(w, LLVMGetOperand(s->instruction, i), 0);
    LLVMValueRef result =
        s->is_plain ? update_plainly(w, s->instruction, s->copy ? s->copy : operands[0], operands[1])
                    : clone_with(w, s->instruction, operands);
    if (s->results)
        LLVMBuildStore(w->builder, result,
                       LLVMBuildGEP2(w->builder, LLVMTypeOf(result), s->results, &thread, 1, ""));
}

static void run_every_thread(struct widener *w, const struct serial *s)
{
    unsigned step = s->is_plain ? MIN(UNROLLED_THREADS, w->size) : 1;
    LLVMValueRef thread = ir_open_loop(w->builder, "threads");
    for (unsigned i = 0; i < step; i++)
        run_thread(w, s, LLVMBuildNSWAdd(w->builder, thread, ir_int32(i), ""));
    ir_close_loop(w->builder, thread, step, ir_int32(w->size));
}

static void run_threads_in_mask(struct widener *w, const struct serial *s)
{
    LLVMTypeRef type = ir_int(w->size);
    LLVMValueRef all = mask_bits(w, &w->mask);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(w->builder), loop = new_block(w, "threads"),
                      done = new_block(w, "");
    LLVMBuildCondBr(w->builder, w->mask.occupied ? ir_bool(true) : LLVMBuildIsNotNull(w->builder, all, ""),
                    loop, done);
    LLVMPositionBuilderAtEnd(w->builder, loop);
    LLVMValueRef left = LLVMBuildPhi(w->builder, type, "left");
    LLVMValueRef thread = ir_intrinsic(w->builder, "llvm.cttz", TYPES(type), VALUES(left, ir_bool(true)));
    run_thread(w, s, LLVMBuildIntCast2(w->builder, thread, ir_int(32), false, ""));
    LLVMValueRef rest =
        LLVMBuildAnd(w->builder, left, LLVMBuildSub(w->builder, left, ir_constant(type, 1), ""), "");
    ir_add_incoming(left, all, before);
    ir_add_incoming(left, rest, loop);
    LLVMBuildCondBr(w->builder, LLVMBuildIsNotNull(w->builder, rest, ""), loop, done);
    LLVMPositionBuilderAtEnd(w->builder, done);
}

static void run_serially(struct widener *w, struct serial s)
{
    g_autofree LLVMValueRef *spilled = s.spilled = g_new0(LLVMValueRef, LLVMGetNumOperands(s.instruction));
    EACH_OPERAND (i, s.instruction) {
        LLVMValueRef operand = LLVMGetOperand(s.instruction, i);
        if (shape_of(w->v, operand)->varies & BY_THREAD)
            spilled[i] = spill(w, operand);
    }
    if (LLVMGetFirstUse(s.instruction))
        s.results = ir_local(w->function, LLVMArrayType2(LLVMTypeOf(s.instruction), w->size), "results");
    unsigned defined = w->defined->len;
    (w->mask.varies ? run_threads_in_mask : run_every_thread)(w, &s);
    forget_since(w, defined);
    if (s.results)
        define_from_spill(w, s.instruction, s.results);
}

void widen_serially(struct widener *w, LLVMValueRef instruction)
{
    compilation_remark(w->c, instruction,
                       ir_address(instruction) ? "an access is made for one thread at a time"
                                               : "a call is made for one thread at a time");
    run_serially(w, (struct serial){.instruction = instruction});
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
        update_plainly(w, atomic, operands[0], operands[1]);
    else
        clone_with(w, atomic, operands);
}

static void update_through_copy(struct widener *w, LLVMValueRef atomic)
{
    LLVMTypeRef word = ir_int(8 * (unsigned)ir_size_of(w->c->module, LLVMTypeOf(atomic)));
    LLVMValueRef address = lane_value(w, ir_address(atomic), 0), copy = ir_local(w->function, word, "copy");
    LLVMBasicBlockRef retry = new_block(w, "retry"), done = new_block(w, "");
    go_to(w, retry);
    LLVMValueRef seen = LLVMBuildLoad2(w->builder, word, address, "seen");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMBuildStore(w->builder, seen, copy);
    run_serially(w, (struct serial){.instruction = atomic, .copy = copy, .is_plain = true});
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchg(w->builder, address, seen, LLVMBuildLoad2(w->builder, word, copy, ""),
                               LLVMGetOrdering(atomic), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(w->builder, LLVMBuildExtractValue(w->builder, swap, 1, ""), done, retry);
    LLVMPositionBuilderAtEnd(w->builder, done);
}

void widen_atomic(struct widener *w, LLVMValueRef atomic)
{
    const struct combination *how = combination_of(atomic);
    bool one_address = !(shape_of(w->v, ir_address(atomic))->varies & BY_THREAD);
    if (how && one_address && how->reduction && !LLVMGetFirstUse(atomic))
        combine_first(w, atomic, how);
    else if (how && atomic_is_private(atomic))
        run_serially(w, (struct serial){.instruction = atomic, .is_plain = true});
    else if (how && one_address)
        update_through_copy(w, atomic);
    else
        widen_serially(w, atomic);
}
