/* Moves each barrier to where the fewest values are live, as every one of those is stored and loaded again.
 *
 *     a = x * x;  b = y * y;                a = x * x;  b = y * y;  sum = a + b;
 *     __syncthreads();             =>       __syncthreads();
 *     sum = a + b;  tile[t] = sum;          tile[t] = sum;
 *
 * A barrier orders effects, and this one passes only arithmetic in its own basic block. Where a value's life
 * or cost is unknown, it counts against moving.
 *
 * Needs: prepare. */
#include "compiler/cpu/vector/vectoriser.h"

/* The arithmetic on both sides of a barrier. Place i is just before instruction i. */
struct stretch {
    GPtrArray *instructions;
    GHashTable *places; /* of the instructions */
    unsigned barrier;   /* its place */
    LLVMValueRef end;   /* what follows the last instruction */
};

static void find_stretch(struct stretch *s, LLVMValueRef barrier)
{
    LLVMValueRef at = barrier;
    while (is_arithmetic(LLVMGetPreviousInstruction(at)))
        at = LLVMGetPreviousInstruction(at);
    for (; at == barrier || is_arithmetic(at); at = LLVMGetNextInstruction(at)) {
        if (at == barrier) {
            s->barrier = s->instructions->len;
            continue;
        }
        g_hash_table_insert(s->places, at, GUINT_TO_POINTER(s->instructions->len));
        g_ptr_array_add(s->instructions, at);
    }
    s->end = at;
}

static bool find_place(const struct stretch *s, LLVMValueRef value, unsigned *place)
{
    void *found = NULL;
    bool is_inside = g_hash_table_lookup_extended(s->places, value, NULL, &found);
    *place = GPOINTER_TO_UINT(found);
    return is_inside;
}

/* Adds the value's life to `changes`, which says how many more are live at a place than at the one before. */
static void add_life(const struct stretch *s, LLVMValueRef value, int *changes)
{
    unsigned born = 0, dead = 0, place = 0;
    bool is_inside = find_place(s, value, &born), escapes = false;
    born += is_inside;
    EACH_USE (use, value) {
        if (find_place(s, LLVMGetUser(use), &place))
            dead = MAX(dead, place + 1);
        else
            escapes = true;
    }
    /* A use outside the stretch of a value from outside may come before it or after. An index may be computed
     * again for less than it costs to keep. */
    bool is_index = is_index_arithmetic(value) || primitive_kind(value) == KIND_INDEX;
    if (escapes && (is_inside || dead > s->barrier))
        dead = s->instructions->len + 1;
    if (dead > born && !(is_index && born <= s->barrier && s->barrier < dead)) {
        changes[born]++;
        changes[dead]--;
    }
}

static unsigned best_place(const struct stretch *s)
{
    unsigned count = s->instructions->len, best = s->barrier;
    g_autofree int *live = g_new0(int, count + 2);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned place = 0; place < count; place++) {
        LLVMValueRef instruction = s->instructions->pdata[place];
        g_hash_table_add(seen, instruction);
        add_life(s, instruction, live);
        EACH_OPERAND (i, instruction) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            if (LLVMIsAInstruction(operand) && g_hash_table_add(seen, operand))
                add_life(s, operand, live);
        }
    }
    for (unsigned place = 1; place <= count; place++)
        live[place] += live[place - 1];
    for (unsigned place = 0; place <= count; place++)
        best = live[place] < live[best] ? place : best;
    return best;
}

void place_barriers(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GPtrArray) barriers = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (primitive_of(instruction) == PRIMITIVE_barrier)
            g_ptr_array_add(barriers, instruction);
    for (unsigned i = 0; i < barriers->len; i++) {
        g_autoptr(GPtrArray) instructions = g_ptr_array_new();
        g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
        struct stretch s = {.instructions = instructions, .places = places};
        find_stretch(&s, barriers->pdata[i]);
        unsigned place = best_place(&s);
        LLVMPositionBuilderBefore(builder, place < instructions->len ? instructions->pdata[place] : s.end);
        ir_move(builder, barriers->pdata[i]);
    }
}
