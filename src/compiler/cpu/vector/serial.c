/* What has to be done for one thread after another: calls into the runtime, and most atomics. */
#include "compiler/cpu/vector/widener.h"

enum { UNROLLED_THREADS = 8 };

struct serial {
    LLVMValueRef instruction;
    thread_action *act;
    void *data;
    LLVMValueRef *spilled; /* an array for each operand that differs by thread */
    LLVMValueRef results;
};

static void run_thread(struct widener *w, const struct serial *s, LLVMValueRef thread)
{
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, LLVMGetNumOperands(s->instruction) + 2);
    EACH_OPERAND (i, s->instruction)
        operands[i] = s->spilled[i] ? spilled_value(w, s->spilled[i], thread)
                                    : lane_value(w, LLVMGetOperand(s->instruction, i), 0);
    LLVMValueRef result = s->act(w, s->instruction, operands, s->data);
    if (s->results)
        LLVMBuildStore(w->builder, result,
                       LLVMBuildGEP2(w->builder, LLVMTypeOf(result), s->results, &thread, 1, ""));
}

static void run_every_thread(struct widener *w, const struct serial *s)
{
    unsigned step = ir_is_atomic(s->instruction) && atomic_is_private(s->instruction)
                        ? MIN(UNROLLED_THREADS, w->size)
                        : 1;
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
    LLVMBuildCondBr(w->builder, w->mask.any_active ? ir_bool(true) : LLVMBuildIsNotNull(w->builder, all, ""),
                    loop, done);
    LLVMPositionBuilderAtEnd(w->builder, loop);
    LLVMValueRef left = LLVMBuildPhi(w->builder, type, "left");
    LLVMValueRef thread = ir_intrinsic(w->builder, "llvm.cttz", TYPES(type), VALUES(left, ir_bool(true)));
    run_thread(w, s, LLVMBuildIntCast2(w->builder, thread, ir_int(32), false, ""));
    LLVMValueRef rest =
        LLVMBuildAnd(w->builder, left, LLVMBuildSub(w->builder, left, ir_constant(type, 1), ""), "");
    ir_add_incoming(left, all, before);
    ir_add_incoming(left, rest, LLVMGetInsertBlock(w->builder));
    LLVMBuildCondBr(w->builder, LLVMBuildIsNotNull(w->builder, rest, ""), loop, done);
    LLVMPositionBuilderAtEnd(w->builder, done);
}

void run_serially(struct widener *w, LLVMValueRef instruction, thread_action *act, void *data)
{
    struct serial s = {instruction, act, data, NULL, NULL};
    g_autofree LLVMValueRef *spilled = s.spilled = g_new0(LLVMValueRef, LLVMGetNumOperands(s.instruction));
    EACH_OPERAND (i, s.instruction) {
        LLVMValueRef operand = LLVMGetOperand(s.instruction, i);
        if (varies_by_thread(w->v, operand))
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

static LLVMValueRef repeat(struct widener *w, LLVMValueRef instruction, const LLVMValueRef *operands,
                           void *data)
{
    (void)data;
    return clone_with(w, instruction, operands);
}

void widen_serially(struct widener *w, LLVMValueRef instruction)
{
    /* One thread runs a batch of tiles for its warp, and a fault ends the launch. */
    if (!is_tile_routine(instruction) && primitive_of(instruction) != PRIMITIVE_fault)
        compilation_remark(w->c, instruction,
                           ir_address(instruction) ? "an access is made for one thread at a time"
                                                   : "a call is made for one thread at a time");
    run_serially(w, instruction, repeat, NULL);
}
