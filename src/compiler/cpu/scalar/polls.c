/* Decides, for the pass "yields", whether a loop may be waiting for another thread. Every loop may, unless
 * one of these proves that it is not.
 *
 *   - No exit depends on a poll, by data, by control or through memory. The loop then takes as many
 *     iterations whatever the other threads do.
 *   - It retries a compare-and-swap with the value just seen, and ends on success. Each iteration then ends
 *     the loop for this thread or follows another's success: it is lock-free (Herlihy, "Wait-Free
 *     Synchronization", 1991).
 *   - It polls only the block's own memory, and each iteration passes a barrier, at which all the others run.
 *     One that writes nothing is let yield all the same, so that a deadlock there is reported.
 *
 * For example:
 *
 *     while (atomicCAS(lock, 0, 1) != 0);                                   may wait, and seems to spin
 *     while (atomicCAS(&slots[i++], 0, 1) != 0);                            may wait
 *     do seen = old; while ((old = atomicCAS(p, seen, f(seen))) != seen);   does not
 *
 * A poll is a read that is volatile or atomic, or the answer of a service such as the clock. Any other read
 * of what another thread is writing is a race. But programs rely on a fence or a sleep to make a GPU read
 * again, so in a loop that has one, every load is a poll.
 *
 * What a wait usually looks like only decides how soon it yields. */
#include "compiler/cpu/scalar/polls.h"

struct scan {
    const struct compilation *c;
    const struct cfg *cfg;
    const struct cfg_block *header;
    GPtrArray *writes; /* stores, atomics, and calls that may do either */
    LLVMValueRef first_poll;
    bool rereads;

    GHashTable *seen;
    GPtrArray *pending; /* what the exits depend on */
};

static bool is_probe(LLVMValueRef value)
{
    return primitive_of(value) >= PRIMITIVE_probe_load;
}

LLVMValueRef unprobed_address(LLVMValueRef access)
{
    LLVMValueRef address = ir_address(access);
    LLVMValueRef source = LLVMIsAExtractValueInst(address) ? LLVMGetOperand(address, 0) : address;
    return is_probe(source) && primitive_of(source) != PRIMITIVE_probe_allocate ? LLVMGetOperand(source, 2)
                                                                                : address;
}

static bool is_own_or_constant(LLVMValueRef access)
{
    LLVMValueRef object = ir_base_object(unprobed_address(access));
    return ir_metadata(access, "invariant.load") ||
           (object &&
            (LLVMIsAAllocaInst(object) || LLVMIsAGlobalVariable(object) || is_struct_argument(object)));
}

bool is_poll(LLVMValueRef instruction)
{
    if (!LLVMGetFirstUse(instruction))
        return false;
    if (ir_address(instruction))
        return (ir_is_atomic(instruction) || ir_is_volatile(instruction)) && !is_own_or_constant(instruction);
    return primitive_kind(instruction) == KIND_SERVICE && !is_probe(instruction);
}

static bool forces_rereading(LLVMValueRef instruction)
{
    return LLVMIsAFenceInst(instruction) || primitive_of(instruction) == PRIMITIVE_sleep;
}

bool module_polls(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (is_poll(instruction) || forces_rereading(instruction))
                return true;
    return false;
}

static bool polls_here(const struct scan *s, LLVMValueRef instruction)
{
    return is_poll(instruction) || ir_calls_definition(instruction) ||
           (s->rereads && LLVMIsALoadInst(instruction) && !is_own_or_constant(instruction));
}

static bool is_in_loop(const struct scan *s, LLVMValueRef value)
{
    return cfg_loop_defines(s->cfg, s->header, value);
}

static bool runs_every_iteration(const struct scan *s, const struct cfg_block *block)
{
    for (unsigned i = 0; i < s->header->predecessors->len; i++) {
        const struct cfg_block *latch = s->header->predecessors->pdata[i];
        if (cfg_in_loop(latch, s->header) && !cfg_dominates(block, latch))
            return false;
    }
    return true;
}

static bool is_invariant(const struct scan *s, LLVMValueRef value, GHashTable *seen)
{
    if (!is_in_loop(s, value) || !g_hash_table_add(seen, value))
        return true;
    if (LLVMIsAPHINode(value) || ir_address(value) ||
        (LLVMIsACallInst(value) && primitive_kind(value) != KIND_INDEX))
        return false;
    EACH_OPERAND (i, value)
        if (!is_invariant(s, LLVMGetOperand(value, i), seen))
            return false;
    return true;
}

static bool has_one_address(const struct scan *s, LLVMValueRef access)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return is_invariant(s, unprobed_address(access), seen);
}

/* Retrying a compare-and-swap. */

static LLVMValueRef uncast(LLVMValueRef value)
{
    return LLVMIsABitCastInst(value) ? uncast(LLVMGetOperand(value, 0)) : value;
}

/* The compare-and-swap of which `value` is the old value (0) or the success (1), or NULL. */
static LLVMValueRef swap_behind(LLVMValueRef value, unsigned field)
{
    value = uncast(value);
    return LLVMIsAExtractValueInst(value) && LLVMGetIndices(value)[0] == field
               ? LLVMIsAAtomicCmpXchgInst(LLVMGetOperand(value, 0))
               : NULL;
}

static bool expects_latest(const struct scan *s, LLVMValueRef swap)
{
    LLVMValueRef expected = uncast(LLVMGetOperand(swap, 1));
    if (!is_in_loop(s, expected))
        return false;
    if (LLVMIsALoadInst(expected))
        return unprobed_address(expected) == unprobed_address(swap);
    if (!LLVMIsAPHINode(expected) || LLVMGetInstructionParent(expected) != s->header->llvm)
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(expected); i++)
        if (is_in_loop(s, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(expected, i))) &&
            swap_behind(LLVMGetIncomingValue(expected, i), 0) != swap)
            return false;
    return has_one_address(s, swap);
}

/* Whether the success of such a swap makes `condition` equal to `truth`. */
static bool follows_from_success(const struct scan *s, LLVMValueRef condition, bool truth, int depth)
{
    if (swap_behind(condition, 1))
        return truth && expects_latest(s, swap_behind(condition, 1));
    if (depth == 0 || !LLVMIsAInstruction(condition) || LLVMGetNumOperands(condition) < 2)
        return false;
    LLVMValueRef a = LLVMGetOperand(condition, 0), b = LLVMGetOperand(condition, 1);
    switch (ir_opcode(condition)) {
    case LLVMICmp: {
        LLVMValueRef swap = swap_behind(a, 0) ? swap_behind(a, 0) : swap_behind(b, 0);
        return swap && uncast(swap_behind(a, 0) ? b : a) == uncast(LLVMGetOperand(swap, 1)) &&
               LLVMGetICmpPredicate(condition) == (truth ? LLVMIntEQ : LLVMIntNE) && expects_latest(s, swap);
    }
    case LLVMXor: return b == ir_bool(true) && follows_from_success(s, a, !truth, depth - 1);
    case LLVMSelect: /* as a logical `or`, or `and` */
        if (LLVMGetOperand(condition, truth ? 1 : 2) != ir_bool(truth))
            return false;
        b = LLVMGetOperand(condition, truth ? 2 : 1);
        break;
    default:
        if (ir_opcode(condition) != (truth ? LLVMOr : LLVMAnd))
            return false;
    }
    return follows_from_success(s, a, truth, depth - 1) || follows_from_success(s, b, truth, depth - 1);
}

static bool ends_on_success(const struct scan *s, const struct cfg_block *exiting)
{
    enum { MAX_DEPTH = 3 };
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(exiting->llvm);
    if (!LLVMIsABranchInst(branch) || !runs_every_iteration(s, exiting))
        return false;
    bool leaves_if = !cfg_in_loop(cfg_find(s->cfg, LLVMGetSuccessor(branch, 0)), s->header);
    return follows_from_success(s, LLVMGetCondition(branch), leaves_if, MAX_DEPTH);
}

/* What the exits depend on. */

static void depend_on(struct scan *s, LLVMValueRef value)
{
    if (is_in_loop(s, value) && g_hash_table_add(s->seen, value))
        g_ptr_array_add(s->pending, value);
}

/* Every branch on the path from `top`, which dominates `block`. */
static void depend_on_paths(struct scan *s, const struct cfg_block *top, const struct cfg_block *block)
{
    g_autoptr(GHashTable) path = g_hash_table_new(NULL, NULL);
    g_hash_table_add(path, top->llvm);
    for (unsigned i = 0; i < block->predecessors->len; i++)
        if (cfg_in_loop(block->predecessors->pdata[i], s->header))
            cfg_find_ancestors(block->predecessors->pdata[i], true, path);
    for (unsigned n = top->number; n < s->cfg->blocks->len; n++)
        if (g_hash_table_contains(path, cfg_at(s->cfg, n)->llvm))
            depend_on(s, LLVMGetBasicBlockTerminator(cfg_at(s->cfg, n)->llvm));
}

static bool may_be_written(const struct scan *s, LLVMValueRef load)
{
    for (unsigned i = 0; i < s->writes->len; i++) {
        LLVMValueRef write = s->writes->pdata[i];
        if (!ir_address(write) || !pointers_are_apart(s->c, unprobed_address(load), unprobed_address(write)))
            return true;
    }
    return false;
}

bool is_counting_atomic(LLVMValueRef access)
{
    if (!LLVMIsAAtomicRMWInst(access))
        return false;
    LLVMValueRef operand = LLVMGetOperand(access, 1);
    switch (LLVMGetAtomicRMWBinOp(access)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpFAdd: return !LLVMIsAConstant(operand) || !LLVMIsNull(operand);
    case LLVMAtomicRMWBinOpUIncWrap:
    case LLVMAtomicRMWBinOpUDecWrap: return true;
    default: return false;
    }
}

static bool repeats_poll(const struct scan *s, LLVMValueRef poll)
{
    if (!ir_address(poll))
        return !ir_calls_definition(poll);
    return has_one_address(s, poll) && !is_counting_atomic(poll);
}

static void follow(struct scan *s, LLVMValueRef value, struct wait *wait)
{
    const struct cfg_block *block = cfg_find(s->cfg, LLVMGetInstructionParent(value));
    if (polls_here(s, value)) {
        wait->poll = wait->spins ? wait->poll : value;
        wait->spins |= repeats_poll(s, value);
        wait->is_endless &= ir_address(value) != NULL;
    } else if (LLVMIsALoadInst(value) && may_be_written(s, value)) {
        wait->poll = wait->poll ? wait->poll : s->first_poll;
        wait->is_endless = false;
    } else if (LLVMIsAPHINode(value)) {
        wait->is_endless &= block->loop != block;
        if (block != s->header || LLVMCountIncoming(value) > 2)
            depend_on_paths(s, block == s->header ? block : block->dominator, block);
    }
    EACH_OPERAND (i, value)
        depend_on(s, LLVMGetOperand(value, i));
}

static bool leaves_loop(const struct cfg_block *block, const struct cfg_block *header)
{
    for (unsigned i = 0; cfg_in_loop(block, header) && i < block->successors->len; i++)
        if (!cfg_in_loop(block->successors->pdata[i], header))
            return true;
    return false;
}

static struct wait trace_exits(struct scan *s)
{
    for (unsigned n = s->header->number; n < s->cfg->blocks->len; n++) {
        const struct cfg_block *block = cfg_at(s->cfg, n);
        if (!leaves_loop(block, s->header))
            continue;
        if (ends_on_success(s, block))
            return (struct wait){0};
        depend_on(s, LLVMGetBasicBlockTerminator(block->llvm));
        if (!runs_every_iteration(s, block))
            depend_on_paths(s, s->header, block);
    }
    /* A loop that never ends may be serving the others. */
    struct wait wait = {.poll = s->pending->len ? NULL : s->first_poll, .is_endless = s->pending->len > 0};
    for (unsigned i = 0; i < s->pending->len; i++)
        follow(s, s->pending->pdata[i], &wait);
    return wait;
}

static bool may_write(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction))
        return ir_address(instruction) && !LLVMIsALoadInst(instruction);
    return LLVMIsAMemIntrinsic(instruction) || ir_calls_definition(instruction) ||
           primitive_of(instruction) == PRIMITIVE_probe_copy ||
           primitive_of(instruction) == PRIMITIVE_probe_fill ||
           (primitive_kind(instruction) == KIND_SERVICE && !is_probe(instruction) &&
            !reads_clock(instruction) && primitive_of(instruction) != PRIMITIVE_count &&
            primitive_of(instruction) != PRIMITIVE_sleep);
}

struct wait examine_loop(const struct compilation *c, const struct cfg *cfg, const struct cfg_block *header)
{
    g_autoptr(GPtrArray) writes = g_ptr_array_new(), pending = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct scan s = {c, cfg, header, .writes = writes, .seen = seen, .pending = pending};
    bool is_global = false, meets_block = false;
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header) {
        s.rereads |= forces_rereading(instruction);
        meets_block |= primitive_kind(instruction) == KIND_BLOCK && !c->runs_tasks &&
                       runs_every_iteration(&s, cfg_find(cfg, LLVMGetInstructionParent(instruction)));
        if (may_write(instruction))
            g_ptr_array_add(writes, instruction);
    }
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header)
        if (polls_here(&s, instruction)) {
            s.first_poll = s.first_poll ? s.first_poll : instruction;
            is_global |= !ir_address(instruction) || !is_block_memory(unprobed_address(instruction));
        }
    if (!s.first_poll || (meets_block && !is_global && writes->len > 0))
        return (struct wait){0};
    struct wait wait = trace_exits(&s);
    wait.is_global = is_global;
    return wait;
}
