/* The parts of each value, and views of them in whichever form a user needs. */
#include "compiler/cpu/vector/widener.h"

LLVMValueRef *define(struct widener *w, LLVMValueRef value)
{
    LLVMValueRef *parts = g_new0(LLVMValueRef, (shape_of(w->v, value)->depends & BY_THREAD) + 1);
    g_hash_table_insert(w->parts, value, parts);
    g_ptr_array_add(w->defined, value);
    return parts;
}

void forget_since(struct widener *w, unsigned defined)
{
    while (w->defined->len > defined)
        g_hash_table_remove(w->parts, g_ptr_array_steal_index(w->defined, w->defined->len - 1));
}

/* A value that has no parts comes from an earlier region. */
static LLVMValueRef part_of(struct widener *w, LLVMValueRef value, unsigned leader)
{
    if (LLVMIsAConstant(value))
        return value;
    if (!g_hash_table_contains(w->parts, value)) {
        if (g_hash_table_contains(w->v->kept, value)) {
            LLVMValueRef *parts = define(w, value);
            EACH_PART (t, w, shape_of(w->v, value))
                parts[t] = slot_load(w, value, t);
        } else {
            g_assert(!LLVMIsAPHINode(value) && !ir_address(value));
            widen_instruction(w, value);
        }
    }
    return ((LLVMValueRef *)g_hash_table_lookup(w->parts, value))[leader];
}

LLVMValueRef lane_constants(LLVMTypeRef type, const int64_t *numbers, unsigned count)
{
    LLVMValueRef elements[MAX_GANG];
    for (unsigned i = 0; i < count; i++)
        elements[i] = ir_constant(type, numbers[i]);
    return LLVMConstVector(elements, count);
}

LLVMValueRef lane_flags(unsigned bits, unsigned count)
{
    int64_t flags[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        flags[i] = bits >> i & 1;
    return lane_constants(ir_int(1), flags, count);
}

static LLVMTypeRef offset_type(LLVMValueRef value)
{
    return ir_is(value, LLVMPointerTypeKind) ? ir_int(64) : LLVMTypeOf(value);
}

static LLVMValueRef add_offset(struct widener *w, LLVMValueRef base, LLVMValueRef offset)
{
    if (LLVMGetTypeKind(ir_element_type(LLVMTypeOf(base))) == LLVMPointerTypeKind)
        return ir_offset(w->builder, base, offset);
    return LLVMBuildAdd(w->builder, base, offset, "");
}

static int64_t distance_from_leader(const struct shape *shape, unsigned thread)
{
    return (int64_t)((uint64_t)shape->offsets[thread] - (uint64_t)shape->offsets[thread & shape->depends]);
}

LLVMValueRef lane_value(struct widener *w, LLVMValueRef value, unsigned thread)
{
    if (!LLVMIsAInstruction(value) && !LLVMIsAArgument(value))
        return value;
    const struct shape *shape = shape_of(w->v, value);
    if (shape_is_constant(shape))
        return ir_constant(LLVMTypeOf(value), shape->offsets[thread]);
    if (shape->is_vector)
        return LLVMBuildExtractElement(w->builder, piece_value(w, value, thread & -w->lanes),
                                       ir_int32(thread % w->lanes), "");
    LLVMValueRef leader = part_of(w, value, thread & shape->depends);
    int64_t distance = distance_from_leader(shape, thread);
    return distance ? add_offset(w, leader, ir_constant(offset_type(value), distance)) : leader;
}

LLVMValueRef piece_value(struct widener *w, LLVMValueRef value, unsigned first)
{
    const struct shape *shape = shape_of(w->v, value);
    if (shape_is_constant(shape))
        return lane_constants(LLVMTypeOf(value), shape->offsets + first, w->lanes);
    if (shape->is_vector)
        return part_of(w, value, first & shape->depends);

    LLVMValueRef vector = NULL;
    unsigned lane_bits = shape->depends & (w->lanes - 1);
    EACH_LEADER (leader, lane_bits) {
        unsigned members = 0;
        for (unsigned lane = 0; lane < w->lanes; lane++)
            members |= (unsigned)((lane & lane_bits) == leader) << lane;
        LLVMValueRef spread =
            ir_splat(w->builder, part_of(w, value, (first | leader) & shape->depends), w->lanes);
        vector =
            vector ? LLVMBuildSelect(w->builder, lane_flags(members, w->lanes), spread, vector, "") : spread;
    }
    int64_t distances[MAX_LANES], any = 0;
    for (unsigned lane = 0; lane < w->lanes; lane++)
        any |= distances[lane] = distance_from_leader(shape, first + lane);
    return any ? add_offset(w, vector, lane_constants(offset_type(value), distances, w->lanes)) : vector;
}

LLVMValueRef part_value(struct widener *w, LLVMValueRef value, const struct shape *as, unsigned thread)
{
    return as->is_vector ? piece_value(w, value, thread) : lane_value(w, value, thread);
}

LLVMValueRef gang_value(struct widener *w, LLVMValueRef value)
{
    LLVMValueRef pieces[MAX_PIECES];
    EACH_PIECE (first, w)
        pieces[first / w->lanes] = piece_value(w, value, first);
    return ir_concatenate(w->builder, pieces, w->pieces);
}

unsigned element_size(const struct widener *w, LLVMTypeRef type)
{
    return (unsigned)ir_size_of(w->c->unit.module, ir_element_type(type));
}

LLVMBasicBlockRef new_block(struct widener *w, const char *name)
{
    return ir_append_block(w->function, name);
}

static LLVMValueRef element_address(struct widener *w, LLVMValueRef array, LLVMValueRef thread)
{
    return LLVMBuildGEP2(w->builder, LLVMGetElementType(LLVMGetAllocatedType(array)), array, &thread, 1, "");
}

LLVMValueRef spill(struct widener *w, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef array = ir_local(w->function, LLVMArrayType2(type, w->size), "lanes");
    LLVMSetAlignment(array, w->lanes * sizeof(float));
    bool packs = packs_in_memory(type);
    for (unsigned t = 0; t < w->size; t += packs ? w->lanes : 1)
        ir_store(w->builder, packs ? piece_value(w, value, t) : lane_value(w, value, t),
                 element_address(w, array, ir_int32(t)), 1);
    return array;
}

LLVMValueRef spilled_value(struct widener *w, LLVMValueRef array, LLVMValueRef thread)
{
    return LLVMBuildLoad2(w->builder, LLVMGetElementType(LLVMGetAllocatedType(array)),
                          element_address(w, array, thread), "");
}

void define_from_spill(struct widener *w, LLVMValueRef value, LLVMValueRef array)
{
    const struct shape *shape = shape_of(w->v, value);
    LLVMValueRef *parts = define(w, value);
    EACH_PART (t, w, shape) {
        LLVMTypeRef vector = shape->is_vector ? LLVMVectorType(LLVMTypeOf(value), w->lanes) : NULL;
        parts[t] = vector ? ir_load(w->builder, vector, element_address(w, array, ir_int32(t)), 1)
                          : spilled_value(w, array, ir_int32(t));
    }
}
