/* The heart of a warp's matrix product, in two passes; common/tiles.h describes its operands. It is written
 * here, and not in the device library, because it is SIMD code across the warp and not one thread's code.
 *
 * "reserve-tiles" gives each warp scratch memory for the operands, as a shared variable; so it runs before
 * "variables". "tile-products" runs after the executor's passes, and defines the routines that they call. A
 * kernel may have hundreds of products, so all of one shape share a routine.
 *
 *     call ptr @__heddle_tile_memory()                    =>     @heddle.tiles
 *     declare void @__heddle_multiply_16x16x16(ptr)       =>     a loop of llvm.fmuladd on whole registers
 *
 * The sums stay in the order in which threads hold them. For each depth, four neighbouring lanes then need
 * the same element of the tall factor, which is one shuffle within 128 bits, and every four need the same
 * four of the flat factor, which is a broadcast from memory once those have been put side by side. */
#include "common/tiles.h"
#include "compiler/cpu/target/target.h"

enum { QUAD = 4, ROW_BYTES = ABI_WARP_SIZE * sizeof(float), MAX_BANDS = 4 };

struct routine {
    LLVMBuilderRef builder;
    LLVMValueRef rows;
    unsigned lanes, bands, steps;
};

bool is_tile_product(LLVMValueRef value)
{
    return primitive_of(value) >= PRIMITIVE_multiply_16x16x16 &&
           primitive_of(value) <= PRIMITIVE_multiply_32x8x16;
}

void reserve_tiles(struct compilation *c)
{
    uint64_t threads = (uint64_t)c->facts.block[0] * c->facts.block[1] * c->facts.block[2];
    uint64_t warps = ir_round_up(threads ? threads : ABI_MAX_THREADS, ABI_WARP_SIZE) / ABI_WARP_SIZE;
    LLVMValueRef memory = NULL;
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            if (primitive_of(call) != PRIMITIVE_tile_memory)
                continue;
            if (!memory) {
                memory = LLVMAddGlobal(
                    c->unit.module, LLVMArrayType2(ir_int(8), warps * TILE_ROWS * ROW_BYTES), "heddle.tiles");
                LLVMSetSection(memory, SHARED_SECTION);
            }
            ir_replace(call, memory);
        }
}

static LLVMValueRef row_at(const struct routine *r, LLVMValueRef start, unsigned row, unsigned lane)
{
    return ir_offset(r->builder, start, ir_int64((int64_t)(row * ROW_BYTES + lane * sizeof(float))));
}

static LLVMValueRef load_floats(const struct routine *r, LLVMValueRef address, unsigned count)
{
    return ir_load(r->builder, LLVMVectorType(LLVMFloatTypeInContext(ir_context()), count), address,
                   sizeof(float));
}

/* Lane 8t + 4i + u gets the element at place 2u + i and depth t. */
static void regroup_flat_factor(const struct routine *r)
{
    unsigned sources[ABI_WARP_SIZE];
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++)
        sources[lane] = (lane % QUAD * 2 + lane / QUAD % 2) * QUAD + lane / (2 * QUAD);
    for (unsigned row = 0; row < MAX_BANDS / r->bands * r->steps; row++) {
        LLVMValueRef address = row_at(r, r->rows, TILE_FLAT + row, 0);
        ir_store(r->builder,
                 ir_shuffle(r->builder, load_floats(r, address, ABI_WARP_SIZE), sources, ABI_WARP_SIZE),
                 address, sizeof(float));
    }
}

static void add_products(const struct routine *r, LLVMValueRef *sums, const LLVMValueRef *tall, unsigned step,
                         unsigned depth)
{
    unsigned within_quads[ABI_WARP_SIZE], repeated[ABI_WARP_SIZE];
    for (unsigned lane = 0; lane < r->lanes; lane++) {
        within_quads[lane] = lane / QUAD * QUAD + depth;
        repeated[lane] = lane % QUAD;
    }
    for (unsigned i = 0; i < TILE_SUMS; i++) {
        unsigned band = i / 2 % r->bands, tile = i / 2 / r->bands;
        LLVMValueRef four = load_floats(
            r, row_at(r, r->rows, TILE_FLAT + tile * r->steps + step, (2 * depth + i % 2) * QUAD), QUAD);
        sums[i] = ir_intrinsic(r->builder, "llvm.fmuladd", TYPES(LLVMTypeOf(sums[i])),
                               VALUES(ir_shuffle(r->builder, tall[band], within_quads, r->lanes),
                                      ir_shuffle(r->builder, four, repeated, r->lanes), sums[i]));
    }
}

static void multiply_piece(const struct routine *r, LLVMValueRef piece)
{
    LLVMValueRef sums[TILE_SUMS], tall[MAX_BANDS];
    for (unsigned i = 0; i < TILE_SUMS; i++)
        sums[i] = load_floats(r, row_at(r, piece, i, 0), r->lanes);
    for (unsigned step = 0; step < r->steps; step++) {
        for (unsigned band = 0; band < r->bands; band++)
            tall[band] = load_floats(r, row_at(r, piece, TILE_TALL + band * r->steps + step, 0), r->lanes);
        for (unsigned depth = 0; depth < QUAD; depth++)
            add_products(r, sums, tall, step, depth);
    }
    for (unsigned i = 0; i < TILE_SUMS; i++)
        ir_store(r->builder, sums[i], row_at(r, piece, i, 0), sizeof(float));
}

static void define_routine(struct compilation *c, const char *name, unsigned bands, unsigned steps)
{
    LLVMValueRef function = LLVMGetNamedFunction(c->unit.module, name);
    if (!function)
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, ir_append_block(function, ""));
    const struct routine r = {builder, LLVMGetParam(function, 0), c->machine.lanes, bands, steps};
    regroup_flat_factor(&r);
    LLVMValueRef first = ir_open_loop(builder, "pieces");
    multiply_piece(&r, ir_step_by(builder, r.rows, first, sizeof(float)));
    ir_close_loop(builder, first, r.lanes, ir_int32(ABI_WARP_SIZE));
    LLVMBuildRetVoid(builder);
    machine_adopt(&c->machine, c->unit.module);
}

void define_tile_products(struct compilation *c)
{
    define_routine(c, "__heddle_multiply_16x16x16", 2, 4);
    define_routine(c, "__heddle_multiply_16x16x8", 2, 2);
    define_routine(c, "__heddle_multiply_32x8x16", 4, 4);
}
