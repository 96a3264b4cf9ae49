/* A block that works on a tile touches a little of many rows, which no processor foresees. A GPU hides the
 * wait behind other blocks; here the block asks for its next tile while it works on this one. In a loop with
 * a barrier that is the tile of the next turn, and elsewhere that of the next block. */
#include "compiler/cfg.h"
#include "compiler/vector/vectoriser.h"

enum { MAX_DEPTH = 12, KEEP_IN_SECOND_LEVEL = 2 };

struct forecast {
    LLVMBuilderRef builder;
    const struct cfg *cfg;
    const struct cfg_block *loop; /* NULL for the next block */
};

static LLVMValueRef next_turn(const struct forecast *f, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, i), step = induction_step(phi, next);
        if (step && !cfg_loop_defines(f->cfg, f->loop, step))
            return LLVMInstructionClone(next);
    }
    return NULL;
}

/* What `value` will be, or NULL if that cannot be told. */
static LLVMValueRef foresee(const struct forecast *f, LLVMValueRef value, unsigned depth)
{
    if (!f->loop && primitive_of(value) == PRIMITIVE_block_x)
        return LLVMBuildNSWAdd(f->builder, value, ir_int32(1), "");
    if (f->loop ? !cfg_loop_defines(f->cfg, f->loop, value)
                : !LLVMIsAInstruction(value) || primitive_kind(value) == KIND_INDEX)
        return value;
    LLVMValueRef future = NULL;
    if (f->loop && LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == f->loop->llvm) {
        future = next_turn(f, value);
    } else if (depth < MAX_DEPTH && is_index_arithmetic(value)) {
        g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, LLVMGetNumOperands(value));
        bool changes = false;
        EACH_OPERAND (i, value) {
            operands[i] = foresee(f, LLVMGetOperand(value, i), depth + 1);
            if (!operands[i])
                return NULL;
            changes |= operands[i] != LLVMGetOperand(value, i);
        }
        if (!changes)
            return value;
        future = LLVMInstructionClone(value);
        EACH_OPERAND (i, value)
            LLVMSetOperand(future, i, operands[i]);
    }
    if (future)
        LLVMInsertIntoBuilder(f->builder, future);
    return future;
}

static void prefetch(const struct forecast *f, LLVMValueRef access)
{
    LLVMValueRef address = ir_address(access);
    if (!address || is_block_memory(address) || !derives_from(address, PRIMITIVE_thread_x) ||
        (!f->loop && !derives_from(address, PRIMITIVE_thread_y)))
        return;
    ir_before(f->builder, access);
    LLVMValueRef future = foresee(f, address, 0);
    if (future && future != address)
        ir_intrinsic(f->builder, "llvm.prefetch", TYPES(ir_pointer()),
                     VALUES(future, ir_int32(0), ir_int32(KEEP_IN_SECOND_LEVEL), ir_int32(1)));
}

void add_prefetches(struct compilation *c)
{
    if (!c->traits.barriers)
        return;
    g_autoptr(Cfg) cfg = cfg_new(c->kernel, NULL);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        struct forecast f = {builder, cfg, cfg_at(cfg, n)->loop};
        if (!f.loop || loop_has_barrier(cfg, f.loop))
            EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
                prefetch(&f, instruction);
    }
}
