/* Rewrites any reducible control flow as nested one-armed ifs and do-while loops, and describes it as a tree
 * of nodes. Values that outlive an if or a loop go through phis after it, and each barrier or yield begins a
 * block.
 *
 *     if (c) A; else B;             becomes   if (c) A;  if (!c) B;
 *     do { if (x) break; A; }       becomes   do { again = false; if (!x) { A; again = y; } }
 *     while (y);                              while (again);
 *
 * Every block gets a flag that says "this thread goes here next". A block is followed by those that it
 * dominates, in reverse postorder, each under an if on its flag, unless nothing else can be next. The flags
 * and the phis are variables until mem2reg makes values of them again.
 *
 * LLVM's structurizecfg would not do: it routes values through phis that look divergent though they are not,
 * and it cannot be asked to put barriers last.
 *
 * Needs: no switch, and reducible control flow. */
#include "compiler/core/cfg.h"
#include "compiler/core/floats.h"
#include "compiler/cpu/vector/vectoriser.h"

/* What is to be placed in and after one block of the original. */
struct placement {
    GPtrArray *children; /* the blocks nested in this one */
    GPtrArray *sequels;  /* those that follow the loop that it heads */
    GPtrArray *exits;    /* of that loop */
    LLVMValueRef flag;
    GPtrArray *variables; /* one for each phi */
    bool is_breadth_first;
};

struct structuriser {
    struct compilation *c;
    struct cfg *cfg;
    struct placement *placements; /* by block number */
    GHashTable *before_effects;   /* blocks from which a thread can still do something that others see */
    const uint64_t *masks_ahead;  /* by block number */
    LLVMBuilderRef builder;
};

/* Among the blocks that threads are bound for, this stands for those that have returned. */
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
    parent->is_breadth_first |= child->is_breadth_first;
}

LLVMValueRef node_condition(const struct node *node)
{
    return LLVMGetCondition(LLVMGetBasicBlockTerminator(node->kind == NODE_IF ? node->before : node->last));
}

bool starts_with_barrier(LLVMBasicBlockRef block)
{
    return primitive_of(LLVMGetFirstInstruction(block)) == PRIMITIVE_barrier;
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
    node->is_breadth_first = node->has_barrier;
}

static bool is_seen_by_others(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) ? !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1))
                                         : is_call_with_effects(instruction);
}

/* Those from which a thread can reach a barrier, or with `effects_too` anything that other threads see. */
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
    g_ptr_array_add(
        left ? s->placements[left->number].sequels : s->placements[block->dominator->number].children, block);

    for (unsigned i = 0; i < block->predecessors->len; i++) {
        const struct cfg_block *from = block->predecessors->pdata[i];
        for (const struct cfg_block *loop = from->loop; loop && !cfg_in_loop(block, loop); loop = loop->outer)
            g_ptr_array_add(s->placements[loop->number].exits, block);
    }
}

static void find_placements(struct structuriser *s)
{
    LLVMValueRef kernel = s->c->unit.kernel;
    s->placements = g_new(struct placement, s->cfg->blocks->len);
    for (unsigned n = 0; n < s->cfg->blocks->len; n++) {
        struct cfg_block *block = cfg_at(s->cfg, n);
        s->placements[n] = (struct placement){g_ptr_array_new(), g_ptr_array_new(),
                                              g_ptr_array_new(), ir_local(kernel, ir_int(1), "pending"),
                                              g_ptr_array_new(), loop_is_breadth_first(block->llvm)};
        EACH_PHI (phi, block->llvm)
            g_ptr_array_add(s->placements[n].variables, ir_local(kernel, LLVMTypeOf(phi), ir_name(phi)));
        if (n > 0)
            find_parent(s, block);
    }
}

/* Forgetting the variables too keeps stale values out of the phis that mem2reg makes. */
static void forget(struct structuriser *s, const struct cfg_block *block)
{
    const struct placement *placement = &s->placements[block->number];
    LLVMBuildStore(s->builder, ir_bool(false), placement->flag);
    for (unsigned i = 0; i < placement->variables->len; i++)
        LLVMBuildStore(s->builder, LLVMGetPoison(LLVMGetAllocatedType(placement->variables->pdata[i])),
                       placement->variables->pdata[i]);
}

static void forget_all(struct structuriser *s, const GPtrArray *blocks)
{
    for (unsigned i = 0; i < blocks->len; i++)
        forget(s, blocks->pdata[i]);
}

/* Ends the block with stores that say where the thread goes, and with what. */
static void replace_branch(struct structuriser *s, const struct cfg_block *block)
{
    const struct placement *placement = &s->placements[block->number];
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->llvm);
    ir_before(s->builder, branch);
    if (block->loop == block)
        forget(s, block);
    forget_all(s, placement->children);
    forget_all(s, placement->sequels);
    forget_all(s, placement->exits);

    unsigned count = LLVMGetNumSuccessors(branch);
    bool decides = count == 2 && LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1);
    for (unsigned side = 0; side < count; side++) {
        const struct placement *target =
            &s->placements[cfg_find(s->cfg, LLVMGetSuccessor(branch, side))->number];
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
                                       s->placements[block->number].variables->pdata[i++], ""));
    }
}

/* Notes what lies ahead of the threads that do not enter `node`, or do not stay. */
static void note_skippers(const struct structuriser *s, struct node *node, GHashTable *pending)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, pending);
    for (struct cfg_block *block; g_hash_table_iter_next(&each, (void **)&block, NULL);)
        if (block != &returned) {
            node->skippers_have_work |= g_hash_table_contains(s->before_effects, block->llvm);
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
    LLVMValueRef flag = LLVMBuildLoad2(s->builder, ir_int(1), s->placements[block->number].flag, "");
    LLVMBuildCondBr(s->builder, flag, block->llvm, node->after);
}

static void close_node(struct structuriser *s, struct node *parent, struct node *node)
{
    node->last = LLVMGetInsertBlock(s->builder);
    continue_in(s, node->after);
    g_ptr_array_add(parent->body, node);
    add_block(parent, node->after);
}

static void place(struct structuriser *s, struct node *parent, struct cfg_block *block, GHashTable *pending);

/* `pending` is the set of blocks that the threads here may be bound for. */
static void place_all(struct structuriser *s, struct node *parent, const GPtrArray *blocks,
                      GHashTable *pending)
{
    for (unsigned i = 0; i < blocks->len; i++) {
        struct cfg_block *block = blocks->pdata[i];
        g_hash_table_remove(pending, block);
        if (g_hash_table_size(pending) == 0) {
            place(s, parent, block, pending);
            continue;
        }
        struct node *guard = node_new(NODE_IF);
        guard->before = LLVMGetInsertBlock(s->builder);
        note_skippers(s, guard, pending);
        branch_on_flag(s, guard, block);
        place(s, guard, block, pending);
        close_node(s, parent, guard);
    }
}

static void place_block(struct structuriser *s, struct node *parent, struct cfg_block *block,
                        GHashTable *pending)
{
    continue_in(s, block->llvm);
    add_block(parent, block->llvm);
    for (unsigned i = 0; i < block->successors->len; i++)
        g_hash_table_add(pending, block->successors->pdata[i]);
    if (block->successors->len == 0)
        g_hash_table_add(pending, &returned);
    place_all(s, parent, s->placements[block->number].children, pending);
}

static void place_loop(struct structuriser *s, struct node *parent, struct cfg_block *header,
                       GHashTable *pending)
{
    struct node *loop = node_new(NODE_LOOP);
    loop->before = LLVMGetInsertBlock(s->builder);
    loop->block = header->llvm;
    loop->is_breadth_first = s->placements[header->number].is_breadth_first;
    place_block(s, loop, header, pending);
    g_hash_table_remove(pending, header);
    note_skippers(s, loop, pending);
    branch_on_flag(s, loop, header);
    close_node(s, parent, loop);
    place_all(s, parent, s->placements[header->number].sequels, pending);
}

static void place(struct structuriser *s, struct node *parent, struct cfg_block *block, GHashTable *pending)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    (block->loop == block ? place_loop : place_block)(s, parent, block, own);
    GHashTableIter each;
    g_hash_table_iter_init(&each, own);
    for (void *target; g_hash_table_iter_next(&each, &target, NULL);)
        g_hash_table_add(pending, target);
}

void structurise(struct vectoriser *v)
{
    struct compilation *c = v->c;
    canonicalise_pointers(c);
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (primitive_kind(instruction) == KIND_BLOCK)
            ir_split_before(instruction);
    unit_optimise(&c->unit, "function(loop-simplify,lcssa)");
    number_warp_operations(v);
    v->unstructured =
        c->traits.barriers || c->traits.warp_operations ? LLVMCloneModule(c->unit.module) : NULL;

    /* Threads on their way out must get there before the others pass a barrier, so barriers come last. */
    g_autoptr(GHashTable) late = find_blocks_before(c, false);
    g_autoptr(GHashTable) before_effects = find_blocks_before(c, true);
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, late);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autofree uint64_t *masks_ahead = find_masks_ahead(v, cfg);
    struct structuriser s = {
        .c = c, .cfg = cfg, .before_effects = before_effects, .masks_ahead = masks_ahead, .builder = builder};
    find_placements(&s);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        replace_branch(&s, cfg_at(cfg, n));
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        replace_phis(&s, cfg_at(cfg, n));

    struct node *root = node_new(NODE_REGION);
    g_autoptr(GHashTable) pending = g_hash_table_new(NULL, NULL);
    LLVMClearInsertionPosition(builder);
    place(&s, root, cfg_at(cfg, 0), pending);
    LLVMBuildRetVoid(builder);
    unit_optimise(&c->unit, "function(mem2reg,dce,lcssa)");
    summarise(root);
    v->tree = root;
}
