/* Accesses whose addresses differ by lane in ways that are known only at run time. A gather is twice as fast
 * with a base and 32-bit indices as with pointers, and a contiguous move is worth testing for where it is
 * likely. */
#include "compiler/vector/widener.h"

enum { MAX_TERMS = 8, MAX_UNIT = 8 };

struct sum {
    LLVMValueRef root;
    struct ir_step terms[MAX_TERMS];
    unsigned count;
    int64_t constant;
};

static bool varies_by_lane(struct widener *w, LLVMValueRef value)
{
    return shape_of(w->v, value)->varies & (w->lanes - 1);
}

static bool has_one_base(struct widener *w, LLVMValueRef value)
{
    return !(shape_of(w->v, value)->depends & (w->lanes - 1));
}

static bool take_apart(struct widener *w, LLVMValueRef pointer, struct sum *sum)
{
    for (sum->root = pointer; !has_one_base(w, sum->root); sum->root = LLVMGetOperand(sum->root, 0)) {
        if (!LLVMIsAGetElementPtrInst(sum->root) ||
            sum->count + (unsigned)LLVMGetNumOperands(sum->root) > MAX_TERMS)
            return false;
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(sum->root); i++) {
            struct ir_step step = ir_gep_step(w->c->module, sum->root, i);
            sum->constant += step.constant;
            if (step.index)
                sum->terms[sum->count++] = step;
        }
    }
    return true;
}

static LLVMValueRef unextended(LLVMValueRef index)
{
    return LLVMIsASExtInst(index) || LLVMIsAZExtInst(index) ? LLVMGetOperand(index, 0) : index;
}

/* The largest unit that the lanes' distances are multiples of, or 0 if 32 bits of it may not reach. */
static int64_t find_unit(struct widener *w, const struct sum *sum, const int64_t *offsets)
{
    uint64_t multiples = MAX_UNIT;
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        int64_t distance = offsets[lane] - offsets[0];
        multiples |= (uint64_t)distance;
        if (distance != (int32_t)distance)
            return 0;
    }
    for (unsigned i = 0; i < sum->count; i++) {
        if (!varies_by_lane(w, sum->terms[i].index))
            continue;
        multiples |= (uint64_t)sum->terms[i].scale;
        if (LLVMGetIntTypeWidth(LLVMTypeOf(unextended(sum->terms[i].index))) > 32)
            return 0;
    }
    int64_t unit = (int64_t)(multiples & -multiples);
    return unit << 30 >= INT64_C(1) << w->c->facts.span_bits ? unit : 0;
}

struct addresses piece_addresses(struct widener *w, LLVMValueRef pointer, unsigned first)
{
    struct sum sum = {0};
    const int64_t *offsets = take_apart(w, pointer, &sum) ? shape_of(w->v, sum.root)->offsets + first : NULL;
    int64_t unit = offsets ? find_unit(w, &sum, offsets) : 0, units[MAX_LANES];
    if (!unit)
        return (struct addresses){.index = piece_value(w, pointer, first), .unit = 1};

    for (unsigned lane = 0; lane < w->lanes; lane++)
        units[lane] = (offsets[lane] - offsets[0]) / unit;
    struct addresses a = {ir_offset(w->builder, lane_value(w, sum.root, first), ir_int64(sum.constant)),
                          lane_constants(ir_int(32), units, w->lanes), unit};
    for (unsigned i = 0; i < sum.count; i++) {
        struct ir_step term = sum.terms[i];
        if (!varies_by_lane(w, term.index)) {
            a.base = ir_step_by(w->builder, a.base, lane_value(w, term.index, first), term.scale);
            continue;
        }
        LLVMValueRef index = piece_value(w, unextended(term.index), first);
        index = LLVMBuildIntCast2(w->builder, index, LLVMTypeOf(a.index), !LLVMIsAZExtInst(term.index), "");
        index = LLVMBuildMul(w->builder, index, ir_constant(LLVMTypeOf(index), term.scale / unit), "");
        a.index = LLVMBuildAdd(w->builder, index, a.index, "");
    }
    return a;
}

LLVMValueRef addresses_as_pointers(struct widener *w, struct addresses addresses)
{
    return addresses.base ? ir_step_by(w->builder, addresses.base, addresses.index, addresses.unit)
                          : addresses.index;
}

/* Whether the lanes lie `stride` bytes apart from `*start` on. */
static LLVMValueRef addresses_in_step(struct widener *w, struct addresses addresses, int64_t stride,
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
    return all_lanes(w, LLVMBuildICmp(w->builder, LLVMIntEQ, index, expected, ""));
}

/* Where an idle thread can read without harm. */
LLVMValueRef harmless_address(struct widener *w, LLVMTypeRef type)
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

LLVMValueRef load_anywhere(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags)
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

void store_anywhere(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags)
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
