/* Rewrites any reducible control flow as nested one-armed ifs and do-while loops, and describes it as a tree.
 * Needs: no switch, and simplified loops. Leaves: values that outlive an if or a loop go through phis after
 * it.
 *
 * Every block gets a flag that says "this thread goes here next". A block is followed by those that it
 * dominates, in reverse postorder, each under an if on its flag, unless nothing else can be next. The flags
 * and the phis are variables until mem2reg makes values of them again.
 *
 * LLVM's structurizecfg would not do: it routes values through phis that look divergent though they are not,
 * and it cannot be asked to put barriers last. */
#include "compiler/core/cfg.h"
#include "compiler/core/floats.h"
#include "compiler/cpu/vector/vectoriser.h"

struct plan {
    GPtrArray *children,
        *sequels;     /* the blocks nested in this one, and those that follow the loop it heads */
    GPtrArray *exits; /* of that loop */
    LLVMValueRef flag;
    GPtrArray *variables; /* one for each phi */
    bool takes_turns;
};

struct structuriser {
    struct compilation *c;
    struct cfg *cfg;
    struct plan *plans;          /* by block number */
    GHashTable *busy;            /* blocks from which a thread can still do something that others see */
    const uint64_t *masks_ahead; /* by block number */
    LLVMBuilderRef builder;
};

/* Among the blocks where threads are due next, this stands for those that have returned. */
static struct cfg_block returned;

struct node *node_new(int kind)
{
    struct node *node = g_new0(struct node, 1);
    *node = (struct node){.kind = kind, .body = g_ptr_array_new(), .loops = kind == NODE_LOOP};
    return node;
}

void node_add(struct node *parent, struct node *child)
{
    g_ptr_array_add(parent->body, child);
    parent->size += child->size;
    parent->reads |= child->reads;
    parent->writes |= child->writes;
    parent->calls |= child->calls;
    parent->loops |= child->loops;
    parent->has_barrier |= child->has_barrier;
    parent->yields |= child->yields;
    parent->takes_turns |= child->takes_turns;
}

LLVMValueRef node_condition(const struct node *node)
{
    return LLVMGetCondition(LLVMGetBasicBlockTerminator(node->kind == NODE_IF ? node->before : node->last));
}

static bool is_call_with_effects(LLVMValueRef instruction)
{
    bool is_other_procedure = LLVMIsACallInst(instruction) && ir_is(instruction, LLVMVoidTypeKind) &&
                              !primitive_of(instruction) && !ir_calls(instruction, "llvm.prefetch");
    return primitive_kind(instruction) == KIND_SERVICE || ir_is_atomic(instruction) ||
           LLVMIsAFenceInst(instruction) || is_other_procedure;
}

static void add_block(struct node *parent, LLVMBasicBlockRef block)
{
    struct node *node = node_new(NODE_BLOCK);
    node->block = block;
    g_ptr_array_add(parent->body, node);
}

static void summarise(struct node *node)
{
    g_autoptr(GPtrArray) body = g_steal_pointer(&node->body);
    node->body = g_ptr_array_new();
    EACH_NODE (child, body) {
        summarise(child);
        node_add(node, child);
    }
    if (node->kind != NODE_BLOCK)
        return;
    EACH_INSTRUCTION (instruction, node->block) {
        node->size +=
            !LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction) && !is_flush(instruction);
        node->reads |= LLVMIsALoadInst(instruction) != NULL;
        node->writes |= LLVMIsAStoreInst(instruction) || is_call_with_effects(instruction);
        node->calls |= is_call_with_effects(instruction) || ir_calls(instruction, SLEEF_PREFIX);
        node->has_barrier |= primitive_kind(instruction) == KIND_BLOCK;
        node->yields |= primitive_of(instruction) == PRIMITIVE_yield;
    }
    node->takes_turns = node->has_barrier;
}

static bool is_seen_by_others(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) ? !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1))
                                         : is_call_with_effects(instruction);
}

static GHashTable *find_blocks_before(struct compilation *c, bool effects_too)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    GHashTable *found = g_hash_table_new(NULL, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
            if (primitive_kind(instruction) == KIND_BLOCK || (effects_too && is_seen_by_others(instruction)))
                cfg_find_ancestors(cfg_at(cfg, n), true, found);
    return found;
}

static void find_parent(struct structuriser *s, struct cfg_block *block)
{
    const struct cfg_block *left = NULL;
    for (const struct cfg_block *loop = block->dominator->loop; loop && !cfg_in_loop(block, loop);
         loop = loop->outer)
        left = loop;
    g_ptr_array_add(left ? s->plans[left->number].sequels : s->plans[block->dominator->number].children,
                    block);

    for (unsigned i = 0; i < block->predecessors->len; i++) {
        const struct cfg_block *from = block->predecessors->pdata[i];
        for (const struct cfg_block *loop = from->loop; loop && !cfg_in_loop(block, loop); loop = loop->outer)
            g_ptr_array_add(s->plans[loop->number].exits, block);
    }
}

static void make_plans(struct structuriser *s)
{
    s->plans = g_new(struct plan, s->cfg->blocks->len);
    for (unsigned n = 0; n < s->cfg->blocks->len; n++) {
        struct cfg_block *block = cfg_at(s->cfg, n);
        s->plans[n] = (struct plan){g_ptr_array_new(), g_ptr_array_new(),
                                    g_ptr_array_new(), ir_local(s->c->unit.kernel, ir_int(1), "due"),
                                    g_ptr_array_new(), loop_takes_turns(block->llvm)};
        EACH_PHI (phi, block->llvm)
            g_ptr_array_add(s->plans[n].variables,
                            ir_local(s->c->unit.kernel, LLVMTypeOf(phi), ir_name(phi)));
        if (n > 0)
            find_parent(s, block);
    }
}

/* Forgetting the variables too keeps stale values out of the phis that mem2reg makes. */
static void forget(struct structuriser *s, const struct cfg_block *block)
{
    const struct plan *plan = &s->plans[block->number];
    LLVMBuildStore(s->builder, ir_bool(false), plan->flag);
    for (unsigned i = 0; i < plan->variables->len; i++)
        LLVMBuildStore(s->builder, LLVMGetPoison(LLVMGetAllocatedType(plan->variables->pdata[i])),
                       plan->variables->pdata[i]);
}

static void forget_all(struct structuriser *s, const GPtrArray *blocks)
{
    for (unsigned i = 0; i < blocks->len; i++)
        forget(s, blocks->pdata[i]);
}

/* Ends the block with stores that say where the thread goes, and with what. */
static void replace_branch(struct structuriser *s, const struct cfg_block *block)
{
    const struct plan *plan = &s->plans[block->number];
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->llvm);
    ir_before(s->builder, branch);
    if (block->loop == block)
        forget(s, block);
    forget_all(s, plan->children);
    forget_all(s, plan->sequels);
    forget_all(s, plan->exits);

    unsigned count = LLVMGetNumSuccessors(branch);
    bool decides = count == 2 && LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1);
    for (unsigned side = 0; side < count; side++) {
        const struct plan *target = &s->plans[cfg_find(s->cfg, LLVMGetSuccessor(branch, side))->number];
        LLVMValueRef taken = decides ? LLVMGetCondition(branch) : ir_bool(true);
        LLVMBuildStore(s->builder, decides && side == 1 ? LLVMBuildNot(s->builder, taken, "") : taken,
                       target->flag);
        unsigned i = 0;
        EACH_PHI (phi, LLVMGetSuccessor(branch, side))
            LLVMBuildStore(s->builder, ir_incoming(phi, block->llvm), target->variables->pdata[i++]);
    }
    LLVMInstructionEraseFromParent(branch);
}

static void replace_phis(struct structuriser *s, const struct cfg_block *block)
{
    LLVMValueRef first = ir_first_after_phis(block->llvm);
    unsigned i = 0;
    EACH_PHI (phi, block->llvm) {
        LLVMPositionBuilder(s->builder, block->llvm, first);
        ir_replace(phi, LLVMBuildLoad2(s->builder, LLVMTypeOf(phi),
                                       s->plans[block->number].variables->pdata[i++], ""));
    }
}

/* Notes what lies ahead of the threads that do not enter `node`, or do not stay. */
static void note_skippers(const struct structuriser *s, struct node *node, GHashTable *due)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, due);
    for (struct cfg_block *block; g_hash_table_iter_next(&each, (void **)&block, NULL);)
        if (block != &returned) {
            node->strands |= g_hash_table_contains(s->busy, block->llvm);
            node->masks_ahead |= s->masks_ahead[block->number];
        }
}

static void continue_in(struct structuriser *s, LLVMBasicBlockRef block)
{
    LLVMBasicBlockRef previous = LLVMGetInsertBlock(s->builder);
    if (previous && !LLVMGetBasicBlockTerminator(previous))
        LLVMBuildBr(s->builder, block);
    if (previous)
        LLVMMoveBasicBlockAfter(block, previous);
    LLVMPositionBuilderAtEnd(s->builder, block);
}

static void branch_on_flag(struct structuriser *s, struct node *node, const struct cfg_block *block)
{
    node->after = ir_append_block(s->c->unit.kernel, node->kind == NODE_IF ? "join" : "done");
    LLVMValueRef flag = LLVMBuildLoad2(s->builder, ir_int(1), s->plans[block->number].flag, "");
    LLVMBuildCondBr(s->builder, flag, block->llvm, node->after);
}

static void close_node(struct structuriser *s, struct node *parent, struct node *node)
{
    node->last = LLVMGetInsertBlock(s->builder);
    continue_in(s, node->after);
    g_ptr_array_add(parent->body, node);
    add_block(parent, node->after);
}

static void place(struct structuriser *s, struct node *parent, struct cfg_block *block, GHashTable *due);

/* `due` is the set of blocks that the threads here may be bound for. */
static void place_all(struct structuriser *s, struct node *parent, const GPtrArray *blocks, GHashTable *due)
{
    for (unsigned i = 0; i < blocks->len; i++) {
        struct cfg_block *block = blocks->pdata[i];
        g_hash_table_remove(due, block);
        if (g_hash_table_size(due) == 0) {
            place(s, parent, block, due);
            continue;
        }
        struct node *guard = node_new(NODE_IF);
        guard->before = LLVMGetInsertBlock(s->builder);
        note_skippers(s, guard, due);
        branch_on_flag(s, guard, block);
        place(s, guard, block, due);
        close_node(s, parent, guard);
    }
}

static void place_block(struct structuriser *s, struct node *parent, struct cfg_block *block, GHashTable *due)
{
    continue_in(s, block->llvm);
    add_block(parent, block->llvm);
    for (unsigned i = 0; i < block->successors->len; i++)
        g_hash_table_add(due, block->successors->pdata[i]);
    if (block->successors->len == 0)
        g_hash_table_add(due, &returned);
    place_all(s, parent, s->plans[block->number].children, due);
}

static void place_loop(struct structuriser *s, struct node *parent, struct cfg_block *header, GHashTable *due)
{
    struct node *loop = node_new(NODE_LOOP);
    loop->before = LLVMGetInsertBlock(s->builder);
    loop->block = header->llvm;
    loop->takes_turns = s->plans[header->number].takes_turns;
    place_block(s, loop, header, due);
    g_hash_table_remove(due, header);
    note_skippers(s, loop, due);
    branch_on_flag(s, loop, header);
    close_node(s, parent, loop);
    place_all(s, parent, s->plans[header->number].sequels, due);
}

static void place(struct structuriser *s, struct node *parent, struct cfg_block *block, GHashTable *due)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    (block->loop == block ? place_loop : place_block)(s, parent, block, own);
    GHashTableIter each;
    g_hash_table_iter_init(&each, own);
    for (void *target; g_hash_table_iter_next(&each, &target, NULL);)
        g_hash_table_add(due, target);
}

void structurise(struct vectoriser *v)
{
    spell_pointers(v->c);
    EACH_INSTRUCTION_OF (instruction, v->c->unit.kernel)
        if (primitive_kind(instruction) == KIND_BLOCK)
            ir_split_before(instruction);
    unit_optimise(&v->c->unit, "function(loop-simplify,lcssa)");
    number_exchanges(v);
    v->unstructured =
        v->c->traits.barriers || v->c->traits.warp_operations ? LLVMCloneModule(v->c->unit.module) : NULL;

    /* Threads on their way out must get there before the others pass a barrier, so barriers come last. */
    g_autoptr(GHashTable) late = find_blocks_before(v->c, false);
    g_autoptr(GHashTable) busy = find_blocks_before(v->c, true);
    g_autoptr(Cfg) cfg = cfg_new(v->c->unit.kernel, late);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autofree uint64_t *masks_ahead = find_masks_ahead(v, cfg);
    struct structuriser s = {
        .c = v->c, .cfg = cfg, .busy = busy, .masks_ahead = masks_ahead, .builder = builder};
    make_plans(&s);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        replace_branch(&s, cfg_at(cfg, n));
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        replace_phis(&s, cfg_at(cfg, n));

    struct node *root = node_new(NODE_SPAN);
    g_autoptr(GHashTable) due = g_hash_table_new(NULL, NULL);
    LLVMClearInsertionPosition(builder);
    place(&s, root, cfg_at(cfg, 0), due);
    LLVMBuildRetVoid(builder);
    unit_optimise(&v->c->unit, "function(mem2reg,dce,lcssa)");
    summarise(root);
    v->tree = root;
}
