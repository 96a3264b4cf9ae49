/* Leaves no barrier or yield that a thread with work to do may skip, and no warp operation whose lanes may be
 * elsewhere.
 *
 * Gangs go through an if or a loop with a barrier in it together, and threads that skip it wait at its end.
 * That is wrong only if those threads had something to do meanwhile: on a GPU they would run on, to their
 * exit or to another barrier, and release this one.
 *
 *     if (threadIdx.x < 32) __syncthreads();    *out = 1;    // divergent
 *     if (blockIdx.x < 32) __syncthreads();     *out = 1;    // not: whole blocks decide alike
 *
 * Such code is rewritten as a state machine (state_machines.c), and so is code whose lanes may have to wait
 * for each other (reconvergence.c). Machines around the yields alone are tried first, and then one of the
 * whole kernel.
 *
 * Needs: shapes, and the outcome of convergence.c. If it rewrites the kernel, it finds the tree and the
 * shapes anew. */
#include "compiler/cpu/vector/vectoriser.h"

/* Returns the condition of the branch around it, or NULL. */
static LLVMValueRef find_divergent_barrier(struct vectoriser *v, const struct node *parent)
{
    EACH_NODE (node, parent->body) {
        if (node->kind == NODE_BLOCK || !node->has_barrier || is_interval_machine(node))
            continue;
        LLVMValueRef condition = node_condition(node);
        if (node->skippers_have_work && node_divergence(v, node) & ~(unsigned)BY_BLOCK)
            return condition;
        condition = find_divergent_barrier(v, node);
        if (condition)
            return condition;
    }
    return NULL;
}

/* Starts again from `original`. Returns whether that leaves no divergent barrier. */
static bool rewrite(struct vectoriser *v, LLVMModuleRef original, bool splits_warps,
                    bool (*build)(struct compilation *c, LLVMValueRef resumed))
{
    unit_clone(&v->c->unit, original);
    unmark_uniform_polls(v->c);
    if (!build(v->c, splits_warps ? reconverge_warps(v) : NULL))
        return false;
    structurise(v);
    find_shapes(v);
    return !find_divergent_barrier(v, v->tree);
}

void lower_divergent_barriers(struct vectoriser *v)
{
    struct compilation *c = v->c;
    LLVMValueRef condition = find_divergent_barrier(v, v->tree);
    bool lanes_wait = g_hash_table_size(v->unproved) > 0;
    if (!condition && !lanes_wait)
        return;
    if (lanes_wait) {
        c->traits.waits = c->traits.barriers = true;
        v->layout.batch = MAX(v->layout.batch, 1); /* its threads now keep their state in slots */
    }
    LLVMModuleRef original = v->unstructured;
    bool splits_warps = lanes_wait || (c->traits.warp_operations && yields_split_warps(v, v->tree, false));
    if (c->traits.waits && rewrite(v, original, splits_warps, build_interval_machines))
        return;
    if (condition)
        compilation_remark(c, condition,
                           "threads of a block may take different ways to a barrier, which is slow");
    rewrite(v, original, splits_warps, build_kernel_machine);
}
