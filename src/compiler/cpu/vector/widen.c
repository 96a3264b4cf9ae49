/* Replaces the kernel with a function that runs a run of blocks, one batch after another, and lays out its
 * scratch memory. Each value becomes the few scalars or vectors that its shape calls for, and each divergent
 * branch a mask:
 *
 *     if (t < n) out[t] = in[t];
 *
 * becomes, for each gang, and with a load and a store for each piece,
 *
 *     mask = <t, t + 1, ...> < n
 *     if (all(mask)) store(out + t, load(in + t));
 *     else if (any(mask)) masked_store(out + t, masked_load(in + t, mask), mask);
 *
 * That is whole-function vectorisation (Karrenberg and Hack, "Whole-Function Vectorization", 2011). The work
 * goes from batch.c for the regions, through control.c for the branches within one, to operations.c for each
 * instruction.
 *
 * Needs: the layout, the regions and the shapes. */
#include "compiler/cpu/vector/widener.h"

enum { PADDING = ABI_SCRATCH_ALIGNMENT }; /* round each kind of memory, so that a vector may overhang it */

static LLVMValueRef divide_up(LLVMBuilderRef builder, LLVMValueRef whole, unsigned part)
{
    return LLVMBuildUDiv(builder, LLVMBuildNSWAdd(builder, whole, ir_int32(part - 1), ""), ir_int32(part),
                         "");
}

static LLVMValueRef count_columns(struct widener *w)
{
    if (!block_is_dynamic(w->c))
        return ir_int32(w->v->layout.columns);
    LLVMValueRef threads = ir_int32(1);
    for (unsigned axis = 0; axis < 3; axis++)
        threads = LLVMBuildMul(w->builder, threads, load_block_side(w->builder, w->launch, axis), "");
    return divide_up(w->builder, threads, w->size);
}

/* The wide function's parameters, after the kernel's own. */
enum { LAUNCH, SHARED, LOCALS, PROGRESS, BLOCK_X, BLOCK_Y, BLOCK_Z, COUNT, EXTRA_PARAMETERS };

static void emit_batches(struct batch *batch, const LLVMValueRef *extra)
{
    struct widener *w = &batch->w;
    const struct layout *l = &w->v->layout;
    w->launch = extra[LAUNCH];
    batch->locals = extra[LOCALS];
    batch->columns = count_columns(w);
    w->primitives[PRIMITIVE_shared] = extra[SHARED];
    w->primitives[PRIMITIVE_progress] = extra[PROGRESS];
    w->primitives[PRIMITIVE_block_y] = extra[BLOCK_Y];
    w->primitives[PRIMITIVE_block_z] = extra[BLOCK_Z];

    LLVMValueRef done = l->batch ? ir_open_loop(w->builder, "batches") : ir_int32(0);
    LLVMValueRef size = LLVMBuildNSWSub(w->builder, extra[COUNT], done, "");
    if (l->batch)
        size = ir_intrinsic(w->builder, "llvm.umin", TYPES(ir_int(32)), VALUES(size, ir_int32(l->batch)));
    w->primitives[PRIMITIVE_batch_size] = size;
    w->primitives[PRIMITIVE_block_x] = LLVMBuildNSWAdd(w->builder, extra[BLOCK_X], done, "block");
    batch->blocks = l->batch == l->fused ? ir_int32(1) : divide_up(w->builder, size, l->fused);
    widen_batch(batch);
    if (l->batch)
        ir_close_loop(w->builder, done, l->batch, extra[COUNT]);
    write_back_deferred(w);
    if (w->streams)
        machine_drain_stores(&w->c->machine, w->builder);
    LLVMBuildRetVoid(w->builder);
}

static void add_entry(struct compilation *c, uint64_t local_bytes)
{
    LLVMTypeRef number = ir_int(32);
    LLVMValueRef entry =
        ir_declare(c->unit.module, "heddle.run_blocks", ir_void(),
                   TYPES(ir_pointer(), ir_pointer(), ir_pointer(), number, number, number, number));
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, ir_append_block(entry, ""));
    unsigned own = LLVMCountParams(c->unit.kernel) - EXTRA_PARAMETERS;
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, own + EXTRA_PARAMETERS);
    LLVMValueRef *extra = arguments + own;
    uint64_t shared_at = PADDING + (local_bytes ? ir_round_up(local_bytes, PADDING) + PADDING : 0);
    extra[LAUNCH] = LLVMGetParam(entry, 0);
    extra[LOCALS] = ir_offset(builder, LLVMGetParam(entry, 1), ir_int64(PADDING));
    extra[SHARED] = ir_offset(builder, LLVMGetParam(entry, 1), ir_int64((int64_t)shared_at));
    for (unsigned i = 0; i <= COUNT - PROGRESS; i++)
        extra[PROGRESS + i] = LLVMGetParam(entry, 2 + i);
    unpack_arguments(c, builder, extra[LAUNCH], arguments, own);
    ir_call(builder, c->unit.kernel, arguments, own + EXTRA_PARAMETERS);
    LLVMBuildRetVoid(builder);
    c->result.shared_offset = shared_at;
    c->result.scratch_bytes = shared_at + (c->result.batch * (c->shared_bytes + PADDING)) + PADDING;
}

/* Now that one stream of instructions is the whole block, nothing else writes to what only it can reach. */
static LLVMValueRef add_wide_function(struct compilation *c, bool owns_arguments, LLVMValueRef *extra)
{
    LLVMTypeRef pointer = ir_pointer(), number = ir_int(32);
    unsigned own = LLVMCountParams(c->unit.kernel);
    LLVMValueRef function = redeclare_function(
        c->unit.kernel, TYPES(pointer, pointer, pointer, pointer, number, number, number, number));
    for (unsigned i = 0; i < own + EXTRA_PARAMETERS; i++) {
        if (ir_is(LLVMGetParam(function, i), LLVMPointerTypeKind) && (i >= own || owns_arguments))
            ir_add_attribute(function, i + 1, "noalias", 0);
        if (i >= own)
            extra[i - own] = LLVMGetParam(function, i);
    }
    ir_add_attribute(function, own + SHARED + 1, "align", ABI_SCRATCH_ALIGNMENT);
    return function;
}

/* What the widener relied on in the scalar kernel need not hold for the wide one. */
static void lift_invariants(struct unit *unit)
{
    unit_permit(unit, is_unprepared);
    unit_permit(unit, reads_thread_index);
    unit_permit(unit, is_alloca);
    unit_permit(unit, has_narrow_index);
}

void widen(struct vectoriser *v)
{
    struct compilation *c = v->c;
    const struct layout *l = &v->layout;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) parts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) slots = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          groups = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          transpositions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) caches = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) defined = g_ptr_array_new(), deferred = g_ptr_array_new();
    LLVMValueRef extra[EXTRA_PARAMETERS] = {0};
    bool owns_arguments = claim_arguments(c);
    struct batch batch = {.w = {.c = c,
                                .v = v,
                                .lanes = l->lanes,
                                .size = l->size,
                                .pieces = l->size / l->lanes,
                                .function = add_wide_function(c, owns_arguments, extra),
                                .owns_arguments = owns_arguments,
                                .builder = builder,
                                .parts = parts,
                                .defined = defined,
                                .slots = slots,
                                .deferred = deferred,
                                .caches = caches,
                                .groups = groups,
                                .transpositions = transpositions}};
    batch.keeps_locals = v->tree->body->len > 1;
    for (unsigned i = 0; i < LLVMCountParams(c->unit.kernel); i++)
        *define(&batch.w, LLVMGetParam(c->unit.kernel, i)) = LLVMGetParam(batch.w.function, i);
    LLVMPositionBuilderAtEnd(builder, new_block(&batch.w, ""));
    lay_out_slots(&batch.w);
    emit_batches(&batch, extra);

    LLVMDeleteFunction(c->unit.kernel);
    c->unit.kernel = batch.w.function;
    lift_invariants(&c->unit);
    c->result.executor = ABI_VECTOR;
    add_entry(c, v->local_bytes * (batch.keeps_locals ? gangs_in_batch(l) : 1));
    g_autofree char *summary = g_strdup_printf(
        "vector executor, %s: %u thread%s at a time, %" PRIu64 " bytes kept across barriers\n",
        c->machine.name, l->size, l->size == 1 ? "" : "s", v->kept_bytes / MAX(l->batch, 1));
    g_string_prepend(c->report, summary);
}
