/* Puts pointers in a form where every address can be taken apart into a base and indices of 64 bits. It is
 * the first step of structure.c.
 *
 * A pointer that a loop steps becomes its first value plus an offset that the loop steps:
 *
 *     for (p = start;; p += n) *p    becomes    for (offset = 0;; offset += n) start[offset]
 *
 * What the threads differ by is then in plain sight at each access, and the offset is often the same for
 * all. So does an integer in code from PTX, whose compiler has made a counter of each index. */
#include "compiler/core/cfg.h"
#include "compiler/cpu/vector/vectoriser.h"

bool has_narrow_index(LLVMValueRef gep)
{
    if (!LLVMIsAGetElementPtrInst(gep) || !ir_is(gep, LLVMPointerTypeKind))
        return false;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(gep, i)) && LLVMTypeOf(LLVMGetOperand(gep, i)) != ir_int(64))
            return true;
    return false;
}

static void extend_indices(LLVMBuilderRef builder, LLVMValueRef gep)
{
    ir_before(builder, gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(gep, i)))
            LLVMSetOperand(gep, i, LLVMBuildIntCast2(builder, LLVMGetOperand(gep, i), ir_int(64), true, ""));
}

static bool steps_from(LLVMValueRef next, LLVMValueRef phi)
{
    while (LLVMIsAGetElementPtrInst(next))
        next = LLVMGetOperand(next, 0);
    return next == phi;
}

static LLVMValueRef add_steps(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef offset,
                              LLVMValueRef gep)
{
    for (; LLVMIsAGetElementPtrInst(gep); gep = LLVMGetOperand(gep, 0))
        for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
            struct ir_step step = ir_gep_step(c->unit.module, gep, i);
            LLVMValueRef bytes = step.index ? LLVMBuildMul(builder, step.index, ir_int64(step.scale), "")
                                            : ir_int64(step.constant);
            offset = LLVMBuildAdd(builder, offset, bytes, "");
        }
    return offset;
}

static void split_induction(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef phi)
{
    for (unsigned back = 0; back < 2 && LLVMCountIncoming(phi) == 2; back++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, back), start = LLVMGetIncomingValue(phi, !back);
        if (next == phi || !steps_from(next, phi))
            continue;
        LLVMPositionBuilderBefore(builder, phi);
        LLVMValueRef offset = LLVMBuildPhi(builder, ir_int(64), "offset");
        ir_add_incoming(offset, ir_int64(0), LLVMGetIncomingBlock(phi, !back));
        ir_before(builder, next);
        ir_add_incoming(offset, add_steps(c, builder, offset, next), LLVMGetIncomingBlock(phi, back));
        ir_after(builder, phi);
        ir_replace(phi, ir_offset(builder, start, offset));
        return;
    }
}

/* Not a running total, whose step the loop itself computes. */
static bool has_steady_step(const struct cfg *cfg, const struct cfg_block *header, LLVMValueRef phi)
{
    EACH_OPERAND (i, phi) {
        LLVMValueRef step = induction_step(phi, LLVMGetOperand(phi, i));
        if (step && !cfg_loop_defines(cfg, header, step))
            return true;
    }
    return false;
}

/* One that is known not to overflow is better left to extensions.c. */
static void split_counter(LLVMBuilderRef builder, LLVMValueRef phi)
{
    for (unsigned back = 0; back < 2 && LLVMCountIncoming(phi) == 2; back++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, back), start = LLVMGetIncomingValue(phi, !back);
        LLVMValueRef step = induction_step(phi, next);
        if (!step || LLVMIsAConstant(start) || ir_never_wraps(next))
            continue;
        LLVMPositionBuilderBefore(builder, phi);
        LLVMValueRef offset = LLVMBuildPhi(builder, LLVMTypeOf(phi), "offset");
        ir_add_incoming(offset, LLVMConstNull(LLVMTypeOf(phi)), LLVMGetIncomingBlock(phi, !back));
        ir_before(builder, next);
        LLVMValueRef further = LLVMBuildAdd(builder, offset, step, "");
        ir_add_incoming(offset, further, LLVMGetIncomingBlock(phi, back));
        ir_replace(next, LLVMBuildAdd(builder, start, further, ""));
        ir_after(builder, phi);
        ir_replace(phi, LLVMBuildAdd(builder, start, offset, ""));
        return;
    }
}

static void split_counters(struct compilation *c, LLVMBuilderRef builder)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    g_autoptr(GPtrArray) counters = g_ptr_array_new();
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_PHI (phi, cfg_at(cfg, n)->llvm)
            if (cfg_at(cfg, n)->loop == cfg_at(cfg, n) && ir_is(phi, LLVMIntegerTypeKind) &&
                has_steady_step(cfg, cfg_at(cfg, n), phi))
                g_ptr_array_add(counters, phi);
    for (unsigned i = 0; i < counters->len; i++)
        split_counter(builder, counters->pdata[i]);
}

void canonicalise_pointers(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_INSTRUCTION_OF (gep, c->unit.kernel)
        if (has_narrow_index(gep))
            extend_indices(builder, gep);
    EACH_INSTRUCTION_OF (phi, c->unit.kernel)
        if (LLVMIsAPHINode(phi) && ir_is(phi, LLVMPointerTypeKind))
            split_induction(c, builder, phi);
    if (is_from_ptx(c->unit.kernel))
        split_counters(c, builder);
    unit_forbid(&c->unit, has_narrow_index, "variable index of other than 64 bits");
}
