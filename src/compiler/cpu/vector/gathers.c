/* Accesses whose addresses differ by lane in ways that are known only at run time. A gather is twice as fast
 * with a base and 32-bit indices as with pointers, and a contiguous move is worth testing for where it is
 * likely. */
#include "compiler/cpu/vector/widener.h"

/* The one term in which the lanes differ, if it is an extension from 32 bits or fewer; or else NULL. */
static const struct ir_step *find_narrow_term(struct widener *w, const struct linear *sum)
{
    const struct ir_step *found = NULL;
    for (const struct ir_step *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (!varies_by_lane(w->v, term->index))
            continue;
        if (found || !ir_is_extension(term->index) || term->scale <= 0 ||
            LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(term->index, 0))) > 32)
            return NULL;
        found = term;
    }
    return found;
}

static bool lies_near_first(struct widener *w, const struct shape *shape, unsigned first, int64_t *distances)
{
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        distances[lane] = (int64_t)((uint64_t)shape->offsets[first + lane] - (uint64_t)shape->offsets[first]);
        if (distances[lane] != (int32_t)distances[lane])
            return false;
    }
    return !(shape->depends & (w->lanes - 1));
}

/* The result is exact in every lane, and assumes nothing of where the base points. Processors take the
 * indices as signed, so an unsigned one is lowered by 2^31 and the base raised. */
struct addresses piece_addresses(struct widener *w, LLVMValueRef pointer, unsigned first)
{
    int64_t distances[MAX_LANES];
    if (lies_near_first(w, shape_of(w->v, pointer), first, distances))
        return (struct addresses){lane_value(w, pointer, first),
                                  lane_constants(ir_int(32), distances, w->lanes), 1};
    const struct linear sum = linear_address(w->c, pointer, INTO_STEPS);
    const struct ir_step *narrow = find_narrow_term(w, &sum);
    if (!narrow)
        return (struct addresses){.index = piece_value(w, pointer, first), .unit = 1};
    LLVMValueRef base =
        ir_offset(w->builder, lane_value(w, sum.terms[0].index, first), ir_int64(sum.constant));
    for (const struct ir_step *term = sum.terms + 1; term < sum.terms + sum.count; term++)
        if (term != narrow)
            base = ir_step_by(w->builder, base, lane_value(w, term->index, first), term->scale);
    LLVMValueRef index = piece_value(w, LLVMGetOperand(narrow->index, 0), first);
    LLVMTypeRef words = LLVMVectorType(ir_int(32), w->lanes);
    if (LLVMTypeOf(index) == words && !extends_sign(narrow->index))
        return (struct addresses){ir_step_by(w->builder, base, ir_int64(INT64_C(1) << 31), narrow->scale),
                                  LLVMBuildXor(w->builder, index, ir_constant(words, INT32_MIN), ""),
                                  narrow->scale};
    return (struct addresses){
        base, LLVMBuildIntCast2(w->builder, index, words, extends_sign(narrow->index), ""), narrow->scale};
}

LLVMValueRef addresses_as_pointers(struct widener *w, struct addresses addresses)
{
    return addresses.base ? ir_step_by(w->builder, addresses.base, addresses.index, addresses.unit)
                          : addresses.index;
}

/* Whether the lanes lie `stride` bytes apart from `*start` on. */
static LLVMValueRef has_stride(struct widener *w, struct addresses addresses, int64_t stride,
                               LLVMValueRef *start)
{
    if (stride % addresses.unit != 0)
        return ir_bool(false);
    int64_t steps[MAX_LANES];
    for (unsigned lane = 0; lane < w->lanes; lane++)
        steps[lane] = lane * stride / addresses.unit;
    LLVMValueRef index = LLVMBuildFreeze(w->builder, addresses.index, "");
    LLVMValueRef lowest = LLVMBuildExtractElement(w->builder, index, ir_int32(0), "");
    LLVMValueRef ramp = lane_constants(ir_int(32), steps, w->lanes);
    LLVMValueRef expected = addresses.base
                                ? LLVMBuildAdd(w->builder, ir_splat(w->builder, lowest, w->lanes), ramp, "")
                                : ir_offset(w->builder, lowest, ramp);
    *start = addresses.base ? ir_step_by(w->builder, addresses.base, lowest, addresses.unit) : lowest;
    LLVMValueRef matches = all_lanes(w, LLVMBuildICmp(w->builder, LLVMIntEQ, index, expected, ""));
    if (!addresses.base || stride == 0)
        return matches;
    LLVMValueRef short_of_wrap =
        LLVMBuildICmp(w->builder, LLVMIntSLE, lowest, ir_int32(INT32_MAX - steps[w->lanes - 1]), "");
    return LLVMBuildAnd(w->builder, matches, short_of_wrap, "");
}

/* Where an inactive thread can read without harm. */
LLVMValueRef harmless_address(struct widener *w, LLVMTypeRef type)
{
    LLVMValueRef zero = LLVMAddGlobal(w->c->unit.module, type, "heddle.nothing");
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

static bool is_likely_regular(struct widener *w, LLVMValueRef access, LLVMValueRef flags, int64_t *stride)
{
    LLVMValueRef address = ir_address(access);
    int64_t size = element_size(w, ir_accessed_type(access));
    if (!shape_of(w->v, address)->is_vector)
        return false;
    if (guess_stride(w->v, address, stride))
        return *stride == size || (*stride == 0 && LLVMIsALoadInst(access) && is_true(flags));
    *stride = size;
    return has_stride_in_bytes(w->v, address);
}

/* Whether the piece's addresses are `*stride` apart, if that is likely and would help. */
static LLVMValueRef test_guess(struct widener *w, LLVMValueRef access, struct addresses addresses,
                               LLVMValueRef flags, int64_t *stride, LLVMValueRef *start)
{
    bool likely = is_likely_regular(w, access, flags, stride);
    const char *const remarks[2][2] = {
        {"a store is a scatter", "a store is a scatter wherever a test finds it is not contiguous"},
        {"a load is a gather", "a load is a gather wherever a test finds it is not contiguous"}};
    compilation_remark(w->c, access, remarks[LLVMIsALoadInst(access) != NULL][likely]);
    return likely ? has_stride(w, addresses, *stride, start) : ir_bool(false);
}

LLVMValueRef widen_as_gather(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags)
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

void widen_as_scatter(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags)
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
