/* Cuts the tree at its barriers into regions, each of which will be a loop over gangs, and finds the values
 * that must be kept from one region to another. It changes nothing in the kernel.
 *
 *     at = &data[threadIdx.x];  x = *at;    // the first region; x is kept
 *     __syncthreads();
 *     __syncthreads();
 *     at[1] = x;                            // the second; `at` is computed again
 *
 * Ifs and loops with a barrier inside stay outside the regions (Stratton, Stone and Hwu, "MCUDA: An Efficient
 * Implementation of CUDA Kernels for Multi-core CPUs", 2008), and so do the loops of strided_loops.c. Each
 * has a region before it and after it. A barrier with no memory access on one side of it orders nothing, and
 * cuts nothing.
 *
 * Indices and addresses are rematerialised rather than kept. That is cheaper, and LLVM can still see which
 * array an address is in.
 *
 * Needs: shapes, and no divergent barrier. */
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_RECOMPUTED = 12 };

static void cut(struct node *parent, GHashTable *regions)
{
    g_autoptr(GPtrArray) nodes = g_steal_pointer(&parent->body);
    parent->body = g_ptr_array_new();
    struct node *region = NULL;
    bool fenced = false;
    EACH_NODE (node, nodes) {
        if (node->kind != NODE_BLOCK && node->is_breadth_first) {
            cut(node, regions);
            g_ptr_array_add(parent->body, node);
            region = NULL;
            continue;
        }
        fenced |= node->has_barrier && region && (region->reads || region->writes);
        if (!region || (fenced && (node->reads || node->writes))) {
            g_ptr_array_add(parent->body, region = node_new(NODE_REGION));
            fenced = false;
        }
        node_add(region, node);
        if (node->kind == NODE_BLOCK)
            g_hash_table_insert(regions, node->block, region);
    }
}

static bool is_within_budget(struct vectoriser *v, LLVMValueRef value, int *budget)
{
    const struct shape *shape = shape_of(v, value);
    if (!(shape->depends & ~(unsigned)BY_LOAD_TIME) || primitive_kind(value) == KIND_INDEX)
        return true;
    *budget -= shape->is_vector ? 4 : 1;
    if (!is_index_arithmetic(value) || *budget < 0)
        return false;
    EACH_OPERAND (i, value)
        if (!is_within_budget(v, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

static bool is_recomputed(struct vectoriser *v, LLVMValueRef value)
{
    int budget = MAX_RECOMPUTED;
    if (LLVMIsAGetElementPtrInst(value) || ir_is_extension(value) || primitive_kind(value) == KIND_INDEX)
        return true;
    return shape_of(v, value)->depends & ~(unsigned)BY_LOAD_TIME && is_within_budget(v, value, &budget);
}

struct liveness {
    struct vectoriser *v;
    GHashTable *regions; /* of the blocks that lie directly in one */
    const struct node *region;
};

static void need(const struct liveness *l, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || shape_is_constant(shape_of(l->v, value)) ||
        g_hash_table_contains(l->v->kept, value))
        return;
    const struct node *home = g_hash_table_lookup(l->regions, LLVMGetInstructionParent(value));
    if (!home || home == l->region)
        return;
    if (is_recomputed(l->v, value))
        EACH_OPERAND (i, value)
            need(l, LLVMGetOperand(value, i));
    else
        g_hash_table_insert(l->v->kept, value, value);
}

static void need_branch_operands(const struct liveness *l, LLVMBasicBlockRef from)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
    EACH_OPERAND (i, branch)
        need(l, LLVMGetOperand(branch, i));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        EACH_PHI (phi, LLVMGetSuccessor(branch, i))
            need(l, ir_incoming(phi, from));
}

static void find_needs(const struct liveness *l, const struct node *node)
{
    EACH_NODE (child, node->body)
        find_needs(l, child);
    if (node->before) /* which may lie in the region before */
        need_branch_operands(l, node->before);
    if (node->kind != NODE_BLOCK)
        return;
    EACH_INSTRUCTION (instruction, node->block)
        if (!LLVMIsAPHINode(instruction))
            EACH_OPERAND (i, instruction)
                need(l, LLVMGetOperand(instruction, i));
    need_branch_operands(l, node->block);
}

static bool held_alike(const struct shape *a, const struct shape *b)
{
    return a->depends == b->depends && a->is_vector == b->is_vector;
}

/* What a loop carries round is in its slot when the loop ends, if it ends for all threads at once. */
static LLVMValueRef slot_owner(struct vectoriser *v, LLVMValueRef result, const struct node *node)
{
    if (node->kind == NODE_LOOP && !node_divergence(v, node))
        EACH_PHI (phi, node->block)
            if (ir_incoming(phi, node->last) == ir_incoming(result, node->last) &&
                held_alike(shape_of(v, phi), shape_of(v, result)))
                return phi;
    return result;
}

static void find_kept(struct liveness *l, const struct node *parent)
{
    EACH_NODE (node, parent->body) {
        if (node->kind == NODE_REGION) {
            l->region = node;
            find_needs(l, node);
            continue;
        }
        if (node->kind == NODE_LOOP)
            EACH_PHI (phi, node->block)
                g_hash_table_insert(l->v->kept, phi, phi);
        EACH_PHI (phi, node->after)
            g_hash_table_insert(l->v->kept, phi, slot_owner(l->v, phi, node));
        find_kept(l, node);
    }
}

void cut_regions(struct vectoriser *v)
{
    g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
    cut(v->tree, regions);
    v->kept = g_hash_table_new(NULL, NULL);
    find_kept(&(struct liveness){v, regions, NULL}, v->tree);
}

static void print_level(GString *text, const struct node *parent, int depth)
{
    EACH_NODE (node, parent->body) {
        const char *kind = node->kind == NODE_REGION ? "region" : node->kind == NODE_IF ? "if" : "loop";
        g_string_append_printf(text, "%*s%s%s%s\n", 2 * depth, "", kind, node->reads ? ", reads" : "",
                               node->writes ? ", writes" : "");
        if (node->kind != NODE_REGION)
            print_level(text, node, depth + 1);
    }
}

void print_regions(struct vectoriser *v)
{
    print_level(v->c->report, v->tree, 0);
    EACH_INSTRUCTION_OF (instruction, v->c->unit.kernel)
        if (g_hash_table_contains(v->kept, instruction))
            g_string_append_printf(v->c->report, "kept: %%%s\n", ir_name(instruction));
}
