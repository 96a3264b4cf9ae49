/* Reorders the sums of a thread that has more of them than the processor has registers. A GPU has registers
 * for an 8 x 8 tile, so its kernels add one product to each sum in turn. Here each of those steps would load
 * and store its sum. Instead a few sums at a time go through all their steps:
 *
 *     for p: for i: for j: sum[i][j] += x[p][i] * y[p][j];    =>    for i: for p: for j: ...
 *
 * Each sum keeps the order of its own steps, so no result changes. Sums that share a uniform factor go
 * together, and it is loaded where they need it. Instructions only move down, and past no effect.
 *
 * Needs: shapes, which it keeps, and the loop over p unrolled, as plan.c sees to. */
#include "compiler/core/floats.h"
#include "compiler/cpu/vector/vectoriser.h"

static LLVMValueRef unflushed(LLVMValueRef value)
{
    return is_flush(value) && ir_has_one_use(LLVMGetOperand(value, 0)) ? LLVMGetOperand(value, 0) : value;
}

static bool is_step(LLVMValueRef value)
{
    return ir_calls(unflushed(value), "llvm.fma.") || ir_opcode(unflushed(value)) == LLVMFAdd;
}

/* The step that this one adds to, if nothing else uses it. */
static LLVMValueRef previous_step(LLVMValueRef step)
{
    LLVMValueRef sum = unflushed(step);
    bool is_fused = LLVMIsACallInst(sum);
    for (unsigned i = is_fused ? 2 : 0; i < (is_fused ? 3 : 2); i++) {
        LLVMValueRef addend = LLVMGetOperand(sum, i);
        if (is_step(addend) && ir_has_one_use(addend) &&
            LLVMGetInstructionParent(addend) == LLVMGetInstructionParent(step))
            return addend;
    }
    return NULL;
}

unsigned count_steps(LLVMValueRef sum)
{
    unsigned count = 0;
    for (LLVMValueRef step = is_step(sum) ? sum : NULL; step; step = previous_step(step))
        count++;
    return count;
}

bool sums_overflow_registers(const struct compilation *c, unsigned count)
{
    return count > c->machine.registers * 3 / 4;
}

/* Instructions with no effect, one after another. */
struct run {
    struct vectoriser *v;
    GPtrArray *instructions;
    GHashTable *places; /* of the instructions, from 1 */
    GHashTable *steps;  /* all that belong to a chain */
    GHashTable *moved;
    LLVMBuilderRef builder;
};

struct chain {
    LLVMValueRef last; /* of the steps that have not moved */
    unsigned factor;   /* the place of its uniform factor */
};

static unsigned place_of(const struct run *r, LLVMValueRef value)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(r->places, value));
}

static LLVMValueRef previous_in_run(const struct run *r, LLVMValueRef step)
{
    LLVMValueRef previous = previous_step(step);
    return previous && place_of(r, previous) ? previous : NULL;
}

static unsigned find_uniform_factor(const struct run *r, LLVMValueRef step)
{
    for (unsigned i = 0; i < 2; i++)
        if (!shape_of(r->v, LLVMGetOperand(unflushed(step), i))->is_vector)
            return place_of(r, LLVMGetOperand(unflushed(step), i));
    return 0;
}

static bool is_used_before(const struct run *r, LLVMValueRef value, unsigned end)
{
    EACH_USE (use, value)
        if (place_of(r, LLVMGetUser(use)) && place_of(r, LLVMGetUser(use)) <= end)
            return true;
    return false;
}

/* Returns the place of the last step of all, to which they can all move. */
static unsigned find_chains(const struct run *r, GArray *chains)
{
    unsigned end = 0;
    for (unsigned place = r->instructions->len; place > 0; place--) {
        LLVMValueRef last = r->instructions->pdata[place - 1];
        if (!is_step(last) || g_hash_table_contains(r->steps, last) || !shape_of(r->v, last)->is_vector ||
            !previous_in_run(r, last) || is_used_before(r, last, end))
            continue;
        end = MAX(end, place);
        g_array_prepend_vals(chains, &(struct chain){last, find_uniform_factor(r, last)}, 1);
        for (LLVMValueRef step = last; step; step = previous_in_run(r, step))
            g_hash_table_add(r->steps, step);
    }
    return end;
}

/* A vector that several steps use stays, so that its load keeps its neighbours. */
static bool follows_its_users(const struct run *r, LLVMValueRef value)
{
    if (!place_of(r, value) || g_hash_table_contains(r->steps, value) ||
        g_hash_table_contains(r->moved, value) ||
        (shape_of(r->v, value)->is_vector && (ir_address(value) || !ir_has_one_use(value))))
        return false;
    EACH_USE (use, value)
        if (!g_hash_table_contains(r->moved, LLVMGetUser(use)))
            return false;
    return true;
}

/* The new order is built backwards. */
static void move(const struct run *r, LLVMValueRef instruction)
{
    ir_move(r->builder, instruction);
    LLVMPositionBuilderBefore(r->builder, instruction);
    g_hash_table_add(r->moved, instruction);
    EACH_OPERAND (i, instruction)
        if (follows_its_users(r, LLVMGetOperand(instruction, i)))
            move(r, LLVMGetOperand(instruction, i));
}

static void move_tile(const struct run *r, struct chain *chains, unsigned count)
{
    for (bool has_steps = true; has_steps;) {
        has_steps = false;
        for (struct chain *chain = chains + count; chain-- > chains;)
            if (chain->last) {
                move(r, chain->last);
                chain->last = previous_in_run(r, chain->last);
                has_steps = true;
            }
    }
}

static int by_factor(const void *a, const void *b)
{
    return (int)((const struct chain *)a)->factor - (int)((const struct chain *)b)->factor;
}

static void tile_run(struct vectoriser *v, GPtrArray *instructions)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL), steps = g_hash_table_new(NULL, NULL),
                          moved = g_hash_table_new(NULL, NULL);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    const struct run r = {v, instructions, places, steps, moved, builder};
    for (unsigned i = 0; i < instructions->len; i++)
        g_hash_table_insert(places, instructions->pdata[i], GUINT_TO_POINTER(i + 1));
    g_autoptr(GArray) chains = g_array_new(false, false, sizeof(struct chain));
    unsigned end = find_chains(&r, chains);
    if (!sums_overflow_registers(v->c, chains->len))
        return;
    machine_keep_order();
    g_array_sort(chains, by_factor);
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instructions->pdata[end - 1]));
    unsigned size = MAX(v->c->machine.registers / 2 * v->layout.lanes / v->layout.size, 1);
    for (unsigned left = chains->len; left > 0; left -= MIN(size, left))
        move_tile(&r, &g_array_index(chains, struct chain, left - MIN(size, left)), MIN(size, left));
}

void form_register_tiles(struct vectoriser *v)
{
    g_autoptr(GPtrArray) run = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, v->c->unit.kernel) {
        if (is_arithmetic(instruction) ||
            (LLVMIsALoadInst(instruction) && !ir_is_atomic(instruction) && !ir_is_volatile(instruction))) {
            g_ptr_array_add(run, instruction);
            continue;
        }
        if (sums_overflow_registers(v->c, run->len))
            tile_run(v, run);
        g_ptr_array_set_size(run, 0);
    }
}
