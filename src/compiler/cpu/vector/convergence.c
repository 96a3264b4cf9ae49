/* Proves which warp operations are convergent, so that masked code may run them as they stand. It changes
 * nothing in the kernel.
 *
 * Since Volta, a lane at such an operation waits for every lane of its member mask that has not exited,
 * wherever in the code those come to one with the same mask: in the other arm, at a later if, or in another
 * iteration of a loop.
 *
 *     if (threadIdx.x & 1) shuffle(FULL, ...); else shuffle(FULL, ...);     // unproved: the arms meet
 *     if (threadIdx.x & 32) shuffle(FULL, ...); else shuffle(FULL, ...);    // proved: no warp is divided
 *
 * Masked code only has the active lanes. That is the same thing if, at each if or loop around the operation
 * that divides a warp, one of these holds:
 *
 *   - the lanes left behind come to no operation that could have the same mask, so they are about to exit;
 *   - the mask was voted inside, or voted on the very condition, so it does not name them;
 *   - each lane's mask is known, and names only lanes that decide as it does.
 *
 * Every other operation is unproved. reconvergence.c gives it a test and a slow way, and so too those that it
 * may meet: the first case takes it that no lane is still waiting at an earlier one.
 *
 * Needs: shapes, and gangs that are warps. */
#include "compiler/cpu/vector/vectoriser.h"

#define NUMBER "heddle.warp_operation"

enum { ANY_MASK = 1, MAX_DEPTH = 4 };

LLVMValueRef member_mask(LLVMValueRef instruction)
{
    LLVMValueRef mask = primitive_kind(instruction) == KIND_WARP ? LLVMGetOperand(instruction, 0) : NULL;
    return mask && !LLVMIsPoison(mask) ? mask : NULL;
}

/* A set of masks has a bit for each of the first constants, and one for all others. */
static uint64_t bit_of_mask(struct vectoriser *v, LLVMValueRef mask)
{
    unsigned index = v->constant_masks->len;
    if (!LLVMIsAConstantInt(mask))
        return ANY_MASK;
    if (!g_ptr_array_find(v->constant_masks, mask, &index))
        g_ptr_array_add(v->constant_masks, mask);
    return index < 63 ? UINT64_C(2) << index : ANY_MASK;
}

uint64_t *find_masks_ahead(struct vectoriser *v, const struct cfg *cfg)
{
    uint64_t *ahead = g_new0(uint64_t, cfg->blocks->len);
    for (bool changed = v->c->traits.warp_operations; changed;) {
        changed = false;
        for (unsigned n = cfg->blocks->len; n-- > 0;) {
            const struct cfg_block *block = cfg_at(cfg, n);
            if (starts_with_barrier(block->llvm))
                continue; /* which would never open for a lane that its warp waits for */
            uint64_t before = ahead[n];
            EACH_INSTRUCTION (call, block->llvm)
                ahead[n] |= member_mask(call) ? bit_of_mask(v, member_mask(call)) : 0;
            for (unsigned i = 0; i < block->successors->len; i++)
                ahead[n] |= ahead[((struct cfg_block *)block->successors->pdata[i])->number];
            changed |= ahead[n] != before;
        }
    }
    return ahead;
}

void number_warp_operations(struct vectoriser *v)
{
    int64_t count = 0;
    v->constant_masks = g_ptr_array_new();
    EACH_INSTRUCTION_OF (call, v->c->unit.kernel)
        if (member_mask(call))
            ir_set_metadata(call, NUMBER, ir_node_of(ir_int32(count++)));
}

bool is_unproved(const struct vectoriser *v, LLVMValueRef call)
{
    return member_mask(call) && g_hash_table_contains(v->unproved, ir_metadata(call, NUMBER));
}

/* An if or a loop, within those further out. */
struct scope {
    const struct scope *outer;
    const struct node *node;
    GHashTable *votes; /* that have been seen, each with how many scopes had opened by then */
    unsigned number;
};

static bool is_same_condition(LLVMValueRef predicate, LLVMValueRef condition)
{
    LLVMValueRef number = LLVMIsAICmpInst(predicate) && LLVMGetICmpPredicate(predicate) == LLVMIntNE &&
                                  LLVMGetOperand(predicate, 1) == ir_int32(0)
                              ? LLVMIsAZExtInst(LLVMGetOperand(predicate, 0))
                              : NULL;
    return (number ? LLVMGetOperand(number, 0) : predicate) == condition;
}

/* A vote that precedes the operation is inside the scope if the scope had opened by then. */
static bool is_voted_for(const struct scope *scope, LLVMValueRef mask, int depth)
{
    if (primitive_of(mask) == PRIMITIVE_gang_vote)
        return GPOINTER_TO_UINT(g_hash_table_lookup(scope->votes, mask)) >= scope->number ||
               (scope->node->kind == NODE_IF &&
                is_same_condition(LLVMGetOperand(mask, 1), node_condition(scope->node)));
    return depth > 0 && ir_opcode(mask) == LLVMAnd &&
           (is_voted_for(scope, LLVMGetOperand(mask, 0), depth - 1) ||
            is_voted_for(scope, LLVMGetOperand(mask, 1), depth - 1));
}

/* A lane that its own mask does not name never comes here. */
static bool members_branch_alike(struct vectoriser *v, const struct node *node, LLVMValueRef mask)
{
    const struct shape *masks = shape_of(v, mask), *condition = shape_of(v, node_condition(node));
    for (unsigned t = 0; shape_is_constant(masks) && t < ABI_WARP_SIZE; t++)
        for (unsigned other = 0; masks->offsets[t] >> t & 1 && other < ABI_WARP_SIZE; other++)
            if (masks->offsets[t] >> other & 1 &&
                ((t ^ other) & condition->depends || condition->offsets[t] != condition->offsets[other]))
                return false;
    return shape_is_constant(masks);
}

static bool is_proved(struct vectoriser *v, const struct scope *scope, LLVMValueRef mask)
{
    uint64_t bit = bit_of_mask(v, mask), alike = bit == ANY_MASK ? UINT64_MAX : bit | ANY_MASK;
    for (; scope->outer; scope = scope->outer)
        if (node_divergence(v, scope->node) & BY_THREAD && scope->node->masks_ahead & alike &&
            !is_voted_for(scope, mask, MAX_DEPTH) && !members_branch_alike(v, scope->node, mask))
            return false;
    return true;
}

static void check_scope(struct vectoriser *v, const struct scope *scope, unsigned *opened)
{
    EACH_NODE (node, scope->node->body) {
        if (node->kind != NODE_BLOCK) {
            check_scope(v, &(struct scope){scope, node, scope->votes, ++*opened}, opened);
            continue;
        }
        EACH_INSTRUCTION (call, node->block) {
            if (primitive_of(call) == PRIMITIVE_gang_vote)
                g_hash_table_insert(scope->votes, call, GUINT_TO_POINTER(*opened));
            if (member_mask(call) && !is_proved(v, scope, member_mask(call))) {
                g_hash_table_add(v->unproved, ir_metadata(call, NUMBER));
                compilation_remark(v->c, call,
                                   "lanes may come to a warp operation by different ways, which is slow");
            }
        }
    }
}

void prove_convergence(struct vectoriser *v)
{
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    v->unproved = g_hash_table_new(NULL, NULL);
    check_scope(v, &(struct scope){.node = v->tree, .votes = votes}, &(unsigned){0});
}
