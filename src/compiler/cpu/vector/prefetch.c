/* A GPU hides the wait for memory behind other blocks. A processor hides it only within a few hundred
 * instructions, and foresees only a few straight streams. So a block with much to do, or with a tile of many
 * rows, asks for what comes next while it works: in a loop with a barrier for the data of the next turn, and
 * elsewhere for that of a later block. */
#include "compiler/core/cfg.h"
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_VISITS = 32, MIN_INSTRUCTIONS = 40 };

/* LLVM's degrees of locality. The rows of a tile often share their sets in the first-level cache. */
enum { INTO_SECOND_LEVEL = 2, INTO_FIRST_LEVEL = 3 };

struct forecast {
    LLVMBuilderRef builder;
    const struct cfg *cfg;
    const struct cfg_block *loop; /* NULL for a later block */
    unsigned blocks_ahead;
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
static LLVMValueRef foresee(const struct forecast *f, LLVMValueRef value, unsigned *visits)
{
    if (!f->loop && primitive_of(value) == PRIMITIVE_block_x)
        return LLVMBuildNSWAdd(f->builder, value, ir_int32(f->blocks_ahead), "");
    if (f->loop ? !cfg_loop_defines(f->cfg, f->loop, value)
                : !LLVMIsAInstruction(value) || primitive_kind(value) == KIND_INDEX)
        return value;
    LLVMValueRef future = NULL;
    if (f->loop && LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == f->loop->llvm) {
        future = next_turn(f, value);
    } else if (++*visits <= MAX_VISITS && is_index_arithmetic(value)) {
        g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, LLVMGetNumOperands(value));
        bool changes = false;
        EACH_OPERAND (i, value) {
            operands[i] = foresee(f, LLVMGetOperand(value, i), visits);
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

static bool is_near_any(const struct linear *address, const GArray *others)
{
    for (unsigned i = 0; i < others->len; i++) {
        const struct linear *other = &g_array_index(others, struct linear, i);
        if (linear_same_terms(address, other) && ABS(address->constant - other->constant) < CACHE_LINE)
            return true;
    }
    return false;
}

static void prefetch(struct compilation *c, struct forecast *f, LLVMValueRef access, GArray *done)
{
    LLVMValueRef address = ir_address(access);
    bool may_stream = LLVMIsAStoreInst(access) && c->facts.streaming && !c->traits.barriers;
    if (!address || may_stream || is_block_memory(address) || !derives_from(address, PRIMITIVE_thread_x))
        return;
    struct linear sum = linear_address(c, address, INTO_ALL);
    if (is_near_any(&sum, done))
        return;
    g_array_append_val(done, sum);
    bool is_tile = f->loop || derives_from(address, PRIMITIVE_thread_y);
    f->blocks_ahead = is_tile ? 1 : 2;
    ir_before(f->builder, access);
    LLVMValueRef future = is_tile && !c->traits.barriers ? NULL : foresee(f, address, &(unsigned){0});
    if (future && future != address)
        ir_intrinsic(f->builder, "llvm.prefetch", TYPES(ir_pointer()),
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
        struct forecast f = {builder, cfg, cfg_at(cfg, n)->loop, 0};
        g_autoptr(GArray) done = g_array_new(false, false, sizeof(struct linear));
        if (!f.loop || loop_has_barrier(cfg, f.loop))
            EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
                prefetch(c, &f, instruction, done);
    }
}
