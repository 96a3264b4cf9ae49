/* Unrolls the loops that index a small local array of sums or of fragments, so that its elements can become
 * values.
 *
 *     for (i = 0; i < 8; i++)                 sum00 += x[0] * y[0];
 *         for (j = 0; j < 8; j++)      =>     ...
 *             sum[i][j] += x[i] * y[j];       sum77 += x[7] * y[7];
 *
 * A GPU's compiler does that much more readily than LLVM does for a CPU, and kernels with register tiles
 * count on it. A loop stays if its count is unknown, or if it would grow too long. */
#include "compiler/core/cfg.h"
#include "compiler/core/floats.h"
#include "compiler/cpu/scalar/scalar.h"

enum { MIN_BYTES = 64, MAX_BYTES = 1024, MAX_NESTING = 3 };

static LLVMValueRef local_array(const struct compilation *c, LLVMValueRef pointer)
{
    LLVMValueRef array = LLVMIsAAllocaInst(ir_base_object(pointer));
    uint64_t bytes = array ? ir_size_of(c->unit.module, LLVMGetAllocatedType(array)) : 0;
    return bytes >= MIN_BYTES && bytes <= MAX_BYTES ? array : NULL;
}

static bool adds_product(LLVMValueRef value)
{
    if (is_flush(value))
        return adds_product(LLVMGetOperand(value, 0));
    if (ir_opcode(value) != LLVMFAdd)
        return ir_calls(value, "llvm.fma.");
    return ir_opcode(LLVMGetOperand(value, 0)) == LLVMFMul || ir_opcode(LLVMGetOperand(value, 1)) == LLVMFMul;
}

static bool indexes_any(const struct compilation *c, const struct cfg *cfg, const struct cfg_block *header,
                        GHashTable *arrays)
{
    bool indexes = false;
    EACH_INSTRUCTION_IN_LOOP (step, cfg, header) {
        if (primitive_kind(step) > KIND_WARP || cfg_find(cfg, LLVMGetInstructionParent(step))->loop != header)
            return false;
        if (LLVMIsAGetElementPtrInst(step) && g_hash_table_contains(arrays, local_array(c, step)))
            EACH_OPERAND (i, step)
                indexes |= cfg_loop_defines(cfg, header, LLVMGetOperand(step, i));
    }
    return indexes;
}

/* With tensor cores, any small array is likely to hold fragments. */
static void find_arrays(const struct compilation *c, GHashTable *arrays)
{
    bool has_fragments = false;
    EACH_INSTRUCTION_OF (call, c->unit.kernel)
        has_fragments |= primitive_of(call) == PRIMITIVE_multiply_tiles;
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel) {
        bool stores_sum = LLVMIsAStoreInst(instruction) && adds_product(LLVMGetOperand(instruction, 0));
        LLVMValueRef array = stores_sum ? local_array(c, ir_address(instruction))
                             : has_fragments && LLVMIsAAllocaInst(instruction) ? local_array(c, instruction)
                                                                               : NULL;
        if (array)
            g_hash_table_add(arrays, array);
    }
}

/* Returns whether there was any. */
static bool mark_innermost_loops(const struct compilation *c)
{
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    find_arrays(c, arrays);
    if (g_hash_table_size(arrays) == 0)
        return false;
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    bool found = false;
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        const struct cfg_block *block = cfg_at(cfg, n);
        if (block->loop == block && indexes_any(c, cfg, block, arrays)) {
            cfg_ask_to_unroll(block, CFG_FULLY);
            found = true;
        }
    }
    return found;
}

void unroll_local_sums(struct compilation *c)
{
    for (unsigned depth = 0; depth < MAX_NESTING && mark_innermost_loops(c); depth++) {
        IR_SET_OPTIONS("--pragma-unroll-threshold=2000");
        unit_optimise(&c->unit, "function(loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,"
                                "instcombine<no-verify-fixpoint>,simplifycfg,sroa)");
        IR_SET_OPTIONS("--pragma-unroll-threshold=16384"); /* LLVM's own */
    }
}
