/* Probes barriers, and the branches that lead around them. A thread that returns before a barrier is no
 * fault, and at run time it looks just like one that skips the barrier and works on; only the branch tells
 * them apart. */
#include "compiler/cpu/instrument/prober.h"

static bool is_barrier(LLVMValueRef call)
{
    return primitive_of(call) == PRIMITIVE_barrier || primitive_of(call) == PRIMITIVE_barrier_count;
}

/* Adds the blocks that follow from `block`, but for those that only `avoided` leads to. */
static void reach(const struct cfg_block *block, const struct cfg_block *avoided, GHashTable *reached)
{
    if (block == avoided || !g_hash_table_add(reached, (void *)block))
        return;
    for (unsigned i = 0; i < block->successors->len; i++)
        reach(block->successors->pdata[i], avoided, reached);
}

static bool only_returns(const struct cfg_block *start)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    reach(start, NULL, reached);
    g_autoptr(GList) blocks = g_hash_table_get_keys(reached);
    for (const GList *item = blocks; item; item = item->next)
        EACH_INSTRUCTION (instruction, ((const struct cfg_block *)item->data)->llvm)
            if (ir_address(instruction) || primitive_kind(instruction) == KIND_SERVICE)
                return false;
    return true;
}

/* Whether a thread that goes from `fork` to `target` joins those that passed the barrier in `block`. Clang
 * gives a `return` a block of its own, which they never reach. */
static bool rejoins(const struct cfg_block *block, const struct cfg_block *fork,
                    const struct cfg_block *target)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    reach(block, fork, reached);
    bool ends_loop = fork->loop == fork && cfg_in_loop(block, fork) && !cfg_in_loop(target, fork);
    return (ends_loop || g_hash_table_contains(reached, target)) && !only_returns(target);
}

static void probe_detours(struct prober *p, const struct cfg_block *block, uint32_t site)
{
    for (const struct cfg_block *way = block; way && way->dominator && way->dominator != way;
         way = way->dominator) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(way->dominator->llvm);
        if (way->predecessors->len != 1 || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
            continue;
        bool enters_if_true = LLVMGetSuccessor(branch, 0) == way->llvm;
        const GPtrArray *both = way->dominator->successors;
        if (both->len != 2 || !rejoins(block, way->dominator, both->pdata[both->pdata[0] == way]))
            continue;
        ir_before(p->builder, branch);
        LLVMValueRef skips = LLVMBuildXor(p->builder, LLVMGetCondition(branch), ir_bool(enters_if_true), "");
        PROBE(p, detour, ir_void(), ir_int32(site), p->thread,
              LLVMBuildZExt(p->builder, skips, ir_int(32), ""));
    }
}

/* Barriers are numbered in the order of the source. `last` maps a block to its last one's site, plus 1. */
void probe_barriers(struct prober *p, const struct cfg *cfg)
{
    g_autoptr(GHashTable) last = g_hash_table_new(NULL, NULL);
    EACH_INSTRUCTION_OF (call, p->function) {
        if (!is_barrier(call))
            continue;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
        uint32_t before = 0, site = p->sites->records->len;
        for (const struct cfg_block *up = cfg_find(cfg, block); up && !before; up = up->dominator)
            before = GPOINTER_TO_UINT(g_hash_table_lookup(last, up->llvm));
        sites_add(p->sites, call, NULL, (struct probe_site){.dominator = before ? before - 1 : site});
        if (g_hash_table_insert(last, block, GUINT_TO_POINTER(site + 1)))
            probe_detours(p, cfg_find(cfg, block), site);
        ir_before(p->builder, call);
        PROBE(p, barrier, ir_void(), ir_int32(site), p->thread);
        if (primitive_of(call) == PRIMITIVE_barrier)
            LLVMInstructionEraseFromParent(call);
    }
}
