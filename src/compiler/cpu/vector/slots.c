/* Where values wait between regions: what PoCL calls context arrays, with a slot for each gang. Each value
 * has an array of its own on the stack, so that LLVM can turn the small ones into registers once their loops
 * are unrolled.
 *
 * All gangs share one slot only if the value depends on nothing: it is then computed from constants and
 * arguments alone, under branches that all take alike, so whichever gang writes it last writes the same. */
#include "compiler/cpu/vector/widener.h"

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

static LLVMValueRef slot_address(struct widener *w, LLVMValueRef value, unsigned thread)
{
    const struct shape *shape = shape_of(w->v, value);
    unsigned count = 0, index = 0;
    EACH_PART (t, w, shape) {
        index += t < thread;
        count++;
    }
    LLVMTypeRef type = part_type(w, value);
    LLVMValueRef owner = g_hash_table_lookup(w->v->kept, value), slots = g_hash_table_lookup(w->slots, owner);
    if (!slots) {
        slots = shape->depends ? add_gang_slots(w, LLVMArrayType2(type, count), ir_name(owner))
                               : ir_local(w->function, type, ir_name(owner));
        g_hash_table_insert(w->slots, owner, slots);
    }
    return shape->depends ? LLVMBuildGEP2(w->builder, type, gang_slot(w, slots), VALUES(ir_int32(index)), "")
                          : slots;
}

/* A value that all gangs share is read before the first of them runs, as that one may write the next. */
LLVMValueRef slot_load(struct widener *w, LLVMValueRef value, unsigned thread)
{
    LLVMValueRef address = slot_address(w, value, thread);
    if (shape_of(w->v, value)->depends)
        return LLVMBuildLoad2(w->builder, part_type(w, value), address, "");
    g_auto(LLVMBuilderRef) early = ir_builder();
    LLVMPositionBuilderBefore(early, LLVMGetBasicBlockTerminator(w->region_entry));
    return LLVMBuildLoad2(early, LLVMTypeOf(value), address, "");
}

void slot_store(struct widener *w, LLVMValueRef value, unsigned thread, LLVMValueRef part)
{
    if (!LLVMIsUndef(part))
        LLVMBuildStore(w->builder, part, slot_address(w, value, thread));
}
