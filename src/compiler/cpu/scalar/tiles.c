/* The pass "tiles" leaves no multiply_tiles and no load_tiles, which are what wmma, mma and ldmatrix come to.
 * Their results move into the warp's memory, and neighbouring operations become one call of a SIMD routine:
 * see common/tiles.h. In the main loop of a matrix product, no thread then handles a sum or a factor at all.
 *
 *     loop: c = phi(0, e)                              rows[96] = 0
 *           a = load_tiles(address)                    loop: rows[100] = address
 *           d = multiply_tiles(a, b, c)        =>            load_batch(...)
 *           e = multiply_tiles(a, f, d)                      rows[0] = b; rows[1] = f
 *     use(e)                                                 multiply_batch(...)
 *                                                      use(rows[96])
 *
 * Each load has rows of its own, and so has each chain of products. A result is read where it is used. That
 * is sound because a definition dominates its uses: whatever writes its rows leads to the definition again
 * before any use. Only the last of a chain has uses, but for its next.
 *
 * Needs: optimised code, with loops unrolled. It adds shared variables. */
#include "compiler/cpu/scalar/tiles.h"

#include "compiler/core/nvvm.h"

struct tiling {
    struct compilation *c;
    LLVMValueRef function;
    bool may_recur; /* so that its rows last only until its next call */
    LLVMBuilderRef builder;
    GPtrArray *operations, *batches;
    GHashTable *owners; /* the operation of each call, and of each word */
    LLVMValueRef own;   /* the thread's word of the first row */
};

static bool is_tile_operation(LLVMValueRef value)
{
    return primitive_of(value) == PRIMITIVE_multiply_tiles || primitive_of(value) == PRIMITIVE_load_tiles;
}

/* A word is the same to us as a float or as an integer. */
static bool is_word_cast(LLVMValueRef value)
{
    LLVMValueRef source = LLVMIsABitCastInst(value) ? LLVMGetOperand(value, 0) : NULL;
    return source && !ir_is(value, LLVMVectorTypeKind) && !ir_is(source, LLVMVectorTypeKind);
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    return is_word_cast(value) ? without_casts(LLVMGetOperand(value, 0)) : value;
}

/* Returns the operand without its casts, or NULL if anything else uses it. */
static LLVMValueRef exclusive_operand(LLVMValueRef user, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(user, index);
    if (!ir_has_one_use(value))
        return NULL;
    return is_word_cast(value) ? exclusive_operand(value, 0) : value;
}

static struct tile_operation *owner_of(const struct tiling *t, LLVMValueRef value)
{
    return g_hash_table_lookup(t->owners, without_casts(value));
}

/* Instcombine casts the whole result where the source cast a word. */
static void cast_words_singly(const struct tiling *t, LLVMValueRef call)
{
    EACH_USE (use, call) {
        LLVMValueRef cast = LLVMIsABitCastInst(LLVMGetUser(use));
        if (!cast || !ir_is(cast, LLVMVectorTypeKind) || LLVMGetVectorSize(LLVMTypeOf(cast)) != TILE_SUMS)
            continue;
        EACH_USE (inner, cast) {
            LLVMValueRef element = LLVMIsAExtractElementInst(LLVMGetUser(inner));
            if (!element)
                continue;
            ir_before(t->builder, element);
            LLVMValueRef word = LLVMBuildExtractElement(t->builder, call, LLVMGetOperand(element, 1), "");
            ir_replace(element, LLVMBuildBitCast(t->builder, word, LLVMTypeOf(element), ""));
        }
        if (!LLVMGetFirstUse(cast))
            LLVMInstructionEraseFromParent(cast);
    }
}

/* Leaves each result with one extractelement, through which all its uses go. */
static void add_operation(struct tiling *t, LLVMValueRef call)
{
    struct tile_operation *operation = g_new(struct tile_operation, 1);
    *operation = (struct tile_operation){.call = call};
    cast_words_singly(t, call);
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    EACH_USE (use, call)
        g_ptr_array_add(users, LLVMGetUser(use));
    ir_after(t->builder, call);
    LLVMValueRef whole = LLVMGetPoison(LLVMTypeOf(call));
    for (unsigned i = 0; i < TILE_SUMS; i++) {
        operation->words[i] = LLVMBuildExtractElement(t->builder, call, ir_int32(i), "");
        g_hash_table_insert(t->owners, operation->words[i], operation);
    }
    for (unsigned n = 0; n < users->len; n++) {
        LLVMValueRef user = users->pdata[n];
        if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1))) {
            ir_replace(user, operation->words[LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)) % TILE_SUMS]);
            continue;
        }
        ir_after(t->builder, operation->words[TILE_SUMS - 1]);
        for (unsigned i = 0; i < TILE_SUMS; i++)
            whole = LLVMBuildInsertElement(t->builder, whole, operation->words[i], ir_int32(i), "");
        EACH_OPERAND (i, user)
            if (LLVMGetOperand(user, i) == call)
                LLVMSetOperand(user, i, whole);
        whole = LLVMGetPoison(LLVMTypeOf(call));
    }
    g_hash_table_insert(t->owners, call, operation);
    g_ptr_array_add(t->operations, operation);
}

/* Chains. */

/* Whether `instruction` can run twice without `source` in between, which dominates it. */
static bool may_outrun(LLVMValueRef instruction, LLVMValueRef source)
{
    LLVMBasicBlockRef start = LLVMGetInstructionParent(instruction), stop = LLVMGetInstructionParent(source);
    if (start == stop)
        return false;
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, start);
    for (unsigned n = 0; n < reached->len; n++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(reached->pdata[n]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            if (LLVMGetSuccessor(end, i) != stop && g_hash_table_add(seen, LLVMGetSuccessor(end, i)))
                g_ptr_array_add(reached, LLVMGetSuccessor(end, i));
    }
    return g_hash_table_contains(seen, start);
}

static void link_to_previous(const struct tiling *t, struct tile_operation *product)
{
    struct tile_operation *previous = owner_of(t, LLVMGetOperand(product->call, TILE_ADDENDS));
    if (t->may_recur || !previous || !tile_is_product(previous))
        return;
    for (unsigned i = 0; i < TILE_SUMS; i++)
        if (exclusive_operand(product->call, TILE_ADDENDS + i) != previous->words[i])
            return;
    if (may_outrun(product->call, previous->call))
        return;
    product->previous = previous;
    previous->next = product;
}

/* Returns the number of rows that are taken. */
static unsigned assign_rows(const struct tiling *t)
{
    unsigned count = MAX_TILE_FACTORS; /* which each batch has for its own factors */
    for (unsigned i = 0; i < t->operations->len; i++) {
        struct tile_operation *first = t->operations->pdata[i];
        if (first->previous)
            continue;
        for (struct tile_operation *operation = first; operation; operation = operation->next)
            operation->row = count;
        count += TILE_SUMS;
    }
    return count;
}

/* Batches. */

static void free_batch(void *data)
{
    struct tile_batch *batch = data;
    g_ptr_array_unref(batch->operations);
    g_array_unref(batch->factors[0]);
    g_array_unref(batch->factors[1]);
    g_free(batch);
}

static struct tile_batch *add_batch(const struct tiling *t)
{
    struct tile_batch *batch = g_new(struct tile_batch, 1);
    batch->operations = g_ptr_array_new();
    for (unsigned side = 0; side < 2; side++)
        batch->factors[side] = g_array_new(false, false, sizeof(struct tile_factor));
    g_ptr_array_add(t->batches, batch);
    return batch;
}

static unsigned count_factors(const struct tile_batch *batch)
{
    return batch->factors[0]->len + batch->factors[1]->len;
}

static unsigned place_factor(const struct tiling *t, struct tile_operation *product, unsigned operand)
{
    LLVMValueRef value = without_casts(LLVMGetOperand(product->call, operand));
    GArray *factors = product->batch->factors[operand == TILE_FLAT];
    for (unsigned i = 0; i < factors->len; i++)
        if (g_array_index(factors, struct tile_factor, i).value == value)
            return i;
    struct tile_factor factor = {value, count_factors(product->batch), product};
    const struct tile_operation *source = t->may_recur ? NULL : owner_of(t, value);
    for (unsigned i = 0; source && !tile_is_product(source) && i < TILE_SUMS; i++)
        if (source->words[i] == value)
            factor = (struct tile_factor){value, source->row + i, NULL};
    g_array_append_val(factors, factor);
    return factors->len - 1;
}

static bool can_join(const struct tiling *t, const struct tile_batch *batch,
                     const struct tile_operation *operation)
{
    const struct tile_operation *first = batch && !t->may_recur ? batch->operations->pdata[0] : NULL;
    for (unsigned i = 0; first && i < (tile_is_product(first) ? TILE_UPPER : TILE_ADDRESS); i++)
        if (LLVMGetOperand(first->call, i) !=
            LLVMGetOperand(operation->call, i)) /* the mask, and the types */
            return false;
    return first && count_factors(batch) + TILE_FACTORS <= MAX_TILE_FACTORS;
}

static bool needs_result(const struct tiling *t, LLVMValueRef instruction, const struct tile_batch *batch)
{
    const struct tile_operation *own = g_hash_table_lookup(t->owners, instruction);
    if (is_word_cast(instruction) || (own && instruction != own->call))
        return false;
    unsigned count = own && own->previous ? TILE_ADDENDS : LLVMGetNumOperands(instruction);
    for (unsigned i = 0; i < count; i++) {
        const struct tile_operation *source = owner_of(t, LLVMGetOperand(instruction, i));
        if (source && source->batch == batch)
            return true;
    }
    return false;
}

/* A load must not be put off past a change of memory, whether this thread's or another's. */
static bool ends_batch(const struct tiling *t, LLVMValueRef instruction, const struct tile_batch *batch)
{
    bool is_call = LLVMIsACallInst(instruction) && !is_tile_operation(instruction) &&
                   primitive_kind(instruction) != KIND_INDEX;
    bool may_write = is_call || LLVMIsAStoreInst(instruction) || LLVMIsAFenceInst(instruction) ||
                     ir_is_atomic(instruction) || ir_is_volatile(instruction);
    return (tile_is_product(batch->operations->pdata[0]) ? primitive_kind(instruction) == KIND_BLOCK
                                                         : may_write) ||
           needs_result(t, instruction, batch);
}

static void form_batches(const struct tiling *t, LLVMBasicBlockRef block)
{
    struct tile_batch *open[2] = {0}; /* of loads, and of products */
    EACH_INSTRUCTION (instruction, block) {
        for (unsigned kind = 0; kind < 2; kind++)
            if (open[kind] && ends_batch(t, instruction, open[kind]))
                open[kind] = NULL;
        if (!is_tile_operation(instruction))
            continue;
        struct tile_operation *operation = owner_of(t, instruction);
        struct tile_batch **batch = &open[tile_is_product(operation)];
        operation->batch = *batch = can_join(t, *batch, operation) ? *batch : add_batch(t);
        g_ptr_array_add(operation->batch->operations, operation);
        for (unsigned i = 0; tile_is_product(operation) && i < TILE_FACTORS; i++)
            operation->factors[i] = place_factor(t, operation, TILE_UPPER + i);
    }
}

/* The threads' own loads and stores. */

static LLVMValueRef place_in(const struct tiling *t, unsigned row)
{
    return ir_offset(t->builder, t->own, ir_int64((int64_t)row * TILE_ROW_BYTES));
}

static void store_before(const struct tiling *t, LLVMValueRef place, LLVMValueRef word, unsigned row)
{
    ir_before(t->builder, place);
    ir_store(t->builder, word, place_in(t, row), sizeof(uint32_t));
}

/* It is an instruction that is neither a phi nor a cast, or else the end of a block that leads to a phi. */
static LLVMValueRef place_of_use(LLVMValueRef user, unsigned operand)
{
    return LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, operand)) : user;
}

static LLVMValueRef load_before(const struct tiling *t, LLVMValueRef place, LLVMTypeRef type, unsigned row)
{
    ir_before(t->builder, place);
    return ir_load(t->builder, type, place_in(t, row), sizeof(uint32_t));
}

static void load_at_uses(const struct tiling *t, LLVMValueRef word, unsigned row)
{
    while (LLVMGetFirstUse(word)) {
        LLVMValueRef user = LLVMGetUser(LLVMGetFirstUse(word));
        if (is_word_cast(user)) {
            load_at_uses(t, user, row);
            continue;
        }
        EACH_OPERAND (i, user)
            if (LLVMGetOperand(user, i) == word)
                LLVMSetOperand(user, i, load_before(t, place_of_use(user, i), LLVMTypeOf(word), row));
    }
    LLVMInstructionEraseFromParent(word);
}

/* A word that is to be stored, by where it is used: loads will take the place of many before then. */
struct store {
    LLVMValueRef user;
    unsigned operand, row;
};

static void plan_store(GArray *stores, LLVMValueRef user, unsigned operand, unsigned row)
{
    g_array_append_vals(stores, &(struct store){user, operand, row}, 1);
}

/* A sum that a phi hands only to its chain stays in its row, and so needs no store on the way round. */
static void plan_addend(const struct tiling *t, GArray *stores, const struct tile_operation *first,
                        unsigned i)
{
    LLVMValueRef phi = t->may_recur ? NULL : LLVMIsAPHINode(exclusive_operand(first->call, TILE_ADDENDS + i));
    if (!phi || may_outrun(first->call, phi)) {
        plan_store(stores, first->call, TILE_ADDENDS + i, first->row + i);
        return;
    }
    const struct tile_operation *last = first;
    while (last->next)
        last = last->next;
    EACH_OPERAND (edge, phi)
        if (without_casts(LLVMGetOperand(phi, edge)) != last->words[i])
            plan_store(stores, phi, edge, first->row + i);
}

static void plan_stores(const struct tiling *t, GArray *stores, struct tile_operation *operation)
{
    if (!tile_is_product(operation)) {
        plan_store(stores, operation->call, TILE_ADDRESS, operation->row);
        return;
    }
    for (unsigned i = 0; i < TILE_SUMS && !operation->previous; i++)
        plan_addend(t, stores, operation, i);
    for (unsigned i = 0; i < TILE_FACTORS; i++) {
        GArray *factors = operation->batch->factors[TILE_UPPER + i == TILE_FLAT];
        const struct tile_factor *factor = &g_array_index(factors, struct tile_factor, operation->factors[i]);
        if (factor->storer == operation)
            plan_store(stores, operation->call, TILE_UPPER + i, factor->row);
    }
}

/* Where both meet, as on an edge to phis, every load comes before every store. */
static void move_words(const struct tiling *t)
{
    g_autoptr(GArray) stores = g_array_new(false, false, sizeof(struct store));
    for (unsigned i = 0; i < t->operations->len; i++)
        plan_stores(t, stores, t->operations->pdata[i]);
    for (unsigned n = 0; n < t->operations->len; n++) {
        const struct tile_operation *operation = t->operations->pdata[n];
        for (unsigned i = 0; i < TILE_SUMS; i++) {
            LLVMValueRef word = operation->words[i];
            if (t->may_recur)
                ir_replace(word, load_before(t, word, LLVMTypeOf(word), operation->row + i));
            else
                load_at_uses(t, word, operation->row + i);
        }
    }
    for (const struct store *s = (void *)stores->data, *end = s + stores->len; s < end; s++)
        store_before(t, place_of_use(s->user, s->operand), LLVMGetOperand(s->user, s->operand), s->row);
}

static LLVMValueRef add_shared(LLVMModuleRef module, const char *name, uint64_t bytes)
{
    LLVMValueRef variable = LLVMAddGlobal(module, LLVMArrayType2(ir_int(8), bytes), name);
    LLVMSetSection(variable, SHARED_SECTION);
    return variable;
}

static LLVMValueRef reserve_rows(struct tiling *t, unsigned count)
{
    const uint16_t *block = t->c->facts.block;
    uint64_t threads = (uint64_t)block[0] * block[1] * block[2], bytes = (uint64_t)count * TILE_ROW_BYTES;
    uint64_t warps = ir_round_up(threads ? threads : ABI_MAX_THREADS, ABI_WARP_SIZE) / ABI_WARP_SIZE;
    LLVMValueRef all = add_shared(t->c->unit.module, "heddle.tiles", warps * bytes);
    ir_before(t->builder, ir_first_after_allocas(t->function));
    LLVMValueRef warp =
        LLVMBuildUDiv(t->builder, primitive_thread_number(t->builder), ir_int32(ABI_WARP_SIZE), "warp");
    LLVMValueRef rows = ir_step_by(t->builder, all, warp, (int64_t)bytes);
    t->own = ir_step_by(t->builder, rows, primitive_index(t->builder, PRIMITIVE_lane), sizeof(uint32_t));
    return rows;
}

static void lower_function(struct compilation *c, LLVMValueRef function, LLVMValueRef scratch)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GPtrArray) operations = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(free_batch), calls = g_ptr_array_new();
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    struct tiling t = {c, function, function != c->unit.kernel, builder, operations, batches, owners, NULL};
    EACH_INSTRUCTION_OF (call, function)
        if (is_tile_operation(call))
            g_ptr_array_add(calls, call);
    if (calls->len == 0)
        return;
    for (unsigned i = 0; i < calls->len; i++)
        add_operation(&t, calls->pdata[i]);
    for (unsigned i = 0; i < operations->len; i++)
        if (tile_is_product(operations->pdata[i]))
            link_to_previous(&t, operations->pdata[i]);
    LLVMValueRef rows = reserve_rows(&t, assign_rows(&t));
    EACH_BLOCK (block, function)
        form_batches(&t, block);
    move_words(&t);
    for (unsigned i = 0; i < batches->len; i++)
        tile_batch_emit(batches->pdata[i], rows, scratch);
    for (unsigned i = 0; i < calls->len; i++)
        LLVMInstructionEraseFromParent(calls->pdata[i]);
}

void lower_tiles(struct compilation *c)
{
    LLVMModuleRef module = c->unit.module;
    unit_forbid(&c->unit, is_tile_operation, "operation on tiles");
    bool has_any = false;
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (call, function) {
            has_any |= is_tile_operation(call);
            if (primitive_of(call) == PRIMITIVE_multiply_tiles)
                join_factor_halves(call);
        }
    if (!has_any)
        return;
    unit_optimise(&c->unit, "function(adce,break-crit-edges)"); /* so that each edge to a phi has a block */
    LLVMValueRef scratch = add_shared(module, "heddle.slabs", TILE_SCRATCH_BYTES);
    EACH_FUNCTION (function, module)
        lower_function(c, function, scratch);
    build_in_indices(c);
    unit_optimise(&c->unit, "function(adce,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)");
}
