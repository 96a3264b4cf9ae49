/* Moves the yield of a loop that spins from its latch to its header. Such loops are how threads wait for
 * others, at named barriers, mbarriers and locks and in single-pass scans.
 *
 *     do { seen = load(flag); if (!seen) yield; } while (!seen);
 *     do { yield; seen = load(flag); } while (!seen);
 *
 * A yield ends a region as a barrier does, so the other gangs get to run. Where the whole block waits in one
 * place, the loop is then an ordinary one with a barrier in it. Otherwise it takes a state machine
 * (state_machines.c). Every way into the loop is now one of that machine's suspend points, which keeps it
 * reducible.
 *
 * A poll that all gangs answer alike is marked with LLVM's ordering `unordered`, for shape.c to find it
 * uniform.
 *
 * Needs: the yields that scalar/yields.c has marked as spinning. */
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
 * lets some be elsewhere, so it starts with unmark_uniform_polls(). */
static void mark_uniform_polls(const struct cfg *cfg, const struct cfg_block *header)
{
    bool writes = false;
    EACH_INSTRUCTION_IN_LOOP (instruction, cfg, header)
        writes |= writes_memory(instruction);
    EACH_INSTRUCTION_IN_LOOP (load, cfg, header)
        if (!writes && LLVMIsALoadInst(load) && ir_is_atomic(load) && is_block_memory(ir_address(load)))
            LLVMSetOrdering(load, LLVMAtomicOrderingUnordered);
}

void hoist_spin_yields(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (yield, cfg_at(cfg, n)->llvm)
            if (ir_metadata(yield, SPINS)) {
                const struct cfg_block *header = cfg_at(cfg, n)->loop;
                mark_uniform_polls(cfg, header);
                ir_before(builder, ir_first_after_phis(header->llvm));
                ir_replace(yield, primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0));
            }
}

static void find_blocks_after(LLVMBasicBlockRef block, GHashTable *found)
{
    if (starts_with_barrier(block) || !g_hash_table_add(found, block))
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

void unmark_uniform_polls(struct compilation *c)
{
    EACH_INSTRUCTION_OF (load, c->unit.kernel)
        if (LLVMIsALoadInst(load) && LLVMGetOrdering(load) == LLVMAtomicOrderingUnordered)
            LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
}

/* Whether some lanes of a warp may yield while the others go on. */
bool yields_split_warps(struct vectoriser *v, const struct node *parent, bool is_divergent)
{
    bool found = false;
    EACH_NODE (node, parent->body)
        if (node->kind != NODE_BLOCK)
            found |= yields_split_warps(v, node, is_divergent || varies_by_thread(v, node_condition(node)));
        else if (is_divergent)
            EACH_INSTRUCTION (call, node->block)
                found |= primitive_of(call) == PRIMITIVE_yield;
    return found;
}
