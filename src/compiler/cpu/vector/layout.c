/* Chooses how gangs cover a block and blocks a batch, and spells threadIdx, blockIdx and the lane in terms of
 * a thread's place in its gang. For blocks of 100 threads and gangs of 16:
 *
 *     %t = call i32 @__heddle_thread_x()
 *
 * becomes, in outline,
 *
 *     %t = gang_column() * 16 + gang_lane()
 *     %present = icmp ult i32 %t, 100
 *     br i1 %present, label %kernel, label %padding
 *
 * So the later passes know nothing of a block's dimensions: they see ordinary arithmetic, and an ordinary
 * branch around the kernel for the lanes that are padding. Narrow blocks that share nothing are fused, side
 * by side in one gang. If the kernel can tell where its warps begin, a gang is exactly a warp.
 *
 * Needs: the kernel's traits, and the request of plan.c. */
#include "compiler/core/cfg.h"
#include "compiler/cpu/vector/vectoriser.h"

enum {
    BATCH_THREADS = 4096, /* enough to cover a few pages at each step of a grid-stride loop */
    MAX_BATCH_SHARED_BYTES = 32 << 10,
    RUN_THREADS = 1024, /* in one row of a run, for the prefetchers to get going */
};

struct features {
    bool loops, uses_shared, uses_lane, has_locals;
};

static struct features find_features(struct compilation *c)
{
    struct features f = {0};
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        f.loops |= cfg_at(cfg, n)->loop != NULL;
        EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm) {
            f.uses_shared |= primitive_of(instruction) == PRIMITIVE_shared;
            f.uses_lane |= primitive_of(instruction) == PRIMITIVE_lane;
            f.has_locals |= LLVMIsAAllocaInst(instruction) != NULL;
        }
    }
    return f;
}

static unsigned power_of_two_above(unsigned number)
{
    return number <= 1 ? 1 : 1U << g_bit_storage(number - 1);
}

/* The longest side up to `most` that adds no more padding to `extent` than a side of `least` does. */
static unsigned fit_side(unsigned extent, unsigned least, unsigned most)
{
    unsigned side = least;
    while (2 * side <= most && ir_round_up(extent, 2ULL * side) == ir_round_up(extent, least))
        side *= 2;
    return side;
}

static unsigned divide_up(unsigned whole, unsigned part)
{
    return (whole + part - 1) / part;
}

/* `widest` is how far a gang should reach along a row before it takes in further rows. */
static void tile(struct layout *l, const uint16_t block[3], unsigned size, unsigned widest, bool may_fuse)
{
    unsigned along = block[l->transposed], across = (unsigned)block[!l->transposed] * block[2];
    if (may_fuse && along == power_of_two_above(along) && along < widest) {
        l->width = widest;
        l->fused = widest / along;
    } else {
        unsigned least = across == 1 ? l->lanes : MIN(power_of_two_above(along), l->lanes);
        l->width = fit_side(along, least, across == 1 ? size : MAX(widest, least));
    }
    unsigned height = fit_side(across, divide_up(l->lanes, l->width), size / l->width);
    l->size = l->width * height;
    l->columns = divide_up(along, l->width);
    l->rows = divide_up(across, height);
}

bool block_is_dynamic(const struct compilation *c)
{
    return !c->facts.block[0] || !c->facts.block[1] || !c->facts.block[2];
}

unsigned gangs_in_batch(const struct layout *layout)
{
    return layout->batch / layout->fused * layout->rows * layout->columns;
}

static unsigned batch_for_grid_stride(const struct compilation *c, unsigned threads)
{
    unsigned batch = power_of_two_above(divide_up(BATCH_THREADS, threads));
    while (batch > 1 && batch * c->shared_bytes > MAX_BATCH_SHARED_BYTES)
        batch /= 2;
    return batch;
}

static void choose_layout(struct vectoriser *v)
{
    struct compilation *c = v->c;
    const uint16_t *block = c->facts.block;
    const struct features f = find_features(c);
    const struct gang_request *request = &v->request;
    const struct traits *t = &c->traits;
    bool sees_warps = t->warp_operations || t->volatile_accesses || t->prints || f.uses_lane;
    bool independent = !t->barriers && !f.uses_shared && !t->prints;
    enum stride stride = t->prints ? STRIDE_NONE : mark_strided_loops(c);
    unsigned threads = block_is_dynamic(c) ? ABI_MAX_THREADS : (unsigned)block[0] * block[1] * block[2];
    unsigned size = sees_warps ? ABI_WARP_SIZE : MIN(request->pieces * c->machine.lanes, MAX_GANG);

    struct layout *l = &v->layout;
    *l = (struct layout){.lanes = c->machine.lanes, .size = size, .fused = 1, .rows = 1, .batch = 1};
    l->transposed = request->transposed;
    if (request->scalar && !sees_warps)
        l->lanes = l->size = size = 1;
    if (sees_warps || block_is_dynamic(c))
        l->columns = divide_up(threads, size);
    else if (request->transposed || request->tall)
        tile(l, block, size, request->tall ? l->lanes : MIN(size, 2 * l->lanes), false);
    else if (independent && !f.loops)
        tile(l, block, size, size, true);
    else if (independent && block[0] < l->lanes)
        tile(l, block, size, threads == block[0] ? size : l->lanes, true);
    else
        tile(l, block, size, MIN(size, 2 * l->lanes), false);

    /* With nothing to keep and nothing to reuse, the best order is that of memory: row by row through the
     * run. Blocks that wait must not share their barriers. */
    if (independent && !f.loops)
        l->batch = 0;
    else
        l->batch =
            MAX(l->fused,
                stride == STRIDE_GRID && !f.has_locals && !t->waits ? batch_for_grid_stride(c, threads) : 1);
    c->result.batch = f.uses_shared ? l->batch : 1;
    c->result.run_length = l->batch ? l->batch : divide_up(RUN_THREADS, block[0] ? block[0] : RUN_THREADS);
}

struct prologue {
    struct compilation *c;
    LLVMBuilderRef builder;
    LLVMValueRef values[PRIMITIVE_COUNT]; /* what each primitive becomes */
    LLVMValueRef present;                 /* the lane holds a thread */
};

static LLVMValueRef block_side(struct prologue *p, unsigned axis)
{
    unsigned side = p->c->facts.block[axis];
    return side ? ir_int32(side) : primitive_index(p->builder, PRIMITIVE_block_dim_x + axis);
}

/* counter * step + within, where `counter` counts up to `count`. */
static LLVMValueRef position(struct prologue *p, enum primitive counter, unsigned count, unsigned step,
                             LLVMValueRef within)
{
    if (count == 1)
        return within;
    LLVMValueRef start =
        LLVMBuildNSWMul(p->builder, primitive_index(p->builder, counter), ir_int32(step), "");
    return LLVMBuildNSWAdd(p->builder, start, within, "");
}

static void require_below(struct prologue *p, LLVMValueRef index, LLVMValueRef bound)
{
    LLVMValueRef below = LLVMBuildICmp(p->builder, LLVMIntULT, index, bound, "present");
    p->present = p->present ? LLVMBuildAnd(p->builder, p->present, below, "present") : below;
}

/* Takes one axis off `*index`, which counts through it and then through the axes that are left. */
static void peel_axis(struct prologue *p, unsigned axis, LLVMValueRef *index, bool is_last)
{
    LLVMValueRef side = block_side(p, axis);
    p->values[PRIMITIVE_thread_x + axis] = is_last ? *index : LLVMBuildURem(p->builder, *index, side, "");
    *index = is_last ? ir_int32(0) : LLVMBuildUDiv(p->builder, *index, side, "");
}

static void count_through_block(struct prologue *p, const struct layout *l, LLVMValueRef lane)
{
    const uint16_t *block = p->c->facts.block;
    LLVMValueRef index = position(p, PRIMITIVE_gang_column, l->columns, l->size, lane);
    LLVMValueRef threads = LLVMBuildMul(p->builder, block_side(p, 0),
                                        LLVMBuildMul(p->builder, block_side(p, 1), block_side(p, 2), ""), "");
    if (threads != ir_int32((int64_t)l->columns * l->size))
        require_below(p, index, threads);
    p->values[PRIMITIVE_lane] = lane;
    peel_axis(p, 0, &index, block[1] == 1 && block[2] == 1);
    peel_axis(p, 1, &index, block[2] == 1);
    peel_axis(p, 2, &index, true);
}

/* Returns which of the fused blocks the lane is in. */
static LLVMValueRef tile_block(struct prologue *p, const struct layout *l, LLVMValueRef lane)
{
    const uint16_t *block = p->c->facts.block;
    unsigned along = block[l->transposed], across = (unsigned)block[!l->transposed] * block[2],
             height = l->size / l->width;
    LLVMValueRef x = position(p, PRIMITIVE_gang_column, l->columns, l->width,
                              LLVMBuildURem(p->builder, lane, ir_int32(l->width), ""));
    LLVMValueRef y = position(p, PRIMITIVE_gang_row, l->rows, height,
                              LLVMBuildUDiv(p->builder, lane, ir_int32(l->width), ""));
    if (l->fused == 1 && along % l->width != 0)
        require_below(p, x, ir_int32(along));
    if (across % height != 0)
        require_below(p, y, ir_int32(across));
    peel_axis(p, l->transposed, &x, l->fused == 1);
    peel_axis(p, !l->transposed, &y, block[2] == 1);
    peel_axis(p, 2, &y, true);
    return x;
}

static void place_in_batch(struct prologue *p, const struct layout *l, LLVMValueRef fused_block)
{
    LLVMBuilderRef builder = p->builder;
    LLVMValueRef block = position(p, PRIMITIVE_gang_block, l->batch / l->fused, l->fused, fused_block);
    if (l->fused > 1)
        require_below(p, block, primitive_index(builder, PRIMITIVE_batch_size));
    p->values[PRIMITIVE_block_x] =
        LLVMBuildNSWAdd(builder, primitive_index(builder, PRIMITIVE_block_x), block, "block");
    if (p->c->result.batch == 1)
        return;
    LLVMValueRef bytes = LLVMBuildAdd(builder, primitive_index(builder, PRIMITIVE_dynamic_shared_bytes),
                                      ir_int32((int64_t)p->c->shared_bytes + ABI_SCRATCH_ALIGNMENT - 1), "");
    bytes = LLVMBuildAnd(builder, bytes, ir_int32(-ABI_SCRATCH_ALIGNMENT), "");
    p->values[PRIMITIVE_shared] =
        ir_offset(builder, primitive_call(builder, PRIMITIVE_shared, ir_pointer(), NULL, 0),
                  LLVMBuildMul(builder, block, bytes, ""));
}

bool reads_thread_index(LLVMValueRef instruction)
{
    enum primitive primitive = primitive_of(instruction);
    return (primitive >= PRIMITIVE_thread_x && primitive <= PRIMITIVE_thread_z) ||
           primitive == PRIMITIVE_lane;
}

void lay_out_gangs(struct vectoriser *v)
{
    choose_layout(v);
    const struct layout *l = &v->layout;
    LLVMValueRef kernel = v->c->unit.kernel;
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(kernel);
    LLVMBasicBlockRef entry = LLVMInsertBasicBlockInContext(ir_context(), start, "gang");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, entry);
    struct prologue p = {.c = v->c, .builder = builder};
    LLVMValueRef lane = primitive_index(builder, PRIMITIVE_gang_lane), fused_block = ir_int32(0);
    if (l->width)
        fused_block = tile_block(&p, l, lane);
    else
        count_through_block(&p, l, lane);
    place_in_batch(&p, l, fused_block);

    if (p.present) {
        LLVMBasicBlockRef padding = ir_append_block(kernel, "padding");
        LLVMBuildCondBr(builder, p.present, start, padding);
        LLVMPositionBuilderAtEnd(builder, padding);
        LLVMBuildRetVoid(builder);
    } else {
        LLVMBuildBr(builder, start);
    }
    EACH_INSTRUCTION_OF (call, kernel)
        if (LLVMGetInstructionParent(call) != entry && p.values[primitive_of(call)])
            ir_replace(call, p.values[primitive_of(call)]);
    unit_forbid(&v->c->unit, reads_thread_index, "use of threadIdx or of the lane");
}
