/* Cuts the tree at its barriers into spans, each of which will be a loop over gangs, and finds the values
 * that must be kept from one span to another. Ifs and loops with a barrier inside stay outside the spans
 * (Stratton et al., "MCUDA", 2008). A barrier with no memory access on one side of it orders nothing, and
 * cuts nothing.
 *
 * Indices and addresses are computed again rather than kept. That is cheaper, and LLVM can still see which
 * array an address is in. */
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_RECOMPUTED = 12 };

static void cut(struct node *parent, GHashTable *spans)
{
    g_autoptr(GPtrArray) nodes = g_steal_pointer(&parent->body);
    parent->body = g_ptr_array_new();
    struct node *span = NULL;
    bool fenced = false;
    EACH_NODE (node, nodes) {
        if (node->kind != NODE_BLOCK && node->takes_turns) {
            cut(node, spans);
            g_ptr_array_add(parent->body, node);
            span = NULL;
            continue;
        }
        fenced |= node->has_barrier && span && (span->reads || span->writes);
        if (!span || (fenced && (node->reads || node->writes))) {
            g_ptr_array_add(parent->body, span = node_new(NODE_SPAN));
            fenced = false;
        }
        node_add(span, node);
        if (node->kind == NODE_BLOCK)
            g_hash_table_insert(spans, node->block, span);
    }
}

static bool is_within_budget(struct vectoriser *v, LLVMValueRef value, int *budget)
{
    const struct shape *shape = shape_of(v, value);
    if (!(shape->depends & ~(unsigned)BY_READING) || primitive_kind(value) == KIND_INDEX)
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
    return shape_of(v, value)->depends & ~(unsigned)BY_READING && is_within_budget(v, value, &budget);
}

struct liveness {
    struct vectoriser *v;
    GHashTable *spans; /* of the blocks that lie directly in one */
    const struct node *span;
};

static void need(const struct liveness *l, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || shape_is_constant(shape_of(l->v, value)) ||
        g_hash_table_contains(l->v->kept, value))
        return;
    const struct node *home = g_hash_table_lookup(l->spans, LLVMGetInstructionParent(value));
    if (!home || home == l->span)
        return;
    if (is_recomputed(l->v, value))
        EACH_OPERAND (i, value)
            need(l, LLVMGetOperand(value, i));
    else
        g_hash_table_insert(l->v->kept, value, value);
}

static void need_arrivals(const struct liveness *l, LLVMBasicBlockRef from)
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
    if (node->before) /* which may lie in the span before */
        need_arrivals(l, node->before);
    if (node->kind != NODE_BLOCK)
        return;
    EACH_INSTRUCTION (instruction, node->block)
        if (!LLVMIsAPHINode(instruction))
            EACH_OPERAND (i, instruction)
                need(l, LLVMGetOperand(instruction, i));
    need_arrivals(l, node->block);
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
        if (node->kind == NODE_SPAN) {
            l->span = node;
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

void cut_spans(struct vectoriser *v)
{
    g_autoptr(GHashTable) spans = g_hash_table_new(NULL, NULL);
    cut(v->tree, spans);
    v->kept = g_hash_table_new(NULL, NULL);
    find_kept(&(struct liveness){v, spans, NULL}, v->tree);
}
