/* Writes a batch's table, as common/tiles.h describes it, and the call of its routine. */
#include "compiler/cpu/scalar/tiles.h"

#define APPEND(table, ...) append(table, IR_LIST(unsigned, __VA_ARGS__))

static void append(GPtrArray *table, const unsigned *numbers, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(table, ir_int32(numbers[i]));
}

static const struct tile_operation *next_step(const struct tile_operation *step)
{
    return step->next && step->next->batch == step->batch ? step->next : NULL;
}

static bool share_tall_factors(const struct tile_operation *a, const struct tile_operation *b)
{
    for (; a && b; a = next_step(a), b = next_step(b))
        if (a->factors[0] != b->factors[0] || a->factors[1] != b->factors[1])
            return false;
    return !a && !b;
}

static void describe_pair(GPtrArray *table, const struct tile_batch *batch, const struct tile_operation *a,
                          const struct tile_operation *b)
{
    g_assert(a && b);
    unsigned steps = 0, first_flat = batch->factors[0]->len;
    for (const struct tile_operation *step = a; step; step = next_step(step))
        steps++;
    APPEND(table, a->row, b->row, steps);
    for (; a && b; a = next_step(a), b = next_step(b))
        APPEND(table, a->factors[0], a->factors[1], first_flat + a->factors[2], first_flat + b->factors[2]);
}

/* Returns how many there are. */
static unsigned describe_pairs(GPtrArray *table, const struct tile_batch *batch)
{
    g_autoptr(GPtrArray) chains = g_ptr_array_new();
    for (unsigned i = 0; i < batch->operations->len; i++) {
        struct tile_operation *operation = batch->operations->pdata[i];
        if (!operation->previous || operation->previous->batch != batch)
            g_ptr_array_add(chains, operation);
    }
    unsigned count = 0;
    for (; chains->len > 0; count++) {
        const struct tile_operation *chain = g_ptr_array_steal_index(chains, 0);
        unsigned other = 0;
        while (other < chains->len && !share_tall_factors(chain, chains->pdata[other]))
            other++;
        describe_pair(table, batch, chain,
                      other < chains->len ? g_ptr_array_steal_index(chains, other) : chain);
    }
    return count;
}

static void describe_products(GPtrArray *table, const struct tile_batch *batch)
{
    const struct tile_operation *first = batch->operations->pdata[0];
    APPEND(table, tile_constant(first, TILE_TALL_TYPE), tile_constant(first, TILE_FLAT_TYPE),
           batch->factors[0]->len, batch->factors[1]->len, 0);
    for (unsigned side = 0; side < 2; side++)
        for (unsigned i = 0; i < batch->factors[side]->len; i++)
            APPEND(table, g_array_index(batch->factors[side], struct tile_factor, i).row);
    LLVMValueRef count = ir_int32(describe_pairs(table, batch));
    table->pdata[offsetof(struct tile_products, pair_count) / sizeof(uint32_t)] = count;
}

static void describe_loads(GPtrArray *table, const struct tile_batch *batch)
{
    APPEND(table, batch->operations->len);
    for (unsigned i = 0; i < batch->operations->len; i++) {
        const struct tile_operation *load = batch->operations->pdata[i];
        APPEND(table, load->row, tile_constant(load, TILE_COUNT), tile_constant(load, TILE_IS_TRANSPOSED));
    }
}

static LLVMValueRef make_table(LLVMModuleRef module, const struct tile_batch *batch)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    (tile_is_product(batch->operations->pdata[0]) ? describe_products : describe_loads)(numbers, batch);
    LLVMValueRef contents = LLVMConstArray2(ir_int(32), (LLVMValueRef *)numbers->pdata, numbers->len);
    LLVMValueRef table = LLVMAddGlobal(module, LLVMTypeOf(contents), "heddle.batch");
    LLVMSetInitializer(table, contents);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    return table;
}

static void sync_warp(LLVMBuilderRef builder, LLVMValueRef mask)
{
    primitive_call(builder, PRIMITIVE_ballot, ir_int(32), VALUES(mask, ir_int32(1)));
}

void tile_batch_emit(const struct tile_batch *batch, LLVMValueRef rows, LLVMValueRef scratch)
{
    const struct tile_operation *last = batch->operations->pdata[batch->operations->len - 1];
    LLVMValueRef mask = LLVMGetOperand(last->call, 0),
                 table = make_table(LLVMGetGlobalParent(scratch), batch);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, last->call);
    sync_warp(builder, mask);
    ir_insert_if_then(builder, LLVMBuildIsNull(builder, primitive_index(builder, PRIMITIVE_lane), ""),
                      last->call, "batch");
    if (tile_is_product(last)) {
        primitive_call(builder, PRIMITIVE_multiply_batch, ir_void(), VALUES(table, rows, scratch));
    } else {
        LLVMValueRef shared =
            primitive_call(builder, PRIMITIVE_shared_address, ir_pointer(), VALUES(ir_int32(0)));
        primitive_call(builder, PRIMITIVE_load_batch, ir_void(), VALUES(table, rows, shared));
    }
    LLVMBuildBr(builder, LLVMGetInstructionParent(last->call));
    ir_before(builder, last->call);
    sync_warp(builder, mask);
}
