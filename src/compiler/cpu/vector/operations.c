/* Widens one instruction. Arithmetic cannot trap, or is made not to, so it runs in inactive lanes too and
 * needs no mask. */
#include "compiler/cpu/vector/widener.h"

#include <string.h>

enum { MAX_OPERANDS = 4 };

LLVMValueRef clone_with(struct widener *w, LLVMValueRef instruction, const LLVMValueRef *operands)
{
    if (primitive_kind(instruction) == KIND_SERVICE)
        return lower_launch_primitive(w->builder, instruction, w->launch, (LLVMValueRef *)operands);
    LLVMValueRef clone = LLVMInstructionClone(instruction);
    EACH_OPERAND (i, instruction)
        LLVMSetOperand(clone, i, operands[i]);
    LLVMInsertIntoBuilder(w->builder, clone);
    return clone;
}

static bool is_division(LLVMOpcode opcode)
{
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

/* No processor divides vectors of integers, but doubles hold 32 bits exactly. With a half added, the quotient
 * is further from a whole number than rounding could move it, even by way of a reciprocal. */
static LLVMValueRef divide_as_doubles(struct widener *w, LLVMValueRef division, unsigned first)
{
    LLVMBuilderRef builder = w->builder;
    LLVMOpcode opcode = ir_opcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMTypeRef real = LLVMDoubleTypeInContext(ir_context()), reals = LLVMVectorType(real, w->lanes);
    LLVMValueRef by = LLVMGetOperand(division, 1), divisor = piece_value(w, by, first);
    LLVMValueRef dividend = piece_value(w, LLVMGetOperand(division, 0), first);
    LLVMValueRef x = LLVMBuildCast(builder, to_real, dividend, reals, ""), half = ir_real(reals, 0.5);
    x = LLVMBuildFAdd(
        builder, x, is_signed ? ir_intrinsic(builder, "llvm.copysign", TYPES(reals), VALUES(half, x)) : half,
        "");
    if (varies_by_lane(w->v, by)) {
        x = LLVMBuildFDiv(builder, x, LLVMBuildCast(builder, to_real, divisor, reals, ""), "");
    } else {
        LLVMValueRef y = LLVMBuildCast(builder, to_real, lane_value(w, by, first), real, "");
        x = LLVMBuildFMul(builder, x,
                          ir_splat(builder, LLVMBuildFDiv(builder, ir_real(real, 1), y, ""), w->lanes), "");
    }
    LLVMValueRef quotient =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, x, LLVMTypeOf(dividend), "");
    return opcode == LLVMSDiv || opcode == LLVMUDiv
               ? quotient
               : LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "");
}

/* No thread divides by a number that traps (see scalar/arithmetic.c), but an inactive one may hold any. */
static LLVMValueRef harmless_divisor(struct widener *w, LLVMOpcode opcode, LLVMValueRef divisor)
{
    LLVMTypeRef type = LLVMTypeOf(divisor);
    LLVMValueRef one = ir_constant(type, 1),
                 is_signed = ir_constant(type, opcode == LLVMSDiv || opcode == LLVMSRem);
    divisor = LLVMBuildFreeze(w->builder, divisor, "");
    LLVMValueRef traps = LLVMBuildICmp(w->builder, LLVMIntULE,
                                       LLVMBuildAdd(w->builder, divisor, is_signed, ""), is_signed, "");
    return LLVMBuildSelect(w->builder, traps, one, divisor, "");
}

static bool is_same_in_class(struct widener *w, LLVMValueRef value, const struct shape *classes)
{
    return !(shape_of(w->v, value)->varies & ~classes->depends);
}

/* A leader computes for its class even if it is inactive itself, and may overflow where the others do not. So
 * nsw, with which LLVM turns indices into pointers, stays only if the whole class has the leader's
 * operands. */
static LLVMValueRef build_binary(struct widener *w, LLVMValueRef instruction, const LLVMValueRef *operands)
{
    const struct shape *shape = shape_of(w->v, instruction);
    bool adds = ir_opcode(instruction) == LLVMOr && LLVMGetIsDisjoint(instruction);
    LLVMValueRef result = LLVMBuildBinOp(w->builder, adds ? LLVMAdd : ir_opcode(instruction), operands[0],
                                         operands[1], ir_name(instruction));
    if (LLVMIsAInstruction(result) && (adds || ir_never_wraps(instruction)) &&
        is_same_in_class(w, LLVMGetOperand(instruction, 0), shape) &&
        is_same_in_class(w, LLVMGetOperand(instruction, 1), shape))
        LLVMSetNSW(result, true);
    return result;
}

/* The active threads of a class are all before the place where the index wraps, or all after it. Returns
 * what the leader's extended index would be if it were on their side. */
static LLVMValueRef build_masked_index(struct widener *w, LLVMValueRef extension, unsigned depends,
                                       unsigned leader)
{
    LLVMValueRef index = LLVMGetOperand(extension, 0);
    const struct shape *shape = shape_of(w->v, index);
    unsigned lowest = leader;
    EACH_LEADER (other, shape->varies & ~depends)
        lowest = shape->offsets[leader | other] < shape->offsets[lowest] ? leader | other : lowest;
    LLVMValueRef least = lane_value(w, index, lowest);
    bool is_signed = extends_sign(extension);

    struct mask wrapped = {.varies = BY_THREAD & (w->size - 1)};
    EACH_PIECE (first, w) {
        bool in_class = !((first ^ leader) & depends & -w->lanes);
        wrapped.pieces[first / w->lanes] =
            in_class
                ? both(w, w->mask.pieces[first / w->lanes],
                       LLVMBuildICmp(w->builder, is_signed ? LLVMIntSLT : LLVMIntULT,
                                     piece_value(w, index, first), ir_splat(w->builder, least, w->lanes), ""))
                : lane_flags(0, w->lanes);
    }
    int64_t distance = shape->offsets[leader] - shape->offsets[lowest];
    LLVMValueRef rest = LLVMBuildSelect(w->builder, mask_any_of(w, &wrapped, depends, leader),
                                        ir_int64(distance - (INT64_C(1) << 32)), ir_int64(distance), "");
    return LLVMBuildAdd(w->builder, LLVMBuildIntCast2(w->builder, least, ir_int(64), is_signed, ""), rest,
                        "");
}

static LLVMValueRef build_index(struct widener *w, LLVMValueRef gep, LLVMValueRef index, unsigned thread)
{
    const struct shape *shape = shape_of(w->v, gep);
    if (shape->is_vector || !(shape_of(w->v, index)->depends & ~shape->depends))
        return part_value(w, index, shape, thread);
    /* Only a near or a masked step has fewer classes than its index. If a class runs, its leader may too. */
    if (step_kind(gep) == STEP_MASKED && w->mask.varies & ~shape->depends)
        return build_masked_index(w, index, shape->depends, thread);
    return LLVMBuildIntCast2(w->builder, lane_value(w, LLVMGetOperand(index, 0), thread), ir_int(64),
                             extends_sign(index), "");
}

static LLVMValueRef build_address(struct widener *w, LLVMValueRef gep, unsigned thread)
{
    LLVMValueRef pointer = part_value(w, LLVMGetOperand(gep, 0), shape_of(w->v, gep), thread);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(w->c->unit.module, gep, i);
        pointer = step.index
                      ? ir_step_by(w->builder, pointer, build_index(w, gep, step.index, thread), step.scale)
                      : ir_offset(w->builder, pointer, ir_int64(step.constant));
    }
    return pointer;
}

static const char *elementwise_intrinsic(LLVMValueRef call)
{
    static const char *const names[] = {
        "llvm.abs",        "llvm.bitreverse", "llvm.bswap",      "llvm.canonicalize", "llvm.ceil",
        "llvm.copysign",   "llvm.ctlz",       "llvm.ctpop",      "llvm.cttz",         "llvm.fabs",
        "llvm.floor",      "llvm.fma",        "llvm.fmuladd",    "llvm.fshl",         "llvm.fshr",
        "llvm.is.fpclass", "llvm.maximum",    "llvm.maximumnum", "llvm.maxnum",       "llvm.minimum",
        "llvm.minimumnum", "llvm.minnum",     "llvm.nearbyint",  "llvm.rint",         "llvm.round",
        "llvm.roundeven",  "llvm.sadd.sat",   "llvm.smax",       "llvm.smin",         "llvm.sqrt",
        "llvm.ssub.sat",   "llvm.trunc",      "llvm.uadd.sat",   "llvm.umax",         "llvm.umin",
        "llvm.usub.sat"};
    unsigned id = LLVMGetIntrinsicID(ir_callee(call));
    for (size_t i = 0; id && i < G_N_ELEMENTS(names); i++)
        if (LLVMLookupIntrinsicID(names[i], strlen(names[i])) == id)
            return names[i];
    return NULL;
}

static LLVMValueRef build_vector_call(struct widener *w, LLVMValueRef call, unsigned first)
{
    LLVMValueRef arguments[MAX_OPERANDS];
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, 0)), vector = LLVMVectorType(type, w->lanes);
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        arguments[i] = LLVMTypeOf(argument) == type ? piece_value(w, argument, first) : argument;
    }
    if (!is_maths_call(call))
        return ir_intrinsic(w->builder, elementwise_intrinsic(call), TYPES(vector), arguments, count);
    g_autofree char *name = g_strconcat(ir_name(ir_callee(call)), ".vector", NULL);
    LLVMValueRef callee =
        ir_declare(w->c->unit.module, name, vector, (LLVMTypeRef[]){vector, vector, vector}, count);
    ir_make_pure(callee);
    return ir_call(w->builder, callee, arguments, count);
}

static LLVMValueRef build_select(struct widener *w, LLVMValueRef select, unsigned thread)
{
    const struct shape *shape = shape_of(w->v, select);
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    bool by_lane = varies_by_lane(w->v, condition);
    condition = by_lane ? part_value(w, condition, shape, thread) : lane_value(w, condition, thread);
    LLVMValueRef yes = part_value(w, LLVMGetOperand(select, 1), shape, thread);
    LLVMValueRef no = part_value(w, LLVMGetOperand(select, 2), shape, thread);
    return is_true(condition)    ? yes
           : is_false(condition) ? no
                                 : LLVMBuildSelect(w->builder, condition, yes, no, ir_name(select));
}

/* The instruction for one part, be that a scalar or a vector. */
static LLVMValueRef build_part(struct widener *w, LLVMValueRef instruction, unsigned thread)
{
    const struct shape *shape = shape_of(w->v, instruction);
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMGetElementPtr || opcode == LLVMSelect || opcode == LLVMCall)
        return (opcode == LLVMCall     ? build_vector_call
                : opcode == LLVMSelect ? build_select
                                       : build_address)(w, instruction, thread);
    if (shape->is_vector && is_division(opcode) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)) &&
        LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) <= 32)
        return divide_as_doubles(w, instruction, thread);

    LLVMValueRef operands[2] = {0};
    EACH_OPERAND (i, instruction)
        operands[i] = part_value(w, LLVMGetOperand(instruction, i), shape, thread);
    if (is_division(opcode) && w->mask.varies && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        operands[1] = harmless_divisor(w, opcode, operands[1]);
    const char *name = ir_name(instruction);
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(w->builder, LLVMGetICmpPredicate(instruction), operands[0], operands[1], name);
    case LLVMFCmp:
        return LLVMBuildFCmp(w->builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1], name);
    case LLVMFNeg: return LLVMBuildFNeg(w->builder, operands[0], name);
    case LLVMFreeze: return LLVMBuildFreeze(w->builder, operands[0], name);
    default:
        if (LLVMIsABinaryOperator(instruction))
            return build_binary(w, instruction, operands);
        opcode = opcode == LLVMZExt && LLVMGetNNeg(instruction) ? LLVMSExt : opcode;
        return LLVMBuildCast(w->builder, opcode, operands[0],
                             ir_like(LLVMTypeOf(operands[0]), LLVMTypeOf(instruction)), name);
    }
}

static bool works_on_lanes(LLVMValueRef instruction)
{
    EACH_OPERAND (i, instruction)
        if (!fits_in_lanes(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return false;
    return fits_in_lanes(LLVMTypeOf(instruction)) &&
           (!LLVMIsACallInst(instruction) || is_maths_call(instruction) ||
            elementwise_intrinsic(instruction));
}

static LLVMValueRef clone_for_thread(struct widener *w, LLVMValueRef instruction, unsigned thread)
{
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, LLVMGetNumOperands(instruction) + 1);
    EACH_OPERAND (i, instruction)
        operands[i] = lane_value(w, LLVMGetOperand(instruction, i), thread);
    return clone_with(w, instruction, operands);
}

static LLVMValueRef clone_for_piece(struct widener *w, LLVMValueRef instruction, unsigned first)
{
    if (LLVMIsACallInst(instruction))
        compilation_remark(w->c, instruction, "a call is made for one thread at a time");
    LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(instruction), w->lanes));
    for (unsigned lane = 0; lane < w->lanes; lane++)
        vector = LLVMBuildInsertElement(w->builder, vector, clone_for_thread(w, instruction, first + lane),
                                        ir_int32(lane), "");
    return vector;
}

static void widen_arithmetic(struct widener *w, LLVMValueRef instruction)
{
    const struct shape *shape = shape_of(w->v, instruction);
    if (shape_is_constant(shape))
        return;
    bool rebuilds = works_on_lanes(instruction) && (shape->is_vector || !LLVMIsACallInst(instruction));
    LLVMValueRef *parts = define(w, instruction);
    EACH_PART (t, w, shape)
        parts[t] = (rebuilds           ? build_part
                    : shape->is_vector ? clone_for_piece
                                       : clone_for_thread)(w, instruction, t);
}

static void widen_primitive(struct widener *w, LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    if (primitive == PRIMITIVE_permute)
        widen_permute(w, call);
    else if (primitive == PRIMITIVE_gang_vote)
        widen_vote(w, call);
    else if (primitive == PRIMITIVE_count)
        widen_count(w, call);
    else if (primitive_kind(call) == KIND_SERVICE && !reads_clock(call))
        widen_serially(w, call);
    else if (primitive_kind(call) != KIND_BLOCK && primitive != PRIMITIVE_gang_lane)
        *define(w, call) = w->primitives[primitive]
                               ? w->primitives[primitive]
                               : lower_launch_primitive(w->builder, call, w->launch, NULL);
}

/* There are no volatile vector accesses, so fences that only the compiler heeds keep one where it stands. */
static void widen_volatile(struct widener *w, LLVMValueRef access)
{
    LLVMBuildFence(w->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
    (LLVMIsALoadInst(access) ? widen_load : widen_store)(w, access);
    LLVMBuildFence(w->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

void widen_instruction(struct widener *w, LLVMValueRef instruction)
{
    if (ir_is_volatile(instruction) && !ir_is_atomic(instruction) &&
        !is_block_memory(ir_address(instruction)))
        widen_volatile(w, instruction);
    else if (LLVMIsALoadInst(instruction))
        widen_load(w, instruction);
    else if (LLVMIsAStoreInst(instruction))
        widen_store(w, instruction);
    else if (ir_is_atomic(instruction))
        widen_atomic(w, instruction);
    else if (LLVMIsAFenceInst(instruction))
        clone_for_thread(w, instruction, 0);
    else if (primitive_of(instruction))
        widen_primitive(w, instruction);
    else if (ir_calls(instruction, "llvm.prefetch"))
        widen_prefetch(w, instruction);
    else if (ir_is(instruction, LLVMVoidTypeKind))
        widen_serially(w, instruction);
    else
        widen_arithmetic(w, instruction);
}
