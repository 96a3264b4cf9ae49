/* Adds prefetches, which change no result. A GPU hides the wait for memory behind other blocks. A processor
 * hides it only within a few hundred instructions, and foresees only a few straight streams. So a block with
 * much to do, or with a tile of many rows, asks for what comes next while it works: in a loop with a barrier
 * for the data of the next iteration, and outside loops for that of a later block.
 *
 *     for (base = 0; base < end; base += pitch) {
 *         prefetch(&data[base + pitch + threadIdx.x]);    // added
 *         x = data[base + threadIdx.x];
 *         __syncthreads();
 *     }
 *
 * LLVM's loop-data-prefetch does this for the loops of one thread. Needs: threadIdx and blockIdx, so it comes
 * before layout.c. */
#include "compiler/core/cfg.h"
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_VISITS = 32, MIN_INSTRUCTIONS = 40 };

/* LLVM's degrees of locality. The rows of a tile often share their sets in the first-level cache. */
enum { INTO_SECOND_LEVEL = 2, INTO_FIRST_LEVEL = 3 };

struct lookahead {
    LLVMBuilderRef builder;
    const struct cfg *cfg;
    const struct cfg_block *loop; /* NULL for a later block */
    unsigned blocks_ahead;
};

static LLVMValueRef next_iteration(const struct lookahead *ahead, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, i), step = induction_step(phi, next);
        if (step && !cfg_loop_defines(ahead->cfg, ahead->loop, step))
            return LLVMInstructionClone(next);
    }
    return NULL;
}

/* What `value` will be, or NULL if that cannot be told. */
static LLVMValueRef future_value(const struct lookahead *ahead, LLVMValueRef value, unsigned *visits)
{
    if (!ahead->loop && primitive_of(value) == PRIMITIVE_block_x)
        return LLVMBuildNSWAdd(ahead->builder, value, ir_int32(ahead->blocks_ahead), "");
    if (ahead->loop ? !cfg_loop_defines(ahead->cfg, ahead->loop, value)
                    : !LLVMIsAInstruction(value) || primitive_kind(value) == KIND_INDEX)
        return value;
    LLVMValueRef future = NULL;
    if (ahead->loop && LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == ahead->loop->llvm) {
        future = next_iteration(ahead, value);
    } else if (++*visits <= MAX_VISITS && is_index_arithmetic(value)) {
        g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, LLVMGetNumOperands(value));
        bool changes = false;
        EACH_OPERAND (i, value) {
            operands[i] = future_value(ahead, LLVMGetOperand(value, i), visits);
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
        LLVMInsertIntoBuilder(ahead->builder, future);
    return future;
}

static bool is_near_any(const struct linear *address, const GArray *others)
{
    for (unsigned i = 0; i < others->len; i++) {
        const struct linear *other = &g_array_index(others, struct linear, i);
        if (linear_same_terms(address, other) && ABS(address->constant - other->constant) < CACHE_LINE)
            return true;
    }
    return false;
}

static void prefetch(struct compilation *c, struct lookahead *ahead, LLVMValueRef access, GArray *done)
{
    LLVMValueRef address = ir_address(access);
    bool may_stream = LLVMIsAStoreInst(access) && c->facts.streaming && !c->traits.barriers;
    if (!address || may_stream || is_block_memory(address) || !starts_from(address, PRIMITIVE_thread_x))
        return;
    struct linear sum = linear_address(c, address, INTO_ALL);
    if (is_near_any(&sum, done))
        return;
    g_array_append_val(done, sum);
    bool is_tile = ahead->loop || derives_from(address, PRIMITIVE_thread_y);
    ahead->blocks_ahead = is_tile ? 1 : 2;
    ir_before(ahead->builder, access);
    LLVMValueRef future =
        is_tile && !c->traits.barriers ? NULL : future_value(ahead, address, &(unsigned){0});
    if (future && future != address)
        ir_intrinsic(ahead->builder, "llvm.prefetch", TYPES(ir_pointer()),
                     VALUES(future, ir_int32(0), ir_int32(is_tile ? INTO_SECOND_LEVEL : INTO_FIRST_LEVEL),
                            ir_int32(1)));
}

static bool loop_has_barrier(const struct cfg *cfg, const struct cfg_block *header)
{
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header)
        if (primitive_of(instruction) == PRIMITIVE_barrier)
            return true;
    return false;
}

void add_prefetches(struct compilation *c)
{
    if (!c->traits.barriers && ir_count_instructions(c->unit.kernel) < MIN_INSTRUCTIONS)
        return;
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        struct lookahead ahead = {builder, cfg, cfg_at(cfg, n)->loop, 0};
        g_autoptr(GArray) done = g_array_new(false, false, sizeof(struct linear));
        if (!ahead.loop || loop_has_barrier(cfg, ahead.loop))
            EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
                prefetch(c, &ahead, instruction, done);
    }
}
