/* Where values wait between regions: what PoCL calls context arrays, with a slot for each gang. Each value
 * has an array of its own on the stack, so that LLVM can turn the small ones into registers once their loops
 * are unrolled. Where there are too many for that, each gang has one record with all its slots instead: the
 * arrays would fall in a few sets of the cache, and records are read in order.
 *
 * All gangs share one slot only if the value depends on nothing: it is then computed from constants and
 * arguments alone, under branches that all take alike, so whichever gang writes it last writes the same. */
#include "compiler/cpu/vector/widener.h"

#include <llvm-c/Target.h>

struct slot {
    LLVMValueRef array; /* with an element for each gang, unless they share it */
    uint64_t offset;    /* in that element */
    LLVMValueRef last_load;
};

LLVMValueRef add_gang_slots(struct widener *w, LLVMTypeRef type, const char *name)
{
    g_assert(gangs_in_batch(&w->v->layout) > 0); /* a batch as long as the run keeps nothing */
    LLVMTypeRef all = LLVMArrayType2(type, gangs_in_batch(&w->v->layout));
    w->v->kept_bytes += ir_size_of(w->c->unit.module, all);
    return ir_local(w->function, all, name);
}

LLVMValueRef gang_slot(struct widener *w, LLVMValueRef slots)
{
    return LLVMBuildGEP2(w->builder, LLVMGetElementType(LLVMGetAllocatedType(slots)), slots, &w->gang, 1, "");
}

static LLVMTypeRef part_type(struct widener *w, LLVMValueRef value)
{
    return shape_of(w->v, value)->is_vector ? LLVMVectorType(LLVMTypeOf(value), w->lanes) : LLVMTypeOf(value);
}

static unsigned parts_before(struct widener *w, LLVMValueRef value, unsigned thread)
{
    unsigned count = 0;
    EACH_PART (t, w, shape_of(w->v, value))
        count += t < thread;
    return count;
}

static LLVMTypeRef slot_type(struct widener *w, LLVMValueRef value)
{
    return LLVMArrayType2(part_type(w, value), parts_before(w, value, MAX_GANG));
}

static struct slot *add_slot(struct widener *w, LLVMValueRef owner, LLVMValueRef array)
{
    struct slot *slot = g_memdup2(&(struct slot){.array = array}, sizeof *slot);
    g_hash_table_insert(w->slots, owner, slot);
    return slot;
}

static bool goes_in_record(struct widener *w, LLVMValueRef value)
{
    return g_hash_table_lookup(w->v->kept, value) == value && shape_of(w->v, value)->is_vector &&
           ir_size_of(w->c->unit.module, LLVMTypeOf(value)) >= sizeof(float);
}

void lay_out_slots(struct widener *w)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    uint64_t bytes = 0;
    EACH_INSTRUCTION_OF (value, w->c->unit.kernel)
        if (goes_in_record(w, value)) {
            g_ptr_array_add(owners, value);
            bytes += ir_size_of(w->c->unit.module, slot_type(w, value));
        }
    if (owners->len < 2 * w->c->machine.registers || gangs_in_batch(&w->v->layout) == 1)
        return;
    /* An odd number of lines, so that the records spread over all the sets. */
    bytes = ir_round_up(bytes, CACHE_LINE) | CACHE_LINE;
    LLVMValueRef records = add_gang_slots(w, LLVMArrayType2(ir_int(8), bytes), "records");
    LLVMSetAlignment(records, CACHE_LINE);
    for (uint64_t i = 0, offset = 0; i < owners->len; i++) {
        add_slot(w, owners->pdata[i], records)->offset = offset;
        offset += ir_size_of(w->c->unit.module, slot_type(w, owners->pdata[i]));
    }
}

static struct slot *slot_of(struct widener *w, LLVMValueRef value)
{
    LLVMValueRef owner = g_hash_table_lookup(w->v->kept, value);
    struct slot *slot = g_hash_table_lookup(w->slots, owner);
    return slot ? slot
                : add_slot(w, owner,
                           shape_of(w->v, value)->depends
                               ? add_gang_slots(w, slot_type(w, value), ir_name(owner))
                               : ir_local(w->function, part_type(w, value), ir_name(owner)));
}

static LLVMValueRef slot_address(struct widener *w, LLVMValueRef value, unsigned thread)
{
    const struct slot *slot = slot_of(w, value);
    uint64_t offset =
        slot->offset + (parts_before(w, value, thread) * ir_size_of(w->c->unit.module, part_type(w, value)));
    return shape_of(w->v, value)->depends
               ? ir_offset(w->builder, gang_slot(w, slot->array), ir_int64((int64_t)offset))
               : slot->array;
}

/* A record is aligned for registers, and no more. */
static unsigned alignment_of(struct widener *w, LLVMValueRef value)
{
    return MIN(LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(w->c->unit.module), part_type(w, value)),
               w->lanes * sizeof(float));
}

/* A value that all gangs share is read before the first of them runs, as that one may write the next. */
LLVMValueRef slot_load(struct widener *w, LLVMValueRef value, unsigned thread)
{
    LLVMValueRef address = slot_address(w, value, thread);
    if (shape_of(w->v, value)->depends)
        return slot_of(w, value)->last_load =
                   ir_load(w->builder, part_type(w, value), address, alignment_of(w, value));
    g_auto(LLVMBuilderRef) early = ir_builder();
    LLVMPositionBuilderBefore(early, LLVMGetBasicBlockTerminator(w->region_entry));
    return LLVMBuildLoad2(early, LLVMTypeOf(value), address, "");
}

void slot_store(struct widener *w, LLVMValueRef value, unsigned thread, LLVMValueRef part)
{
    if (!LLVMIsUndef(part))
        ir_store(w->builder, part, slot_address(w, value, thread), alignment_of(w, value));
}

/* Numbers the current block's instructions from 1. */
static void number_block(struct widener *w, GPtrArray *instructions, GHashTable *numbers)
{
    EACH_INSTRUCTION (instruction, LLVMGetInsertBlock(w->builder)) {
        g_ptr_array_add(instructions, instruction);
        g_hash_table_insert(numbers, instruction, GUINT_TO_POINTER(instructions->len));
    }
}

/* Each store goes as early as it can, or a part would wait for it in a register, or be spilt. */
void slot_store_all(struct widener *w, const GArray *writes)
{
    g_autoptr(GPtrArray) instructions = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    LLVMBasicBlockRef block = LLVMGetInsertBlock(w->builder);
    if (sums_overflow_registers(w->c, writes->len))
        number_block(w, instructions, numbers);
    for (unsigned i = 0; i < writes->len; i++) {
        const struct slot_write *write = &g_array_index(writes, struct slot_write, i);
        unsigned made = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, write->part)), after = made;
        LLVMValueRef others[] = {made ? slot_of(w, write->value)->last_load : NULL, w->gang};
        for (size_t k = 0; k < G_N_ELEMENTS(others); k++)
            after = MAX(after, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, others[k])));
        if (made && after < instructions->len && !LLVMIsAPHINode(instructions->pdata[after]))
            LLVMPositionBuilderBefore(w->builder, instructions->pdata[after]);
        slot_store(w, write->value, write->thread, write->part);
        LLVMPositionBuilderAtEnd(w->builder, block);
    }
}
