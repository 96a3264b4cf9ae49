/* Dominators by the iteration of Cooper, Harvey and Kennedy ("A Simple, Fast Dominance Algorithm", 2001). A
 * cycle with several entries is no loop here. */
#include "compiler/core/cfg.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void free_block(void *data)
{
    struct cfg_block *block = data;
    g_ptr_array_unref(block->predecessors);
    g_ptr_array_unref(block->successors);
    g_free(block);
}

/* Appends in postorder. What is visited first ends up last, so late successors go first. */
static struct cfg_block *visit(struct cfg *cfg, LLVMBasicBlockRef llvm, GHashTable *late)
{
    struct cfg_block *block = cfg_find(cfg, llvm);
    if (block)
        return block;
    block = g_new0(struct cfg_block, 1);
    *block =
        (struct cfg_block){.llvm = llvm, .predecessors = g_ptr_array_new(), .successors = g_ptr_array_new()};
    g_hash_table_insert(cfg->by_llvm, llvm, block);

    LLVMValueRef branch = LLVMGetBasicBlockTerminator(llvm);
    for (int want_late = 1; want_late >= 0; want_late--)
        for (unsigned i = LLVMGetNumSuccessors(branch); i-- > 0;) {
            LLVMBasicBlockRef target = LLVMGetSuccessor(branch, i);
            if ((late && g_hash_table_contains(late, target)) != want_late)
                continue;
            struct cfg_block *successor = visit(cfg, target, late);
            g_ptr_array_add(block->successors, successor);
            g_ptr_array_add(successor->predecessors, block);
        }
    g_ptr_array_add(cfg->blocks, block);
    return block;
}

static struct cfg_block *common_dominator(struct cfg_block *a, struct cfg_block *b)
{
    while (a != b)
        if (a->number > b->number)
            a = a->dominator;
        else
            b = b->dominator;
    return a;
}

static void find_dominators(struct cfg *cfg)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned n = 1; n < cfg->blocks->len; n++) {
            struct cfg_block *block = cfg_at(cfg, n), *dominator = NULL;
            for (unsigned i = 0; i < block->predecessors->len; i++) {
                struct cfg_block *from = block->predecessors->pdata[i];
                if (from->dominator || from->number == 0)
                    dominator = dominator ? common_dominator(dominator, from) : from;
            }
            changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

/* Walks back from a latch. Inner loops are known already, and are adopted whole. */
static void claim_for_loop(struct cfg_block *block, struct cfg_block *header)
{
    if (cfg_in_loop(block, header))
        return;
    if (block->loop) {
        for (block = block->loop; block->outer;)
            block = block->outer;
        block->outer = header;
    } else {
        block->loop = header;
    }
    for (unsigned i = 0; i < block->predecessors->len; i++)
        claim_for_loop(block->predecessors->pdata[i], header);
}

static void find_loops(struct cfg *cfg)
{
    for (unsigned n = cfg->blocks->len; n-- > 0;) {
        struct cfg_block *header = cfg_at(cfg, n);
        for (unsigned i = 0; i < header->predecessors->len; i++) {
            struct cfg_block *latch = header->predecessors->pdata[i];
            if (cfg_dominates(header, latch)) {
                header->loop = header;
                claim_for_loop(latch, header);
            }
        }
    }
}

struct cfg *cfg_new(LLVMValueRef function, GHashTable *late)
{
    struct cfg *cfg = g_new(struct cfg, 1);
    *cfg = (struct cfg){g_ptr_array_new_with_free_func(free_block), g_hash_table_new(NULL, NULL)};
    visit(cfg, LLVMGetEntryBasicBlock(function), late);
    void **blocks = cfg->blocks->pdata;
    for (unsigned low = 0, high = cfg->blocks->len - 1; low < high; low++, high--) {
        void *swapped = blocks[low];
        blocks[low] = blocks[high];
        blocks[high] = swapped;
    }
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        cfg_at(cfg, n)->number = n;
    find_dominators(cfg);
    find_loops(cfg);
    return cfg;
}

void cfg_free(struct cfg *cfg)
{
    g_ptr_array_unref(cfg->blocks);
    g_hash_table_unref(cfg->by_llvm);
    g_free(cfg);
}

struct cfg_block *cfg_at(const struct cfg *cfg, unsigned number)
{
    return cfg->blocks->pdata[number];
}

struct cfg_block *cfg_find(const struct cfg *cfg, LLVMBasicBlockRef block)
{
    return g_hash_table_lookup(cfg->by_llvm, block);
}

bool cfg_dominates(const struct cfg_block *a, const struct cfg_block *b)
{
    while (b->number > a->number)
        b = b->dominator;
    return a == b;
}

bool cfg_in_loop(const struct cfg_block *block, const struct cfg_block *header)
{
    const struct cfg_block *loop = block->loop;
    while (loop && loop != header)
        loop = loop->outer;
    return loop != NULL;
}

bool cfg_loop_defines(const struct cfg *cfg, const struct cfg_block *header, LLVMValueRef value)
{
    const struct cfg_block *block =
        LLVMIsAInstruction(value) ? cfg_find(cfg, LLVMGetInstructionParent(value)) : NULL;
    return block && cfg_in_loop(block, header);
}

void cfg_find_ancestors(const struct cfg_block *target, bool round_loops, GHashTable *found)
{
    if (!g_hash_table_add(found, target->llvm))
        return;
    for (unsigned i = 0; i < target->predecessors->len; i++) {
        const struct cfg_block *from = target->predecessors->pdata[i];
        if (round_loops || from->number < target->number)
            cfg_find_ancestors(from, round_loops, found);
    }
}

void cfg_ask_to_unroll(const struct cfg_block *header, unsigned times)
{
    const char *key = times == CFG_FULLY ? "llvm.loop.unroll.full"
                      : times > 1        ? "llvm.loop.unroll.count"
                                         : "llvm.loop.unroll.disable";
    LLVMMetadataRef wish[] = {LLVMMDStringInContext2(ir_context(), key, strlen(key)),
                              LLVMValueAsMetadata(ir_int32(times))};
    LLVMMetadataRef self = LLVMTemporaryMDNode(ir_context(), NULL, 0);
    LLVMMetadataRef loop = LLVMMDNodeInContext2(
        ir_context(), (LLVMMetadataRef[]){self, LLVMMDNodeInContext2(ir_context(), wish, times > 1 ? 2 : 1)},
        2);
    LLVMMetadataReplaceAllUsesWith(self, loop);
    for (unsigned i = 0; i < header->predecessors->len; i++) {
        const struct cfg_block *latch = header->predecessors->pdata[i];
        if (cfg_in_loop(latch, header))
            ir_set_metadata(LLVMGetBasicBlockTerminator(latch->llvm), "llvm.loop",
                            LLVMMetadataAsValue(ir_context(), loop));
    }
}
