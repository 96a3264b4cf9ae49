/* Loads and stores. By the shape of its address, an access becomes
 *
 *   - a scalar access for each class, if the threads of a class share the address;
 *   - a few contiguous moves and shuffles, if a piece's addresses lie in a few known windows;
 *   - a gather or a scatter, behind a test for contiguity where that is likely.
 *
 * Volatile means nothing here. A gang finishes each access before it starts the next, which is the lock step
 * that such code relies on, and kernels that poll run on fibers. */
#include "compiler/vector/widener.h"

enum { MAX_WINDOWS = 4 };

static unsigned element_size(const struct widener *w, LLVMTypeRef type)
{
    return (unsigned)ir_size_of(w->c->module, ir_element_type(type));
}

LLVMValueRef load_lanes(struct widener *w, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef flags)
{
    if (is_true(flags) || is_false(flags))
        return is_true(flags) ? ir_load(w->builder, type, address, 1) : LLVMConstNull(type);
    return ir_intrinsic(w->builder, "llvm.masked.load", TYPES(type, ir_pointer()),
                        VALUES(address, flags, LLVMConstNull(type)));
}

/* A store that bypasses the caches need not read the line first, but whoever reads it next must go to memory.
 */
static bool should_stream(const struct widener *w, LLVMValueRef store, LLVMTypeRef type)
{
    const struct layout *l = &w->v->layout;
    LLVMValueRef base = ir_base_object(ir_address(store));
    if (!w->c->facts.streaming || w->c->traits.barriers || !w->c->facts.disjoint || !base ||
        !LLVMIsAArgument(base) || ir_size_of(w->c->module, type) < w->lanes * sizeof(float) ||
        (l->width ? l->width : l->size) * sizeof(float) < CACHE_LINE)
        return false;
    EACH_INSTRUCTION_OF (other, w->c->kernel) {
        LLVMValueRef source =
            LLVMIsAStoreInst(other) || !ir_address(other) ? NULL : ir_base_object(ir_address(other));
        if (source == base || LLVMIsAFenceInst(other))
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
        LLVMMetadataRef one = LLVMValueAsMetadata(ir_int32(1));
        ir_set_metadata(ir_store(w->builder, value, address, alignment), "nontemporal",
                        LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), &one, 1)));
        guard_close(w, &guard, done);
    }
    ir_store(w->builder, value, address, 1);
    go_to(w, done);
    w->streams = true;
}

/* Scratch memory is padded and only this core uses it, so a vector with one lane inside may be read and
 * written whole. Plain accesses are forwarded from a store to the next load, where masked ones stall. */
static bool may_overhang(LLVMValueRef access, LLVMValueRef flags)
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

/* A stretch of memory, no longer than a vector, that some lanes of a piece access. */
struct window {
    unsigned lowest;                /* the lane at its start */
    unsigned length;                /* in elements; a power of two */
    unsigned lanes, elements;       /* which are used, as bits */
    unsigned element_of[MAX_LANES]; /* for each lane */
    unsigned lane_of[MAX_LANES];    /* for each element: the last lane that accesses it */
};

struct windows {
    struct window at[MAX_WINDOWS];
    unsigned count;
};

static struct window next_window(const struct widener *w, const struct shape *shape, unsigned first,
                                 unsigned left, int64_t size)
{
    const int64_t *offsets = shape->offsets + first;
    struct window window = {.lowest = (unsigned)__builtin_ctz(left), .length = 1};
    for (unsigned lane = 0; lane < w->lanes; lane++)
        if ((lane ^ window.lowest) & shape->depends)
            left &= ~(1U << lane);
        else if (left >> lane & 1 && offsets[lane] < offsets[window.lowest])
            window.lowest = lane;
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        uint64_t distance = (uint64_t)offsets[lane] - (uint64_t)offsets[window.lowest];
        if (!(left >> lane & 1) || distance % size != 0 || distance / size >= w->lanes)
            continue;
        unsigned element = (unsigned)(distance / size);
        window.lanes |= 1U << lane;
        window.elements |= 1U << element;
        window.element_of[lane] = element;
        window.lane_of[element] = lane;
        while (window.length <= element)
            window.length *= 2;
    }
    return window;
}

/* Fails if it takes too many, or if a mask would have to be merged for lanes that share an element. */
static bool find_windows(struct widener *w, LLVMValueRef access, unsigned first, LLVMValueRef flags,
                         struct windows *windows)
{
    const struct shape *shape = shape_of(w->v, ir_address(access));
    unsigned left = 0;
    for (unsigned lane = 0; lane < w->lanes; lane++)
        left |= (unsigned)(!LLVMIsAConstant(flags) || is_true(LLVMGetAggregateElement(flags, lane))) << lane;
    for (windows->count = 0; left; windows->count++) {
        if (shape->is_vector || windows->count == MAX_WINDOWS)
            return false;
        struct window window = next_window(w, shape, first, left, element_size(w, ir_accessed_type(access)));
        if (!LLVMIsAConstant(flags) &&
            __builtin_popcount(window.lanes) != __builtin_popcount(window.elements))
            return false;
        windows->at[windows->count] = window;
        left &= ~window.lanes;
    }
    return true;
}

static LLVMValueRef window_flags(struct widener *w, const struct window *window, LLVMValueRef flags)
{
    LLVMValueRef used = lane_flags(window->elements, window->length);
    return LLVMIsAConstant(flags)
               ? used
               : LLVMBuildAnd(w->builder, ir_shuffle(w->builder, flags, window->lane_of, window->length),
                              used, "");
}

static LLVMValueRef load_windows(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags,
                                 const struct windows *windows)
{
    LLVMValueRef result = LLVMConstNull(LLVMVectorType(LLVMTypeOf(load), w->lanes));
    for (unsigned i = 0; i < windows->count; i++) {
        const struct window *window = &windows->at[i];
        LLVMValueRef start = lane_value(w, ir_address(load), first + window->lowest),
                     wanted = window_flags(w, window, flags);
        /* What lies between two elements of an array is in the array. */
        if (may_overhang(load, wanted) ||
            (LLVMIsAConstant(wanted) && window->elements >> (window->length - 1)))
            wanted = lane_flags(~0U, window->length);
        LLVMValueRef data = load_lanes(w, LLVMVectorType(LLVMTypeOf(load), window->length), start, wanted);
        data = ir_shuffle(w->builder, data, window->element_of, w->lanes);
        result = i == 0 ? data
                        : LLVMBuildSelect(w->builder, lane_flags(window->lanes, w->lanes), data, result, "");
    }
    return result;
}

static void store_windows(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags,
                          const struct windows *windows)
{
    LLVMValueRef value = piece_value(w, LLVMGetOperand(store, 0), first);
    for (unsigned i = 0; i < windows->count; i++) {
        const struct window *window = &windows->at[i];
        LLVMValueRef start = lane_value(w, ir_address(store), first + window->lowest);
        store_lanes(w, store, ir_shuffle(w->builder, value, window->lane_of, window->length), start,
                    window_flags(w, window, flags), first);
    }
}

/* Where an idle thread can read without harm. */
static LLVMValueRef harmless_address(struct widener *w, LLVMTypeRef type)
{
    LLVMValueRef zero = LLVMAddGlobal(w->c->module, type, "heddle.nothing");
    LLVMSetInitializer(zero, LLVMConstNull(type));
    LLVMSetLinkage(zero, LLVMPrivateLinkage);
    return zero;
}

static LLVMValueRef gather(struct widener *w, LLVMTypeRef type, struct addresses addresses,
                           LLVMValueRef flags)
{
    LLVMValueRef pointers = addresses_as_pointers(w, addresses);
    /* Small elements are loaded one by one, and under a mask each would take a branch. */
    if (element_size(w, type) < sizeof(float) && !is_true(flags)) {
        LLVMValueRef harmless = ir_splat(w->builder, harmless_address(w, LLVMGetElementType(type)), w->lanes);
        pointers = LLVMBuildSelect(w->builder, flags, pointers, harmless, "");
        flags = lane_flags(~0U, w->lanes);
    }
    LLVMValueRef call = ir_intrinsic(w->builder, "llvm.masked.gather", TYPES(type, LLVMTypeOf(pointers)),
                                     VALUES(pointers, flags, LLVMConstNull(type)));
    ir_add_attribute(call, 1, "align", element_size(w, type));
    return call;
}

/* Whether the piece's addresses are `*stride` apart, if that is likely and would help. */
static LLVMValueRef test_guess(struct widener *w, LLVMValueRef access, struct addresses addresses,
                               LLVMValueRef flags, int64_t *stride, LLVMValueRef *start)
{
    bool likely = shape_of(w->v, ir_address(access))->is_vector &&
                  guess_stride(w->c, ir_address(access), stride) &&
                  (*stride == element_size(w, ir_accessed_type(access)) ||
                   (*stride == 0 && LLVMIsALoadInst(access) && is_true(flags)));
    const char *const remarks[2][2] = {
        {"a store is a scatter", "a store is a scatter wherever a test finds it is not contiguous"},
        {"a load is a gather", "a load is a gather wherever a test finds it is not contiguous"}};
    compilation_remark(w->c, access, remarks[LLVMIsALoadInst(access) != NULL][likely]);
    return likely ? addresses_in_step(w, addresses, *stride, start) : ir_bool(false);
}

static LLVMValueRef load_anywhere(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags)
{
    LLVMTypeRef type = LLVMVectorType(LLVMTypeOf(load), w->lanes);
    struct addresses addresses = piece_addresses(w, ir_address(load), first);
    int64_t stride = 0;
    LLVMValueRef start = NULL;
    struct guard guard;
    if (!guard_open(w, &guard, test_guess(w, load, addresses, flags, &stride, &start)))
        return gather(w, type, addresses, flags);
    LLVMValueRef ways[2] = {
        stride ? load_lanes(w, type, start, flags)
               : ir_splat(w->builder, ir_load(w->builder, LLVMTypeOf(load), start, 1), w->lanes)};
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(w->builder), guard.otherwise},
                      done = new_block(w, "loaded");
    guard_close(w, &guard, done);
    ways[1] = gather(w, type, addresses, flags);
    go_to(w, done);
    LLVMValueRef result = LLVMBuildPhi(w->builder, type, "");
    LLVMAddIncoming(result, ways, from, 2);
    return result;
}

static void store_anywhere(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags)
{
    LLVMValueRef value = piece_value(w, LLVMGetOperand(store, 0), first), start = NULL;
    struct addresses addresses = piece_addresses(w, ir_address(store), first);
    int64_t stride = 0;
    LLVMBasicBlockRef done = new_block(w, "stored");
    struct guard guard;
    if (guard_open(w, &guard, test_guess(w, store, addresses, flags, &stride, &start))) {
        store_lanes(w, store, value, start, flags, first);
        guard_close(w, &guard, done);
    }
    LLVMValueRef pointers = addresses_as_pointers(w, addresses);
    unsigned size = element_size(w, LLVMTypeOf(value));
    if (!LLVMIsAConstant(flags) && (!w->c->machine.has_masks || size < sizeof(float))) {
        LLVMValueRef harmless = ir_local(w->function, LLVMGetElementType(LLVMTypeOf(value)), "nowhere");
        pointers = LLVMBuildSelect(w->builder, flags, pointers, ir_splat(w->builder, harmless, w->lanes), "");
        flags = lane_flags(~0U, w->lanes);
    }
    LLVMValueRef call =
        ir_intrinsic(w->builder, "llvm.masked.scatter", TYPES(LLVMTypeOf(value), LLVMTypeOf(pointers)),
                     VALUES(value, pointers, flags));
    ir_add_attribute(call, 2, "align", size);
    go_to(w, done);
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
    LLVMValueRef running = mask_any_of(w, &w->mask, shape_of(w->v, load)->depends, leader);
    if (is_false(running))
        return LLVMConstNull(LLVMTypeOf(load));
    LLVMValueRef address = lane_value(w, ir_address(load), leader);
    if (!is_true(running))
        address = LLVMBuildSelect(w->builder, running, address, harmless_address(w, LLVMTypeOf(load)), "");
    return ir_is_atomic(load) ? plain_copy(w, load, &address)
                              : ir_load(w->builder, LLVMTypeOf(load), address, 1);
}

static LLVMValueRef load_for_piece(struct widener *w, LLVMValueRef load, unsigned first)
{
    LLVMValueRef flags = mask_of_pieces(w, &w->mask, shape_of(w->v, load)->depends, first);
    struct windows windows;
    return find_windows(w, load, first, flags, &windows) ? load_windows(w, load, first, flags, &windows)
                                                         : load_anywhere(w, load, first, flags);
}

void widen_load(struct widener *w, LLVMValueRef load)
{
    const struct shape *shape = shape_of(w->v, load);
    if (shape->is_vector && ir_is_atomic(load)) {
        widen_serially(w, load);
    } else if (!widen_in_bundle(w, load)) {
        LLVMValueRef *parts = define(w, load);
        EACH_PART(t, w, shape)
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
    EACH_LEADER(other, ~depends & (w->size - 1))
    {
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
    EACH_LEADER(leader, depends)
    {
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
    } else if (!widen_in_bundle(w, store)) {
        EACH_LEADER(first,
                    (depends | shape_of(w->v, LLVMGetOperand(store, 0))->varies | w->mask.varies) & -w->lanes)
        {
            LLVMValueRef flags = w->mask.pieces[first / w->lanes];
            struct windows windows;
            if (find_windows(w, store, first, flags, &windows))
                store_windows(w, store, first, flags, &windows);
            else
                store_anywhere(w, store, first, flags);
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
