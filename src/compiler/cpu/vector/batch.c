/* Emits the ifs and loops that a batch goes through together, and for each region a loop over the batch's
 * gangs.
 *
 * Where such an if or loop has a condition that differs among threads, each gang keeps its mask in a slot,
 * and the batch goes in if any gang does. A region ends by writing the slots of the phis and the mask
 * that come next. */
#include "compiler/cpu/vector/widener.h"

enum {
    MAX_VISITS = 16,
    MAX_UNROLLED = 1000, /* scalar instructions times all the pieces of a block */
    MAX_EMITTED = 2500,  /* scalar instructions times pieces, in all regions so far */
};

/* The threads that are in a batch's if or loop. */
struct level {
    const struct node *node;
    LLVMValueRef masks; /* slots; NULL if they are all in */
    unsigned varies;
    LLVMValueRef is_taken; /* a variable: some thread goes in, or round again */
};

struct region {
    const struct node *node;
    const struct level *level;
    const struct level *next; /* the if or loop that follows it, if any */
    bool is_last, is_unrolled;
};

/* With `blends`, inactive threads keep what the phi's slot holds. */
static void plan_writes(struct widener *w, GArray *writes, LLVMBasicBlockRef block, LLVMBasicBlockRef from,
                        bool blends)
{
    EACH_PHI (phi, block) {
        const struct shape *shape = shape_of(w->v, phi);
        if (g_hash_table_lookup(w->v->kept, phi) != phi || shape_is_constant(shape))
            continue;
        EACH_PART (t, w, shape) {
            struct slot_write write = {phi, part_value(w, ir_incoming(phi, from), shape, t), t};
            if (blends && w->mask.varies && shape->depends & BY_THREAD)
                write.part = blend(w, &w->mask, shape, t, write.part, slot_load(w, phi, t));
            g_array_append_val(writes, write);
        }
    }
}

static void decide(struct widener *w, const struct level *level, LLVMValueRef condition)
{
    if (!node_divergence(w->v, level->node)) {
        LLVMBuildStore(w->builder, lane_value(w, condition, 0), level->is_taken);
        return;
    }
    struct mask mask = mask_where(w, condition);
    LLVMBuildStore(w->builder, mask_bits(w, &mask), gang_slot(w, level->masks));
    LLVMValueRef others = LLVMBuildLoad2(w->builder, ir_int(1), level->is_taken, "");
    LLVMBuildStore(w->builder, LLVMBuildOr(w->builder, others, mask_any(w, &mask), ""), level->is_taken);
}

static void enter_level(struct widener *w, const struct level *level, GArray *writes)
{
    const struct node *node = level->node;
    decide(w, level, node->kind == NODE_IF ? node_condition(node) : ir_bool(true));
    plan_writes(w, writes, node->kind == NODE_IF ? node->after : node->block, node->before, false);
}

static void end_level(struct widener *w, const struct level *level, GArray *writes)
{
    const struct node *node = level->node;
    plan_writes(w, writes, node->after, node->last, true);
    if (node->kind == NODE_LOOP) {
        decide(w, level, node_condition(node));
        plan_writes(w, writes, node->block, node->last, false);
    }
}

static void run_gang_under(struct widener *w, const struct region *region, struct mask mask)
{
    w->mask = mask;
    widen_body(w, region->node);
    /* All phis are read before any is written, as one may take another's value. */
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(struct slot_write));
    if (region->next)
        enter_level(w, region->next, writes);
    else if (region->is_last && region->level->node)
        end_level(w, region->level, writes);
    slot_store_all(w, writes);
}

static void run_gang(struct widener *w, const struct region *region)
{
    unsigned defined = w->defined->len;
    if (!region->level->masks) {
        run_gang_under(w, region, mask_full(w));
        forget_since(w, defined);
        return;
    }
    LLVMValueRef bits =
        LLVMBuildLoad2(w->builder, ir_int(w->size), gang_slot(w, region->level->masks), "mask");
    if (region->next && region->next->masks != region->level->masks) /* in case this gang is inactive */
        LLVMBuildStore(w->builder, LLVMConstNull(ir_int(w->size)), gang_slot(w, region->next->masks));
    LLVMBasicBlockRef done = new_block(w, "gang.done");
    struct guard guard;
    if (!region->level->varies || claim_full_version(w, region->node)) {
        guard_open(w, &guard,
                   LLVMBuildICmp(w->builder, LLVMIntEQ, bits, LLVMConstAllOnes(ir_int(w->size)), "all"));
        run_gang_under(w, region, mask_full(w));
        guard_close(w, &guard, done);
    }
    if (region->level->varies) {
        guard_open(w, &guard, LLVMBuildIsNotNull(w->builder, bits, "any"));
        struct mask mask = mask_from_bits(w, bits, region->level->varies);
        mask.any_active = true;
        run_gang_under(w, region, mask);
        guard_close(w, &guard, done);
    }
    LLVMBuildBr(w->builder, done);
    LLVMPositionBuilderAtEnd(w->builder, done);
}

static void number_gang(struct batch *batch)
{
    struct widener *w = &batch->w;
    const struct layout *l = &w->v->layout;
    w->gang = LLVMBuildNSWMul(w->builder, w->primitives[PRIMITIVE_gang_block], ir_int32(l->rows), "");
    w->gang = LLVMBuildNSWAdd(w->builder, w->gang, w->primitives[PRIMITIVE_gang_row], "");
    w->gang = LLVMBuildNSWMul(w->builder, w->gang, ir_int32(l->columns), "");
    w->gang = LLVMBuildNSWAdd(w->builder, w->gang, w->primitives[PRIMITIVE_gang_column], "gang");
    int64_t bytes = batch->keeps_locals ? (int64_t)w->v->local_bytes : 0;
    w->primitives[PRIMITIVE_gang_memory] = ir_step_by(w->builder, batch->locals, w->gang, bytes);
}

/* Rows come outermost, so that a row runs on through the batch's blocks as it does in memory. */
static void run_gangs(struct batch *batch, const struct region *region, unsigned depth)
{
    static const enum primitive counters[] = {PRIMITIVE_gang_row, PRIMITIVE_gang_block,
                                              PRIMITIVE_gang_column};
    struct widener *w = &batch->w;
    if (depth == G_N_ELEMENTS(counters)) {
        number_gang(batch);
        run_gang(w, region);
        return;
    }
    LLVMValueRef count = depth == 0   ? ir_int32(w->v->layout.rows)
                         : depth == 1 ? batch->blocks
                                      : batch->columns;
    if (count == ir_int32(1) || region->is_unrolled) {
        for (unsigned i = 0; i < LLVMConstIntGetZExtValue(count); i++) {
            w->primitives[counters[depth]] = ir_int32(i);
            run_gangs(batch, region, depth + 1);
        }
        return;
    }
    LLVMValueRef counter = w->primitives[counters[depth]] = ir_open_loop(w->builder, "gangs");
    run_gangs(batch, region, depth + 1);
    ir_close_loop(w->builder, counter, 1, count);
}

static bool depends_only_on_position(LLVMValueRef value, unsigned *visits)
{
    enum primitive primitive = primitive_of(value);
    if (LLVMIsAConstant(value) || (primitive >= PRIMITIVE_gang_lane && primitive <= PRIMITIVE_gang_row))
        return true;
    if (++*visits > MAX_VISITS ||
        !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAICmpInst(value)))
        return false;
    EACH_OPERAND (i, value)
        if (!depends_only_on_position(LLVMGetOperand(value, i), visits))
            return false;
    return true;
}

/* With the gangs written out, a test of threadIdx is a constant, and the gangs that fail it cost nothing. */
static bool deserves_unrolling(struct widener *w, const struct node *region)
{
    const struct layout *l = &w->v->layout;
    unsigned gangs = l->rows * l->columns;
    if (!w->c->traits.barriers || l->batch != 1 || block_is_dynamic(w->c) || region->loops ||
        region->size * gangs * w->pieces > MAX_UNROLLED || w->emitted > MAX_EMITTED)
        return false;
    EACH_NODE (node, region->body)
        if (node->kind == NODE_IF && shape_of(w->v, node_condition(node))->depends & BY_GANG &&
            depends_only_on_position(node_condition(node), &(unsigned){0}))
            return true;
    return false;
}

static void emit_region(struct batch *batch, struct region *region)
{
    struct widener *w = &batch->w;
    g_assert(region->node->kind == NODE_REGION); /* one comes before each if and loop */
    region->is_unrolled = deserves_unrolling(w, region->node);
    const struct level *deciding = region->next ? region->next : region->is_last ? region->level : NULL;
    if (deciding)
        LLVMBuildStore(w->builder, ir_bool(false), deciding->is_taken);
    if (region->node->yields)
        call_service(w->builder, PRIMITIVE_yield, w->launch, VALUES(w->primitives[PRIMITIVE_progress]));
    LLVMBasicBlockRef start = new_block(w, "region");
    w->region_entry = LLVMGetInsertBlock(w->builder);
    LLVMBuildBr(w->builder, start);
    LLVMPositionBuilderAtEnd(w->builder, start);
    run_gangs(batch, region, 0);
}

static struct level level_of(struct widener *w, const struct node *node, const struct level *outer)
{
    struct level level = {node, outer->masks, outer->varies, ir_local(w->function, ir_int(1), "is_taken")};
    unsigned varies = node_divergence(w->v, node);
    if (varies) {
        level.masks = add_gang_slots(w, ir_int(w->size), "masks");
        level.varies |= varies & BY_THREAD;
    }
    return level;
}

static void emit_level(struct batch *batch, const struct node *parent, const struct level *level);

static void emit_nested(struct batch *batch, const struct level *level)
{
    struct widener *w = &batch->w;
    LLVMBasicBlockRef body = new_block(w, "batch"), done = new_block(w, "batch.done");
    LLVMBuildCondBr(w->builder, LLVMBuildLoad2(w->builder, ir_int(1), level->is_taken, ""), body, done);
    LLVMPositionBuilderAtEnd(w->builder, body);
    emit_level(batch, level->node, level);
    if (level->node->kind == NODE_LOOP)
        LLVMBuildCondBr(w->builder, LLVMBuildLoad2(w->builder, ir_int(1), level->is_taken, ""), body, done);
    else
        LLVMBuildBr(w->builder, done);
    LLVMMoveBasicBlockAfter(done, LLVMGetInsertBlock(w->builder));
    LLVMPositionBuilderAtEnd(w->builder, done);
}

static void emit_level(struct batch *batch, const struct node *parent, const struct level *level)
{
    for (unsigned i = 0; i < parent->body->len; i++) {
        struct region region = {parent->body->pdata[i], level, NULL, i + 1 == parent->body->len, false};
        const struct node *following = region.is_last ? NULL : parent->body->pdata[i + 1];
        if (!following || following->kind == NODE_REGION) {
            emit_region(batch, &region);
            continue;
        }
        const struct level nested = level_of(&batch->w, following, level);
        region.next = &nested;
        emit_region(batch, &region);
        emit_nested(batch, &nested);
        i++;
    }
}

void widen_batch(struct batch *batch)
{
    emit_level(batch, batch->w.v->tree,
               &(struct level){.is_taken = ir_local(batch->w.function, ir_int(1), "")});
}
