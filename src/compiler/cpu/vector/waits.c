/* Lets threads wait for others, as named barriers, mbarriers, locks and single-pass scans do. A yield ends a
 * span as a barrier does, so the other gangs get to run.
 *
 * Where the whole block waits in one place, the loop is then an ordinary one with a barrier in it. Otherwise
 * it takes a state machine (machines.c). */
#include "compiler/cpu/vector/vectoriser.h"

static bool writes_memory(LLVMValueRef instruction)
{
    if (!ir_address(instruction))
        return LLVMIsAMemIntrinsic(instruction) ||
               (primitive_kind(instruction) == KIND_SERVICE && !reads_clock(instruction));
    LLVMValueRef object = ir_base_object(ir_address(instruction));
    return !LLVMIsALoadInst(instruction) && !(object && primitive_of(object) == PRIMITIVE_progress);
}

/* While all gangs are in a loop that writes nothing, they all read the same in shared memory. A state machine
 * lets some be elsewhere, so it starts with forget_steady_loads(). */
static void steady_polls(const struct cfg *cfg, const struct cfg_block *header)
{
    bool writes = false;
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header)
        writes |= writes_memory(instruction);
    EACH_INSTRUCTION_IN_LOOP (load, cfg, header)
        if (!writes && LLVMIsALoadInst(load) && ir_is_atomic(load) && is_block_memory(ir_address(load)))
            LLVMSetOrdering(load, LLVMAtomicOrderingUnordered);
}

/* A loop that spins yields before each turn, the first too. Every way into it is then a stop of the state
 * machine, which keeps the machine reducible. */
void place_spins(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (yield, cfg_at(cfg, n)->llvm)
            if (ir_metadata(yield, SPINS)) {
                const struct cfg_block *header = cfg_at(cfg, n)->loop;
                steady_polls(cfg, header);
                ir_before(builder, ir_first_after_phis(header->llvm));
                ir_replace(yield, primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0));
            }
}

static void find_blocks_after(LLVMBasicBlockRef block, GHashTable *found)
{
    if (primitive_of(LLVMGetFirstInstruction(block)) == PRIMITIVE_barrier || !g_hash_table_add(found, block))
        return;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        find_blocks_after(LLVMGetSuccessor(branch, i), found);
}

GHashTable *find_blocks_after_yields(const struct compilation *c)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    EACH_INSTRUCTION_OF (call, c->unit.kernel)
        if (primitive_of(call) == PRIMITIVE_yield)
            find_blocks_after(LLVMGetInstructionParent(call), found);
    return found;
}

void forget_steady_loads(struct compilation *c)
{
    EACH_INSTRUCTION_OF (load, c->unit.kernel)
        if (LLVMIsALoadInst(load) && LLVMGetOrdering(load) == LLVMAtomicOrderingUnordered)
            LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
}

bool yields_part_warps(struct vectoriser *v, const struct node *parent, bool has_parted)
{
    bool found = false;
    EACH_NODE (node, parent->body)
        if (node->kind != NODE_BLOCK)
            found |= yields_part_warps(v, node,
                                       has_parted || shape_of(v, node_condition(node))->varies & BY_THREAD);
        else if (has_parted)
            EACH_INSTRUCTION (call, node->block)
                found |= primitive_of(call) == PRIMITIVE_yield;
    return found;
}
