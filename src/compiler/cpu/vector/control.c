/* Ifs and loops within a region. A condition that is the same in the whole gang stays a branch. Any other
 * narrows the mask, and the gang skips the body if no thread is left.
 *
 * Most conditions, such as i < n, hold for the whole gang nearly always. So a body that touches memory is
 * emitted twice: once for a full gang, with no masks, and once for the rest. */
#include "compiler/cpu/vector/widener.h"

#include <llvm-c/DebugInfo.h>

enum {
    /* Instructions that cost less than a test and a branch that is hard to predict. */
    MAX_PREDICATED_ARITHMETIC = 24,
    MAX_PREDICATED_READING = 8,
    MAX_COPIED = 6000, /* instructions times pieces, beyond which compiling takes longer than it saves */
};

/* The parts of all the phis of one block, one after another. */
typedef GPtrArray Parts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parts, g_ptr_array_unref)

static Parts *arriving(struct widener *w, LLVMBasicBlockRef block, LLVMBasicBlockRef from)
{
    Parts *parts = g_ptr_array_new();
    EACH_PHI (phi, block)
        EACH_PART (t, w, shape_of(w->v, phi))
            g_ptr_array_add(parts, part_value(w, ir_incoming(phi, from), shape_of(w->v, phi), t));
    return parts;
}

static void blend_phis(struct widener *w, LLVMBasicBlockRef block, Parts *active, const Parts *inactive)
{
    unsigned i = 0;
    EACH_PHI (phi, block)
        EACH_PART (t, w, shape_of(w->v, phi)) {
            active->pdata[i] =
                blend(w, &w->mask, shape_of(w->v, phi), t, active->pdata[i], inactive->pdata[i]);
            i++;
        }
}

static void define_phis(struct widener *w, LLVMBasicBlockRef block, const Parts *parts)
{
    unsigned i = 0;
    EACH_PHI (phi, block) {
        LLVMValueRef *own = define(w, phi);
        EACH_PART (t, w, shape_of(w->v, phi))
            own[t] = parts->pdata[i++];
    }
}

/* Makes `parts` the values that `*phis`, in `block`, take when control comes from here. */
static void feed(struct widener *w, LLVMBasicBlockRef block, Parts **phis, const Parts *parts)
{
    if (!*phis) {
        g_auto(LLVMBuilderRef) builder = ir_builder();
        LLVMPositionBuilderAtEnd(builder, block);
        *phis = g_ptr_array_new();
        for (unsigned i = 0; i < parts->len; i++)
            g_ptr_array_add(*phis, LLVMBuildPhi(builder, LLVMTypeOf(parts->pdata[i]), ""));
    }
    for (unsigned i = 0; i < parts->len; i++)
        ir_add_incoming((*phis)->pdata[i], parts->pdata[i], LLVMGetInsertBlock(w->builder));
}

void go_to(struct widener *w, LLVMBasicBlockRef block)
{
    LLVMBuildBr(w->builder, block);
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(w->builder));
    LLVMPositionBuilderAtEnd(w->builder, block);
}

bool guard_open(struct widener *w, struct guard *guard, LLVMValueRef condition)
{
    if (is_false(condition))
        return false;
    LLVMBasicBlockRef then = new_block(w, "then");
    *guard = (struct guard){new_block(w, "otherwise"), w->defined->len};
    LLVMBuildCondBr(w->builder, condition, then, guard->otherwise);
    LLVMPositionBuilderAtEnd(w->builder, then);
    return true;
}

void guard_close(struct widener *w, const struct guard *guard, LLVMBasicBlockRef next)
{
    LLVMBuildBr(w->builder, next ? next : guard->otherwise);
    LLVMMoveBasicBlockAfter(guard->otherwise, LLVMGetInsertBlock(w->builder));
    LLVMPositionBuilderAtEnd(w->builder, guard->otherwise);
    forget_since(w, guard->defined);
}

/* Charged up front, or each level of a deep nest would copy all the levels within it. */
bool claim_full_version(struct widener *w, const struct node *node)
{
    bool granted = (node->reads || node->writes) && w->copied + (node->size * w->pieces) <= MAX_COPIED;
    w->copied += granted ? node->size * w->pieces : 0;
    return granted;
}

/* Runs the body under `mask`, and returns what the phis after it are then. */
static Parts *widen_arm(struct widener *w, const struct node *node, struct mask mask, const Parts *skipped)
{
    struct mask outer = w->mask;
    w->mask = mask;
    widen_body(w, node);
    Parts *results = arriving(w, node->after, node->last);
    if (skipped)
        blend_phis(w, node->after, results, skipped);
    w->mask = outer;
    return results;
}

static bool is_cheaper_predicated(const struct node *node)
{
    return !node->loops && !node->writes && !node->calls &&
           node->size <= (node->reads ? MAX_PREDICATED_READING : MAX_PREDICATED_ARITHMETIC);
}

/* One way through the body of an if. The first whose test holds is taken. */
struct arm {
    LLVMValueRef test;
    struct mask mask;
    const Parts *skipped; /* the values of the threads that the mask leaves out */
};

enum { FULL, NARROWED, ARMS };

static void plan_arms(struct widener *w, const struct node *node, const Parts *skipped, struct arm arms[ARMS])
{
    LLVMValueRef condition = node_condition(node);
    arms[FULL] = (struct arm){ir_bool(false), mask_full(w), NULL};
    if (!varies_by_thread(w->v, condition)) {
        LLVMValueRef test = lane_value(w, condition, 0);
        arms[NARROWED] =
            (struct arm){w->mask.any_active ? test : LLVMBuildFreeze(w->builder, test, ""), w->mask, NULL};
        return;
    }
    struct mask mask = mask_where(w, condition);
    LLVMValueRef all = w->mask.varies ? ir_bool(false) : mask_all(w, &mask);
    LLVMValueRef any = mask_any(w, &mask);
    bool is_predicated = is_cheaper_predicated(node) && !LLVMIsAConstant(any);
    mask.any_active = !is_predicated;
    arms[NARROWED] = (struct arm){is_predicated ? ir_bool(true) : any, mask, skipped};
    if (LLVMIsAConstant(all) || (!is_predicated && claim_full_version(w, node)))
        arms[FULL].test = all;
}

static void widen_if(struct widener *w, const struct node *node)
{
    g_autoptr(Parts) skipped = arriving(w, node->after, node->before);
    struct arm arms[ARMS];
    plan_arms(w, node, skipped, arms);
    LLVMBasicBlockRef join = NULL;
    g_autoptr(Parts) results = NULL;
    g_autoptr(Parts) rest = NULL; /* from an arm that needs no test */
    for (unsigned i = 0; i < ARMS && !rest; i++) {
        struct guard guard;
        if (is_true(arms[i].test)) {
            rest = widen_arm(w, node, arms[i].mask, arms[i].skipped);
        } else if (guard_open(w, &guard, arms[i].test)) {
            g_autoptr(Parts) parts = widen_arm(w, node, arms[i].mask, arms[i].skipped);
            join = join ? join : new_block(w, "join");
            feed(w, join, &results, parts);
            guard_close(w, &guard, join);
        }
    }
    if (join) {
        feed(w, join, &results, rest ? rest : skipped);
        go_to(w, join);
    }
    define_phis(w, node->after, join ? results : rest ? rest : skipped);
}

/* What one iteration of a loop hands to the next, or to the code after it. */
struct iteration {
    Parts *carried, *results;
    struct mask staying;
};

static Parts *parts_of_mask(const struct widener *w, const struct mask *mask)
{
    Parts *parts = g_ptr_array_new();
    for (unsigned i = 0; i < w->pieces; i++)
        g_ptr_array_add(parts, mask->pieces[i]);
    return parts;
}

static void repeat_if(struct widener *w, LLVMValueRef again, LLVMBasicBlockRef header, unsigned defined)
{
    LLVMBasicBlockRef done = new_block(w, "done");
    LLVMBuildCondBr(w->builder, again, header, done);
    LLVMPositionBuilderAtEnd(w->builder, done);
    forget_since(w, defined);
}

/* Repeats for as long as no thread leaves. */
static void loop_converged(struct widener *w, const struct node *node, struct iteration *iteration)
{
    unsigned defined = w->defined->len;
    LLVMBasicBlockRef header = new_block(w, "loop");
    g_autoptr(Parts) carried = NULL;
    feed(w, header, &carried, iteration->carried);
    go_to(w, header);
    define_phis(w, node->block, carried);
    iteration->results = widen_arm(w, node, w->mask, NULL);
    iteration->carried = arriving(w, node->block, node->last);
    LLVMValueRef condition = node_condition(node), again = NULL;
    if (varies_by_thread(w->v, condition)) {
        iteration->staying = mask_where(w, condition);
        again = mask_all(w, &iteration->staying);
    } else {
        again = lane_value(w, condition, 0);
    }
    feed(w, header, &carried, iteration->carried);
    repeat_if(w, again, header, defined);
}

/* Repeats until the last thread has left. Each keeps the results of its own last iteration. */
static void loop_diverged(struct widener *w, const struct node *node, struct iteration *iteration)
{
    unsigned defined = w->defined->len;
    struct mask outer = w->mask, mask = iteration->staying;
    LLVMBasicBlockRef header = new_block(w, "loop");
    g_autoptr(Parts) carried = NULL, results = NULL, pieces = NULL, first_pieces = parts_of_mask(w, &mask);
    feed(w, header, &carried, iteration->carried);
    feed(w, header, &results, iteration->results);
    feed(w, header, &pieces, first_pieces);
    go_to(w, header);
    define_phis(w, node->block, carried);
    mask.varies |= shape_of(w->v, node_condition(node))->varies & BY_THREAD;
    mask.any_active = true;
    for (unsigned i = 0; i < w->pieces; i++)
        mask.pieces[i] = pieces->pdata[(i * w->lanes & mask.varies) / w->lanes];

    iteration->results = widen_arm(w, node, mask, results);
    w->mask = mask;
    mask = mask_where(w, node_condition(node));
    g_autoptr(Parts) next = arriving(w, node->block, node->last), next_pieces = parts_of_mask(w, &mask);
    LLVMValueRef again = mask_any(w, &mask);
    feed(w, header, &carried, next);
    feed(w, header, &results, iteration->results);
    feed(w, header, &pieces, next_pieces);
    repeat_if(w, again, header, defined);
    w->mask = outer;
}

static void finish_diverged(struct widener *w, const struct node *node, struct iteration *iteration)
{
    LLVMBasicBlockRef join = new_block(w, "join");
    Parts *early = iteration->results, *results = NULL;
    struct guard guard;
    if (guard_open(w, &guard, mask_any(w, &iteration->staying))) {
        loop_diverged(w, node, iteration);
        feed(w, join, &results, iteration->results);
        guard_close(w, &guard, join);
    }
    feed(w, join, &results, early);
    go_to(w, join);
    iteration->results = results;
}

static void widen_loop(struct widener *w, const struct node *node)
{
    struct iteration iteration = {arriving(w, node->block, node->before), NULL, w->mask};
    if (!varies_by_thread(w->v, node_condition(node))) {
        loop_converged(w, node, &iteration);
    } else if (!w->mask.varies && claim_full_version(w, node)) {
        loop_converged(w, node, &iteration);
        finish_diverged(w, node, &iteration);
    } else {
        iteration.results = g_ptr_array_new();
        EACH_PHI (phi, node->after)
            EACH_PART (t, w, shape_of(w->v, phi))
                g_ptr_array_add(iteration.results,
                                part_value(w, LLVMGetPoison(LLVMTypeOf(phi)), shape_of(w->v, phi), t));
        loop_diverged(w, node, &iteration);
    }
    define_phis(w, node->after, iteration.results);
}

static void widen_block(struct widener *w, const struct node *node)
{
    w->emitted += node->size * w->pieces;
    g_hash_table_remove_all(w->groups);
    EACH_INSTRUCTION (instruction, node->block) {
        LLVMSetCurrentDebugLocation2(w->builder, LLVMInstructionGetDebugLoc(instruction));
        if (!LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction))
            widen_instruction(w, instruction);
        const LLVMValueRef *parts = g_hash_table_lookup(w->parts, instruction);
        if (parts && g_hash_table_contains(w->v->kept, instruction))
            EACH_PART (t, w, shape_of(w->v, instruction))
                slot_store(w, instruction, t, parts[t]);
    }
}

void widen_body(struct widener *w, const struct node *node)
{
    EACH_NODE (child, node->body)
        (child->kind == NODE_IF ? widen_if : child->kind == NODE_LOOP ? widen_loop : widen_block)(w, child);
}
