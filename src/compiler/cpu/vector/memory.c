/* Loads and stores. By the shape of its address, an access becomes
 *
 *   - a scalar access for each class, if the threads of a class share the address;
 *   - a few contiguous moves and shuffles, if a piece's addresses lie in a few known windows;
 *   - a gather or a scatter, behind a test for contiguity where that is likely.
 *
 * A gang finishes each access before it starts the next, which is the lock step that volatile code relies on.
 * Only this core sees shared memory, so volatile means nothing more there. */
#include "compiler/cpu/vector/widener.h"

LLVMValueRef load_lanes(struct widener *w, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef flags)
{
    if (is_true(flags) || is_false(flags))
        return is_true(flags) ? ir_load(w->builder, type, address, 1) : LLVMConstNull(type);
    return ir_intrinsic(w->builder, "llvm.masked.load", TYPES(type, ir_pointer()),
                        VALUES(address, flags, LLVMConstNull(type)));
}

/* A store that bypasses the caches need not read the line first, but whoever reads it next must go to memory.
 * Other cores may see it late, which only a kernel that synchronises could tell. */
static bool should_stream(const struct widener *w, LLVMValueRef store, LLVMTypeRef type)
{
    const struct layout *l = &w->v->layout;
    LLVMValueRef base = ir_base_object(ir_address(store));
    if (!w->c->facts.streaming || w->c->traits.barriers || !w->owns_arguments || !base ||
        !LLVMIsAArgument(base) || ir_size_of(w->c->unit.module, type) < w->lanes * sizeof(float) ||
        (l->width ? l->width : l->size) * sizeof(float) < CACHE_LINE)
        return false;
    EACH_INSTRUCTION_OF (other, w->c->unit.kernel) {
        LLVMValueRef source =
            LLVMIsAStoreInst(other) || !ir_address(other) ? NULL : ir_base_object(ir_address(other));
        if (source == base)
            return false;
    }
    return true;
}

/* Only whole lines may be streamed. Where a register is half a line, the two halves must decide alike. */
static void stream(struct widener *w, LLVMValueRef value, LLVMValueRef address, uint64_t along)
{
    unsigned alignment = w->lanes * sizeof(float);
    LLVMValueRef misalignment = LLVMBuildPtrToInt(w->builder, address, ir_int(64), "");
    misalignment =
        LLVMBuildSub(w->builder, misalignment, ir_int64((int64_t)(along & (CACHE_LINE - alignment))), "");
    misalignment = LLVMBuildAnd(w->builder, misalignment, ir_int64(CACHE_LINE - 1), "");
    LLVMBasicBlockRef done = new_block(w, "stored");
    struct guard guard;
    if (guard_open(w, &guard, LLVMBuildIsNull(w->builder, misalignment, "aligned"))) {
        ir_set_metadata(ir_store(w->builder, value, address, alignment), "nontemporal",
                        ir_node_of(ir_int32(1)));
        guard_close(w, &guard, done);
    }
    ir_store(w->builder, value, address, 1);
    go_to(w, done);
    w->streams = true;
}

/* Scratch memory is padded and only this core uses it, so a vector with one lane inside may be read and
 * written whole. Plain accesses are forwarded from a store to the next load, where masked ones stall. */
bool may_overhang(LLVMValueRef access, LLVMValueRef flags)
{
    return LLVMIsAConstant(flags) && !is_false(flags) && is_block_memory(ir_address(access));
}

void store_lanes(struct widener *w, LLVMValueRef store, LLVMValueRef value, LLVMValueRef address,
                 LLVMValueRef flags, unsigned along)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_true(flags) && should_stream(w, store, type))
        stream(w, value, address, (uint64_t)along * element_size(w, type));
    else if (is_true(flags))
        ir_store(w->builder, value, address, 1);
    else if (may_overhang(store, flags))
        ir_store(w->builder,
                 LLVMBuildSelect(w->builder, flags, value, ir_load(w->builder, type, address, 1), ""),
                 address, 1);
    else if (!is_false(flags))
        ir_intrinsic(w->builder, "llvm.masked.store", TYPES(type, ir_pointer()),
                     VALUES(value, address, flags));
}

static LLVMValueRef plain_copy(struct widener *w, LLVMValueRef access, const LLVMValueRef *operands)
{
    LLVMValueRef copy = clone_with(w, access, operands);
    LLVMSetVolatile(copy, false);
    if (!ir_is_atomic(copy))
        LLVMSetAlignment(copy, 1);
    return copy;
}

static LLVMValueRef load_for_class(struct widener *w, LLVMValueRef load, unsigned leader)
{
    LLVMValueRef active = mask_any_of(w, &w->mask, shape_of(w->v, load)->depends, leader);
    if (is_false(active))
        return LLVMConstNull(LLVMTypeOf(load));
    LLVMValueRef address = lane_value(w, ir_address(load), leader);
    if (!is_true(active))
        address = LLVMBuildSelect(w->builder, active, address, harmless_address(w, LLVMTypeOf(load)), "");
    return ir_is_atomic(load) ? plain_copy(w, load, &address)
                              : ir_load(w->builder, LLVMTypeOf(load), address, 1);
}

static LLVMValueRef load_for_piece(struct widener *w, LLVMValueRef load, unsigned first)
{
    LLVMValueRef flags = mask_of_pieces(w, &w->mask, shape_of(w->v, load)->depends, first);
    LLVMValueRef result = load_in_windows(w, load, first, flags);
    return result ? result : widen_as_gather(w, load, first, flags);
}

void widen_load(struct widener *w, LLVMValueRef load)
{
    const struct shape *shape = shape_of(w->v, load);
    if (shape->is_vector && ir_is_atomic(load)) {
        widen_serially(w, load);
    } else if (!widen_in_group(w, load)) {
        LLVMValueRef *parts = define(w, load);
        EACH_PART (t, w, shape)
            parts[t] = (shape->is_vector ? load_for_piece : load_for_class)(w, load, t);
    }
}

/* Of the threads that store to one address, the last wins, as it would if they ran in order. */
static LLVMValueRef last_value_in_class(struct widener *w, LLVMValueRef value, unsigned depends,
                                        unsigned leader)
{
    if (!(shape_of(w->v, value)->varies & BY_THREAD & ~depends))
        return lane_value(w, value, leader);
    uint64_t members[MAX_GANG / 64] = {0};
    unsigned last = leader;
    EACH_LEADER (other, ~depends & (w->size - 1)) {
        unsigned t = leader | other;
        LLVMValueRef piece = w->mask.pieces[t / w->lanes];
        if (LLVMIsAConstant(piece) && is_false(LLVMGetAggregateElement(piece, t % w->lanes)))
            continue;
        members[t / 64] |= UINT64_C(1) << t % 64;
        last = t;
    }
    if (LLVMIsAConstant(w->mask.pieces[last / w->lanes]))
        return lane_value(w, value, last);
    LLVMTypeRef type = ir_int(w->size);
    LLVMValueRef bits =
        LLVMBuildAnd(w->builder, mask_bits(w, &w->mask),
                     LLVMConstIntOfArbitraryPrecision(type, G_N_ELEMENTS(members), members), "");
    LLVMValueRef above = ir_intrinsic(w->builder, "llvm.ctlz", TYPES(type), VALUES(bits, ir_bool(true)));
    above = LLVMBuildIntCast2(w->builder, above, ir_int(32), false, "");
    return spilled_value(w, spill(w, value), LLVMBuildSub(w->builder, ir_int32(w->size - 1), above, ""));
}

static void store_for_classes(struct widener *w, LLVMValueRef store, unsigned depends)
{
    EACH_LEADER (leader, depends) {
        struct guard guard;
        if (!guard_open(w, &guard, mask_any_of(w, &w->mask, depends, leader)))
            continue;
        LLVMValueRef value = last_value_in_class(w, LLVMGetOperand(store, 0), depends, leader);
        plain_copy(w, store, (LLVMValueRef[]){value, lane_value(w, ir_address(store), leader)});
        guard_close(w, &guard, NULL);
    }
}

void widen_store(struct widener *w, LLVMValueRef store)
{
    unsigned depends = shape_of(w->v, ir_address(store))->varies & BY_THREAD;
    if (has_few_classes(w->v, depends)) {
        store_for_classes(w, store, depends);
    } else if (ir_is_atomic(store) || !packs_in_memory(ir_accessed_type(store))) {
        widen_serially(w, store);
    } else if (!widen_in_group(w, store)) {
        EACH_LEADER (first, (depends | shape_of(w->v, LLVMGetOperand(store, 0))->varies | w->mask.varies) &
                                -w->lanes) {
            LLVMValueRef flags = w->mask.pieces[first / w->lanes];
            if (!store_in_windows(w, store, first, flags))
                widen_as_scatter(w, store, first, flags);
        }
    }
}

/* One for each cache line that the gang is known to touch, by the last thread in it. If a row straddles two
 * lines, the first is likely to be there already. */
void widen_prefetch(struct widener *w, LLVMValueRef call)
{
    LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2),
                               LLVMGetOperand(call, 3)};
    const struct shape *shape = shape_of(w->v, operands[0]);
    for (unsigned t = 0; t < w->size && !shape->is_vector; t++) {
        bool is_last = true;
        for (unsigned later = t + 1; later < w->size; later++)
            is_last &=
                (later ^ t) & shape->depends || (shape->offsets[later] ^ shape->offsets[t]) & -CACHE_LINE;
        if (!is_last)
            continue;
        operands[0] = lane_value(w, LLVMGetOperand(call, 0), t);
        ir_call(w->builder, ir_callee(call), operands, G_N_ELEMENTS(operands));
    }
}
