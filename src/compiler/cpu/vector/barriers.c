/* Gangs go through an if or a loop with a barrier in it together, and threads that skip it wait at its end.
 * That is wrong only if those threads had something to do meanwhile: on a GPU they would run on, to their
 * exit or to another barrier, and release this one. Such code is rewritten as a state machine, and so is code
 * whose lanes may have to wait for each other (exchanges.c). */
#include "compiler/cpu/vector/vectoriser.h"

static LLVMValueRef find_stranding(struct vectoriser *v, const struct node *parent)
{
    EACH_NODE (node, parent->body) {
        if (node->kind == NODE_BLOCK || !node->has_barrier || is_region_machine(node))
            continue;
        LLVMValueRef condition = node_condition(node);
        if (node->strands && node_divergence(v, node) & ~(unsigned)BY_BLOCK)
            return condition;
        condition = find_stranding(v, node);
        if (condition)
            return condition;
    }
    return NULL;
}

/* Starts again from `original`. Returns whether that leaves no thread stranded. */
static bool rewrite(struct vectoriser *v, LLVMModuleRef original, bool warps_part,
                    bool (*build)(struct compilation *c, LLVMValueRef running))
{
    unit_clone(&v->c->unit, original);
    forget_steady_loads(v->c);
    if (!build(v->c, warps_part ? reunite_warps(v) : NULL))
        return false;
    structurise(v);
    find_shapes(v);
    return !find_stranding(v, v->tree);
}

void unite_barriers(struct vectoriser *v)
{
    LLVMValueRef condition = find_stranding(v, v->tree);
    bool lanes_wait = g_hash_table_size(v->unproved) > 0;
    if (!condition && !lanes_wait)
        return;
    if (lanes_wait) {
        v->c->traits.waits = v->c->traits.barriers = true;
        v->layout.batch = MAX(v->layout.batch, 1); /* its threads now keep their state in slots */
    }
    LLVMModuleRef original = v->unstructured;
    bool warps_part = lanes_wait || (v->c->traits.warp_operations && yields_part_warps(v, v->tree, false));
    if (v->c->traits.waits && rewrite(v, original, warps_part, build_region_machines))
        return;
    if (condition)
        compilation_remark(v->c, condition,
                           "threads of a block may take different ways to a barrier, which is slow");
    rewrite(v, original, warps_part, build_kernel_machine);
}
