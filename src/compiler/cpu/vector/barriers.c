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
        if (node->strands && node_divergence(v, node) & ~(unsigned)BY_MEMBER)
            return condition;
        condition = find_stranding(v, node);
        if (condition)
            return condition;
    }
    return NULL;
}

/* Starts again from `original`. Returns whether that leaves no thread stranded. */
static bool rewrite(struct compilation *c, LLVMModuleRef original, bool warps_part,
                    bool (*build)(struct compilation *c, LLVMValueRef running))
{
    c->module = LLVMCloneModule(original);
    c->kernel = LLVMGetNamedFunction(c->module, ir_name(c->kernel));
    forget_steady_loads(c);
    if (!build(c, warps_part ? reunite_warps(c) : NULL))
        return false;
    structurise(c);
    find_shapes(c);
    return !find_stranding(c->vectoriser, c->vectoriser->tree);
}

void unite_barriers(struct compilation *c)
{
    struct vectoriser *v = c->vectoriser;
    LLVMValueRef condition = find_stranding(v, v->tree);
    bool lanes_wait = g_hash_table_size(v->unproved) > 0;
    if (!condition && !lanes_wait)
        return;
    if (lanes_wait) {
        c->traits.waits = c->traits.barriers = true;
        v->layout.team = MAX(v->layout.team, 1); /* its threads now keep their state in slots */
    }
    LLVMModuleRef original = v->unstructured;
    bool warps_part = lanes_wait || (c->traits.warp_operations && yields_part_warps(v, v->tree, false));
    if (c->traits.waits && rewrite(c, original, warps_part, build_region_machines))
        return;
    if (condition)
        compilation_remark(c, condition,
                           "threads of a block may take different ways to a barrier, which is slow");
    rewrite(c, original, warps_part, build_kernel_machine);
}
