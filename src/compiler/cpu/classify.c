/* Finds what the kernel asks of an executor, and above all whether a thread may wait for another by spinning
 * on memory. Lanes under a mask would wait for ever, so such a loop must let others run (vector/waits.c).
 *
 * A loop waits if its exit depends on polling: reading one address again and again in a way that gets no
 * further unless someone else writes there. Retrying a compare-and-swap with the value just seen is not
 * polling, nor is probing a hash table or drawing tickets from a counter. */
#include "compiler/cfg.h"
#include "compiler/cpu/compilation.h"

#define WAITS "heddle.waits"

struct loop_scan {
    const struct cfg *cfg;
    const struct cfg_block *header;
};

static bool is_invariant(const struct loop_scan *loop, LLVMValueRef value)
{
    if (!cfg_loop_defines(loop->cfg, loop->header, value))
        return true;
    if (LLVMIsAPHINode(value) || ir_is_atomic(value) || ir_is_volatile(value))
        return false;
    EACH_OPERAND (i, value)
        if (!is_invariant(loop, LLVMGetOperand(value, i)))
            return false;
    return true;
}

static bool polls(const struct loop_scan *loop, LLVMValueRef access)
{
    if (!(ir_is_atomic(access) || ir_is_volatile(access)) || !is_invariant(loop, ir_address(access)))
        return false;
    if (LLVMIsALoadInst(access))
        return !LLVMIsAAllocaInst(ir_base_object(ir_address(access)));
    LLVMValueRef operand = LLVMGetOperand(access, 1);
    if (LLVMIsAAtomicCmpXchgInst(access))
        return !cfg_loop_defines(loop->cfg, loop->header, operand);
    switch (LLVMGetAtomicRMWBinOp(access)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpFAdd: return LLVMIsAConstant(operand) && LLVMIsNull(operand);
    case LLVMAtomicRMWBinOpUIncWrap:
    case LLVMAtomicRMWBinOpUDecWrap: return false;
    default: return is_invariant(loop, operand);
    }
}

static LLVMValueRef condition_of(const struct cfg_block *block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->llvm);
    return LLVMGetNumSuccessors(branch) < 2 ? NULL
           : LLVMIsASwitchInst(branch)      ? LLVMGetOperand(branch, 0)
                                            : LLVMGetCondition(branch);
}

/* The polling access that `value` is computed from, or NULL. A phi also depends on the branch that picks its
 * edge. */
static LLVMValueRef find_poll(const struct loop_scan *loop, LLVMValueRef value, GHashTable *seen)
{
    if (!value || !cfg_loop_defines(loop->cfg, loop->header, value) || !g_hash_table_add(seen, value))
        return NULL;
    if (LLVMIsAAtomicCmpXchgInst(value) || polls(loop, value))
        return polls(loop, value) ? value : NULL;
    LLVMValueRef poll = NULL;
    for (int i = 0; !poll && i < LLVMGetNumOperands(value); i++)
        poll = find_poll(loop, LLVMGetOperand(value, i), seen);
    const struct cfg_block *block = cfg_find(loop->cfg, LLVMGetInstructionParent(value));
    for (unsigned i = 0; !poll && LLVMIsAPHINode(value) && i < block->predecessors->len; i++)
        for (const struct cfg_block *up = block->predecessors->pdata[i];
             !poll && up && up->number >= block->dominator->number; up = up->dominator)
            poll = find_poll(loop, condition_of(up), seen);
    return poll;
}

static bool leaves_loop(const struct cfg_block *block, const struct cfg_block *header)
{
    for (unsigned i = 0; i < block->successors->len; i++)
        if (!cfg_in_loop(block->successors->pdata[i], header))
            return true;
    return false;
}

static LLVMValueRef find_wait(const struct loop_scan *loop)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LLVMValueRef poll = NULL;
    for (unsigned n = loop->header->number; n < loop->cfg->blocks->len; n++) {
        const struct cfg_block *block = cfg_at(loop->cfg, n);
        if (!cfg_in_loop(block, loop->header) || !leaves_loop(block, loop->header))
            continue;
        for (const struct cfg_block *up = block; !poll && up != loop->header->dominator; up = up->dominator)
            poll = find_poll(loop, condition_of(up), seen);
    }
    return poll;
}

static bool could_poll(LLVMValueRef access)
{
    return (ir_is_atomic(access) || ir_is_volatile(access)) && LLVMGetFirstUse(access);
}

/* With its variables in memory, a loop's exit cannot be traced, so any access that could poll is taken to. */
static LLVMValueRef find_possible_wait(const struct loop_scan *loop)
{
    EACH_INSTRUCTION_IN_LOOP (access, loop->cfg, loop->header)
        if (could_poll(access))
            return access;
    return NULL;
}

bool loop_has_barrier(const struct cfg *cfg, const struct cfg_block *header)
{
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header)
        if (primitive_kind(instruction) == KIND_BLOCK)
            return true;
    return false;
}

/* Other cores may end the wait. A lock there is taken by one thread at a time, which vectors do no better. */
static void note_global_polls(struct compilation *c, const struct loop_scan *loop)
{
    EACH_INSTRUCTION_IN_LOOP (access, loop->cfg, loop->header) {
        if (!could_poll(access) ||
            (is_block_memory(ir_address(access)) && !c->wants_probes && !c->runs_tasks))
            continue;
        c->result.flags |= ABI_WAITS;
        if (!LLVMIsALoadInst(access))
            compilation_decline(c, access, "a thread waits in a loop for another to write");
    }
}

static void find_waits(struct compilation *c, LLVMValueRef function)
{
    g_autoptr(Cfg) cfg = cfg_new(function, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        const struct loop_scan loop = {cfg, cfg_at(cfg, n)};
        LLVMValueRef poll = loop.header->loop != loop.header ? NULL
                            : c->is_debugged                 ? find_possible_wait(&loop)
                                                             : find_wait(&loop);
        if (!poll)
            continue;
        /* A barrier lets the rest of the block run, so a flag in shared memory will change in time. */
        LLVMValueRef base = ir_base_object(ir_address(poll));
        if (base && primitive_of(base) == PRIMITIVE_shared && loop_has_barrier(cfg, loop.header))
            continue;
        c->traits.waits = true;
        note_global_polls(c, &loop);
        for (unsigned i = 0; i < loop.header->predecessors->len; i++) {
            const struct cfg_block *latch = loop.header->predecessors->pdata[i];
            if (cfg_in_loop(latch, loop.header))
                ir_set_metadata(LLVMGetBasicBlockTerminator(latch->llvm), WAITS, ir_empty_node());
        }
    }
}

bool loop_waits(LLVMValueRef latch_branch)
{
    return ir_metadata(latch_branch, WAITS) != NULL;
}

static void note_call(struct compilation *c, LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    c->traits.barriers |= primitive_kind(call) == KIND_BLOCK;
    c->traits.warp_operations |= primitive_kind(call) == KIND_WARP;
    c->traits.prints |= primitive_of(call) == PRIMITIVE_print;
    if (!LLVMIsDeclaration(callee))
        compilation_decline(c, call, "a call is recursive, or too large to inline");
    else if (!primitive_of(call) && !LLVMGetIntrinsicID(callee) && !is_maths_call(call))
        compilation_fail(c, "the function %s is not defined", ir_name(callee));
    else if (ir_calls(call, "llvm.nvvm."))
        compilation_fail(c, "the built-in %s is not supported", ir_name(callee));
}

void classify(struct compilation *c)
{
    bool uses_doubles = false;
    EACH_FUNCTION (function, c->module) {
        EACH_INSTRUCTION_OF (instruction, function) {
            c->traits.atomics |= ir_is_atomic(instruction);
            c->traits.volatile_accesses |= ir_is_volatile(instruction);
            c->traits.fences |= LLVMIsAFenceInst(instruction) != NULL;
            uses_doubles |= ir_is(instruction, LLVMDoubleTypeKind) && ir_opcode(instruction) != LLVMFPExt;
            if (LLVMIsACallInst(instruction))
                note_call(c, instruction);
        }
        if (!LLVMIsDeclaration(function))
            find_waits(c, function);
    }
    /* The processor's flush mode would hit doubles too, which a GPU never flushes. */
    if (uses_doubles)
        c->result.flags &= ~(unsigned)ABI_FLUSH_DENORMALS;
    c->result.flags |= c->traits.prints ? ABI_PRINTS : 0;
}
