/* Emits the function that runs a run of blocks: a loop over teams, the ifs and loops that a team goes through
 * together, and for each span a loop over the team's gangs.
 *
 * Where such an if or loop has a condition that differs among threads, each gang keeps its mask in a slot,
 * and the team goes in if any gang does. A span ends by writing the slots of the phis and the mask that come
 * next. */
#include "compiler/vector/widener.h"

enum {
    MAX_DEPTH = 8,
    MAX_UNROLLED = 1000,             /* scalar instructions times all the pieces of a block */
    MAX_EMITTED = 2500,              /* likewise, in all spans so far */
    PADDING = ABI_SCRATCH_ALIGNMENT, /* round each kind of memory, so that a vector may overhang it */
};

/* The threads that are in a team's if or loop. */
struct level {
    const struct node *node;
    LLVMValueRef masks; /* slots; NULL if they are all in */
    unsigned varies;
    LLVMValueRef goes; /* a variable: some thread goes in, or round again */
};

struct team {
    struct widener w;
    LLVMValueRef members, columns, locals;
    bool keeps_locals;
};

struct span {
    const struct node *node;
    const struct level *level;
    const struct level
        *next; /* the one that follows it, or NULL if it is the last of its level or meets a barrier */
    bool is_last, is_unrolled;
};

/* All are read before any is written, as one phi may take another's value. */
static void write_phis(struct widener *w, LLVMBasicBlockRef const *blocks, unsigned count,
                       LLVMBasicBlockRef from, LLVMBasicBlockRef blended)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (unsigned pass = 0, i = 0; pass < 2 * count; pass++)
        EACH_PHI (phi, blocks[pass % count]) {
            const struct shape *shape = shape_of(w->v, phi);
            bool blends = blocks[pass % count] == blended && w->mask.varies && shape->depends & BY_THREAD;
            if (g_hash_table_lookup(w->v->kept, phi) != phi || shape_is_constant(shape))
                continue;
            EACH_PART(t, w, shape)
            {
                if (pass >= count) {
                    slot_store(w, phi, t, parts->pdata[i++]);
                    continue;
                }
                LLVMValueRef part = part_value(w, ir_incoming(phi, from), shape, t);
                g_ptr_array_add(parts,
                                blends ? blend(w, &w->mask, shape, t, part, slot_load(w, phi, t)) : part);
            }
        }
}

static void decide(struct widener *w, const struct level *level, LLVMValueRef condition)
{
    LLVMValueRef goes = NULL;
    if (level->masks) {
        struct mask mask = mask_where(w, condition);
        LLVMBuildStore(w->builder, mask_bits(w, &mask), gang_slot(w, level->masks));
        goes = LLVMBuildOr(w->builder, LLVMBuildLoad2(w->builder, ir_int(1), level->goes, ""),
                           mask_any(w, &mask), "");
    }
    LLVMBuildStore(w->builder, goes ? goes : lane_value(w, condition, 0), level->goes);
}

static bool has_own_masks(const struct level *inner, const struct level *outer)
{
    return inner->masks != outer->masks;
}

static void run_gang_under(struct widener *w, const struct span *span, struct mask mask)
{
    w->mask = mask;
    widen_body(w, span->node);
    const struct node *next = span->next ? span->next->node : NULL,
                      *ending = span->is_last ? span->level->node : NULL;
    const struct level *deciding = next                                  ? span->next
                                   : ending && ending->kind == NODE_LOOP ? span->level
                                                                         : NULL;
    if (deciding) {
        struct level level = *deciding;
        if (!shape_of(w->v, node_condition(level.node))->varies)
            level.masks = NULL;
        decide(w, &level, next && next->kind == NODE_LOOP ? ir_bool(true) : node_condition(level.node));
    }
    if (next)
        write_phis(w, next->kind == NODE_IF ? &next->after : &next->block, 1, next->before, NULL);
    else if (ending)
        write_phis(w, (LLVMBasicBlockRef[]){ending->after, ending->block}, ending->kind == NODE_IF ? 1 : 2,
                   ending->last, ending->after);
}

static void run_gang(struct widener *w, const struct span *span)
{
    unsigned defined = w->defined->len;
    if (!span->level->masks) {
        run_gang_under(w, span, mask_full(w));
        forget_since(w, defined);
        return;
    }
    LLVMValueRef bits = LLVMBuildLoad2(w->builder, ir_int(w->size), gang_slot(w, span->level->masks), "mask");
    if (span->next && has_own_masks(span->next, span->level))
        LLVMBuildStore(w->builder, LLVMConstNull(ir_int(w->size)), gang_slot(w, span->next->masks));
    LLVMBasicBlockRef done = new_block(w, "gang.done");
    struct guard guard;
    if (!span->level->varies || claim_full_version(w, span->node)) {
        guard_open(w, &guard,
                   LLVMBuildICmp(w->builder, LLVMIntEQ, bits, LLVMConstAllOnes(ir_int(w->size)), "all"));
        run_gang_under(w, span, mask_full(w));
        guard_close(w, &guard, done);
    }
    if (span->level->varies) {
        guard_open(w, &guard, LLVMBuildIsNotNull(w->builder, bits, "any"));
        struct mask mask = mask_from_bits(w, bits, span->level->varies);
        mask.occupied = true;
        run_gang_under(w, span, mask);
        guard_close(w, &guard, done);
    }
    LLVMBuildBr(w->builder, done);
    LLVMPositionBuilderAtEnd(w->builder, done);
}

static void name_gang(struct team *team)
{
    struct widener *w = &team->w;
    const struct layout *l = &w->v->layout;
    w->gang = LLVMBuildNSWMul(w->builder, w->primitives[PRIMITIVE_gang_member], ir_int32(l->rows), "");
    w->gang = LLVMBuildNSWAdd(w->builder, w->gang, w->primitives[PRIMITIVE_gang_row], "");
    w->gang = LLVMBuildNSWMul(w->builder, w->gang, ir_int32(l->columns), "");
    w->gang = LLVMBuildNSWAdd(w->builder, w->gang, w->primitives[PRIMITIVE_gang_column], "gang");
    int64_t bytes = team->keeps_locals ? (int64_t)w->v->local_bytes : 0;
    w->primitives[PRIMITIVE_gang_memory] = ir_step_by(w->builder, team->locals, w->gang, bytes);
}

/* Rows come outermost, so that a row runs on through the team's blocks as it does in memory. */
static void run_gangs(struct team *team, const struct span *span, unsigned depth)
{
    static const enum primitive counters[] = {PRIMITIVE_gang_row, PRIMITIVE_gang_member,
                                              PRIMITIVE_gang_column};
    struct widener *w = &team->w;
    if (depth == G_N_ELEMENTS(counters)) {
        name_gang(team);
        run_gang(w, span);
        return;
    }
    LLVMValueRef count = depth == 0   ? ir_int32(w->v->layout.rows)
                         : depth == 1 ? team->members
                                      : team->columns;
    if (count == ir_int32(1) || span->is_unrolled) {
        for (unsigned i = 0; i < LLVMConstIntGetZExtValue(count); i++) {
            w->primitives[counters[depth]] = ir_int32(i);
            run_gangs(team, span, depth + 1);
        }
        return;
    }
    LLVMValueRef counter = w->primitives[counters[depth]] = ir_open_loop(w->builder, "gangs");
    run_gangs(team, span, depth + 1);
    ir_close_loop(w->builder, counter, 1, count);
}

static bool follows_from_place(LLVMValueRef value, unsigned depth)
{
    enum primitive primitive = primitive_of(value);
    if (LLVMIsAConstant(value) || (primitive >= PRIMITIVE_gang_lane && primitive <= PRIMITIVE_gang_row))
        return true;
    if (depth == MAX_DEPTH ||
        !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAICmpInst(value)))
        return false;
    EACH_OPERAND (i, value)
        if (!follows_from_place(LLVMGetOperand(value, i), depth + 1))
            return false;
    return true;
}

/* With the gangs written out, a test of threadIdx is a constant, and the gangs that fail it cost nothing. */
static bool deserves_unrolling(struct widener *w, const struct node *span)
{
    const struct layout *l = &w->v->layout;
    unsigned gangs = l->rows * l->columns;
    if (!w->c->traits.barriers || l->team != 1 || layout_is_open(w->c) || span->loops ||
        span->size * gangs * w->pieces > MAX_UNROLLED || w->emitted > MAX_EMITTED)
        return false;
    EACH_NODE (node, span->body)
        if (node->kind == NODE_IF && shape_of(w->v, node_condition(node))->depends & BY_GANG &&
            follows_from_place(node_condition(node), 0))
            return true;
    return false;
}

static void emit_span(struct team *team, struct span *span)
{
    struct widener *w = &team->w;
    span->is_unrolled = deserves_unrolling(w, span->node);
    const struct level *deciding = span->next ? span->next : span->is_last ? span->level : NULL;
    if (deciding)
        LLVMBuildStore(w->builder, ir_bool(false), deciding->goes);
    LLVMBasicBlockRef start = new_block(w, "span");
    w->span_entry = LLVMGetInsertBlock(w->builder);
    LLVMBuildBr(w->builder, start);
    LLVMPositionBuilderAtEnd(w->builder, start);
    run_gangs(team, span, 0);
}

static struct level level_of(struct widener *w, const struct node *node, const struct level *outer)
{
    struct level level = {node, outer->masks, outer->varies, ir_local(w->function, ir_int(1), "goes")};
    unsigned varies = shape_of(w->v, node_condition(node))->varies;
    if (varies) {
        level.masks = add_gang_slots(w, ir_int(w->size), "masks");
        level.varies |= varies & BY_THREAD;
    }
    return level;
}

static void emit_level(struct team *team, const struct node *parent, const struct level *level);

static void emit_nested(struct team *team, const struct level *level)
{
    struct widener *w = &team->w;
    LLVMBasicBlockRef body = new_block(w, "team"), done = new_block(w, "team.done");
    LLVMBuildCondBr(w->builder, LLVMBuildLoad2(w->builder, ir_int(1), level->goes, ""), body, done);
    LLVMPositionBuilderAtEnd(w->builder, body);
    emit_level(team, level->node, level);
    if (level->node->kind == NODE_LOOP)
        LLVMBuildCondBr(w->builder, LLVMBuildLoad2(w->builder, ir_int(1), level->goes, ""), body, done);
    else
        LLVMBuildBr(w->builder, done);
    LLVMMoveBasicBlockAfter(done, LLVMGetInsertBlock(w->builder));
    LLVMPositionBuilderAtEnd(w->builder, done);
}

static void emit_level(struct team *team, const struct node *parent, const struct level *level)
{
    for (unsigned i = 0; i < parent->body->len; i++) {
        struct span span = {parent->body->pdata[i], level, NULL, i + 1 == parent->body->len, false};
        const struct node *following = span.is_last ? NULL : parent->body->pdata[i + 1];
        if (!following || following->kind == NODE_SPAN) {
            emit_span(team, &span);
            continue;
        }
        const struct level nested = level_of(&team->w, following, level);
        span.next = &nested;
        emit_span(team, &span);
        emit_nested(team, &nested);
        i++;
    }
}

static LLVMValueRef divide_up(LLVMBuilderRef builder, LLVMValueRef whole, unsigned part)
{
    return LLVMBuildUDiv(builder, LLVMBuildNSWAdd(builder, whole, ir_int32(part - 1), ""), ir_int32(part),
                         "");
}

static LLVMValueRef count_columns(struct widener *w)
{
    if (!layout_is_open(w->c))
        return ir_int32(w->v->layout.columns);
    LLVMValueRef threads = ir_int32(1);
    for (unsigned axis = 0; axis < 3; axis++)
        threads = LLVMBuildMul(w->builder, threads, load_block_side(w->builder, w->launch, axis), "");
    return divide_up(w->builder, threads, w->size);
}

enum { LAUNCH, SHARED, LOCALS, BLOCK_X, BLOCK_Y, BLOCK_Z, COUNT, EXTRA_PARAMETERS };

static void emit_teams(struct team *team, const LLVMValueRef *extra)
{
    struct widener *w = &team->w;
    const struct layout *l = &w->v->layout;
    w->launch = extra[LAUNCH];
    team->locals = extra[LOCALS];
    team->columns = count_columns(w);
    w->primitives[PRIMITIVE_shared] = extra[SHARED];
    w->primitives[PRIMITIVE_block_y] = extra[BLOCK_Y];
    w->primitives[PRIMITIVE_block_z] = extra[BLOCK_Z];

    LLVMValueRef done = l->team ? ir_open_loop(w->builder, "teams") : ir_int32(0);
    LLVMValueRef size = LLVMBuildNSWSub(w->builder, extra[COUNT], done, "");
    if (l->team)
        size = ir_intrinsic(w->builder, "llvm.umin", TYPES(ir_int(32)), VALUES(size, ir_int32(l->team)));
    w->primitives[PRIMITIVE_team_size] = size;
    w->primitives[PRIMITIVE_block_x] = LLVMBuildNSWAdd(w->builder, extra[BLOCK_X], done, "block");
    team->members = l->team == l->fused ? ir_int32(1) : divide_up(w->builder, size, l->fused);
    emit_level(team, w->v->tree, &(struct level){.goes = ir_local(w->function, ir_int(1), "")});
    if (l->team)
        ir_close_loop(w->builder, done, l->team, extra[COUNT]);
    settle_tallies(w);
    if (w->streams)
        machine_drain_stores(w->builder);
    LLVMBuildRetVoid(w->builder);
}

static void add_entry(struct compilation *c, uint64_t local_bytes)
{
    LLVMTypeRef number = ir_int(32);
    LLVMValueRef entry = ir_declare(c->module, "heddle.run_blocks", ir_void(),
                                    TYPES(ir_pointer(), ir_pointer(), number, number, number, number));
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, ir_append_block(entry, ""));
    unsigned own = LLVMCountParams(c->kernel) - EXTRA_PARAMETERS;
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, own + EXTRA_PARAMETERS);
    LLVMValueRef *extra = arguments + own;
    uint64_t shared_at = PADDING + (local_bytes ? ir_round_up(local_bytes, PADDING) + PADDING : 0);
    extra[LAUNCH] = LLVMGetParam(entry, 0);
    extra[LOCALS] = ir_offset(builder, LLVMGetParam(entry, 1), ir_int64(PADDING));
    extra[SHARED] = ir_offset(builder, LLVMGetParam(entry, 1), ir_int64((int64_t)shared_at));
    for (unsigned i = 0; i <= COUNT - BLOCK_X; i++)
        extra[BLOCK_X + i] = LLVMGetParam(entry, 2 + i);
    unpack_arguments(c, builder, extra[LAUNCH], arguments, own);
    ir_call(builder, c->kernel, arguments, own + EXTRA_PARAMETERS);
    LLVMBuildRetVoid(builder);
    c->result.scratch_bytes = shared_at + (c->result.team * (c->shared_bytes + PADDING)) + PADDING;
}

/* Now that one stream of instructions is the whole block, nothing else writes to what only it can reach. */
static LLVMValueRef add_wide_function(struct compilation *c, LLVMValueRef *extra)
{
    LLVMTypeRef pointer = ir_pointer(), number = ir_int(32);
    unsigned own = LLVMCountParams(c->kernel);
    bool owns_arguments = kernel_owns_arguments(c);
    LLVMValueRef function =
        succeed_function(c->kernel, TYPES(pointer, pointer, pointer, number, number, number, number));
    for (unsigned i = 0; i < own + EXTRA_PARAMETERS; i++) {
        if (ir_is(LLVMGetParam(function, i), LLVMPointerTypeKind) && (i >= own || owns_arguments))
            ir_add_attribute(function, i + 1, "noalias", 0);
        if (i >= own)
            extra[i - own] = LLVMGetParam(function, i);
    }
    ir_add_attribute(function, own + SHARED + 1, "align", ABI_SCRATCH_ALIGNMENT);
    return function;
}

void widen(struct compilation *c)
{
    struct vectoriser *v = c->vectoriser;
    const struct layout *l = &v->layout;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) parts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL),
                          bundles = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) defined = g_ptr_array_new(), tallied = g_ptr_array_new();
    LLVMValueRef extra[EXTRA_PARAMETERS] = {0};
    struct team team = {.w = {.c = c,
                              .v = v,
                              .lanes = l->lanes,
                              .size = l->size,
                              .pieces = l->size / l->lanes,
                              .function = add_wide_function(c, extra),
                              .builder = builder,
                              .parts = parts,
                              .defined = defined,
                              .slots = slots,
                              .tallied = tallied,
                              .bundles = bundles}};
    unsigned gangs = l->team / l->fused * l->rows * l->columns;
    team.keeps_locals = v->tree->body->len > 1;
    for (unsigned i = 0; i < LLVMCountParams(c->kernel); i++)
        *define(&team.w, LLVMGetParam(c->kernel, i)) = LLVMGetParam(team.w.function, i);
    LLVMPositionBuilderAtEnd(builder, new_block(&team.w, ""));
    emit_teams(&team, extra);

    LLVMDeleteFunction(c->kernel);
    c->kernel = team.w.function;
    c->result.executor = ABI_VECTOR;
    add_entry(c, v->local_bytes * (team.keeps_locals ? gangs : 1));
    g_autofree char *summary = g_strdup_printf(
        "vector executor, %s: %u thread%s at a time, %" PRIu64 " bytes kept across barriers\n",
        c->machine.name, l->size, l->size == 1 ? "" : "s", v->kept_bytes / MAX(l->team, 1));
    g_string_prepend(c->report, summary);
}
