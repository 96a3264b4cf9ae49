/* Since Volta, warp operations in the two arms of a branch meet if their masks say so. Masked code runs one
 * arm after the other, so a kernel that may rely on this needs fibers. */
#include "compiler/cfg.h"
#include "compiler/vector/vectoriser.h"

static bool could_meet(LLVMValueRef first, LLVMValueRef second)
{
    LLVMValueRef mask = LLVMGetOperand(first, 0);
    return primitive_of(first) == primitive_of(second) && mask == LLVMGetOperand(second, 0) &&
           !LLVMIsPoison(mask);
}

/* Runs before the branches are rewritten, while it is still plain which blocks exclude each other. */
void find_rivals(struct compilation *c)
{
    c->vectoriser->rivals = g_array_new(false, false, sizeof(struct rivals));
    g_autoptr(Cfg) cfg = cfg_new(c->kernel, NULL);
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        g_autoptr(GHashTable) ancestors = g_hash_table_new(NULL, NULL);
        EACH_INSTRUCTION (call, cfg_at(cfg, n)->llvm) {
            if (primitive_kind(call) != KIND_WARP)
                continue;
            cfg_find_ancestors(cfg_at(cfg, n), false, ancestors);
            for (unsigned i = 0; i < earlier->len; i++) {
                struct rivals pair = {earlier->pdata[i], call};
                if (!g_hash_table_contains(ancestors, LLVMGetInstructionParent(pair.first)) &&
                    could_meet(pair.first, call))
                    g_array_append_val(c->vectoriser->rivals, pair);
            }
            g_ptr_array_add(earlier, call);
        }
    }
}

static bool holds(const struct node *node, LLVMValueRef instruction)
{
    EACH_NODE (child, node->body)
        if (holds(child, instruction))
            return true;
    return node->block == LLVMGetInstructionParent(instruction);
}

/* The lane bits that decide whether a thread reaches `one` rather than `other`. */
static unsigned parting_bits(struct vectoriser *v, const struct node *parent, LLVMValueRef one,
                             LLVMValueRef other)
{
    EACH_NODE (node, parent->body)
        if (node->kind != NODE_BLOCK && holds(node, one))
            return parting_bits(v, node, one, other) |
                   (holds(node, other) ? 0 : shape_of(v, node_condition(node))->varies & BY_THREAD);
    return 0;
}

/* A mask that differs as the branch does is taken to name the lanes of one arm, as a tile's does. */
void check_exchanges(struct compilation *c)
{
    struct vectoriser *v = c->vectoriser;
    for (unsigned i = 0; i < v->rivals->len && !c->obstacle; i++) {
        struct rivals pair = g_array_index(v->rivals, struct rivals, i);
        unsigned bits = parting_bits(v, v->tree, pair.first, pair.second) &
                        parting_bits(v, v->tree, pair.second, pair.first);
        if (bits & ~shape_of(v, LLVMGetOperand(pair.first, 0))->varies)
            compilation_decline(c, pair.second,
                                "lanes in different branches may wait for each other at a warp operation");
    }
}
