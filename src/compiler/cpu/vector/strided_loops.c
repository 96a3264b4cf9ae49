/* Finds loops that stride over an array by the size of the block or of the grid:
 *
 *     for (i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
 *
 * A gang that ran such a loop to its end would touch a little of every page. So it is marked to run breadth
 * first, as if it had a barrier: all gangs make one iteration before any makes the next, and together they
 * walk through memory in order (Kim et al., "Locality-Centric Thread Scheduling for Bulk-synchronous
 * Programming Models on CPU Architectures", 2015). Either order gives right results. */
#include "compiler/core/cfg.h"
#include "compiler/cpu/vector/vectoriser.h"

#define BREADTH_FIRST "heddle.breadth_first"

/* A compiler that unrolls a loop may put its odd iterations in another loop before it. */
static bool starts_at_thread(LLVMValueRef start)
{
    for (unsigned i = 0; LLVMIsAPHINode(start) && i < LLVMCountIncoming(start); i++)
        if (derives_from(LLVMGetIncomingValue(start, i), PRIMITIVE_thread_x))
            return true;
    return derives_from(start, PRIMITIVE_thread_x);
}

static enum stride stride_of(const struct compilation *c, LLVMValueRef phi)
{
    for (unsigned side = 0; side < 2 && LLVMCountIncoming(phi) == 2; side++) {
        LLVMValueRef step = induction_step(phi, LLVMGetIncomingValue(phi, side));
        LLVMValueRef start = LLVMGetIncomingValue(phi, 1 - side);
        if (!step || !starts_at_thread(start))
            continue;
        if (derives_from(step, PRIMITIVE_grid_dim_x))
            return STRIDE_GRID;
        if (derives_from(step, PRIMITIVE_block_dim_x) ||
            (LLVMIsAConstantInt(step) && LLVMConstIntGetSExtValue(step) >= MAX(c->facts.block[0], MAX_GANG)))
            return STRIDE_BLOCK;
    }
    return STRIDE_NONE;
}

static bool touches_global_memory(const struct cfg *cfg, const struct cfg_block *header)
{
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header)
        if (ir_address(instruction) && !is_block_memory(ir_address(instruction)))
            return true;
    return false;
}

enum stride mark_strided_loops(struct compilation *c)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    enum stride longest = STRIDE_NONE;
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        const struct cfg_block *header = cfg_at(cfg, n);
        if (header->loop != header || !touches_global_memory(cfg, header))
            continue;
        EACH_PHI (phi, header->llvm) {
            enum stride stride = stride_of(c, phi);
            if (stride != STRIDE_NONE)
                ir_set_metadata(LLVMGetBasicBlockTerminator(header->llvm), BREADTH_FIRST, ir_empty_node());
            longest = MAX(longest, stride);
        }
    }
    return longest;
}

bool loop_is_breadth_first(LLVMBasicBlockRef header)
{
    return ir_metadata(LLVMGetBasicBlockTerminator(header), BREADTH_FIRST) != NULL;
}
