/* Floating arithmetic. An operation sees floats or doubles, and emit_real deals with all else: pairs, the
 * 16-bit formats, .ftz, .sat and .relu. */
#include "compiler/assembly/emitter.h"

void emit_real(struct emitter *e, real_function *operation, unsigned operands)
{
    enum rounding rounding = take_rounding(e);
    enum limit limit = take_limit(e);
    bool flushes = take(e, "ftz");
    unsigned taken = e->taken;
    LLVMValueRef results[2] = {0};
    for (unsigned half = 0; half < e->type.count; half++) {
        LLVMValueRef reals[3];
        for (unsigned i = 0; i < operands; i++)
            reals[i] = to_real(e, get(e, i + 1), e->type, half, flushes);
        e->taken = taken;
        LLVMValueRef bits =
            from_real(e, limit_real(e, operation(e, reals, rounding), limit), e->type, rounding);
        results[half] = flushes ? from_real(e, to_real(e, bits, e->type, 0, true), e->type, rounding) : bits;
    }
    set(e, e->type.count == 2 ? join_halves(e, results[0], results[1]) : results[0]);
}

/* Calls an intrinsic such as __fadd_rz, given its names for floats and for doubles. */
static LLVMValueRef call_rounded(struct emitter *e, const char *for_float, const char *for_double,
                                 enum rounding rounding, LLVMValueRef *operands, unsigned count)
{
    g_autofree char *name = g_strdup_printf(
        "%s_%s", ir_is(operands[0], LLVMDoubleTypeKind) ? for_double : for_float, rounding_name(rounding));
    return call_maths(e, name, LLVMTypeOf(operands[0]), operands, count);
}

/* Without a rounding, a product and a sum may be fused. */
LLVMValueRef real_arithmetic(struct emitter *e, LLVMValueRef *operands, enum rounding rounding)
{
    static const char *const names[][2] = {[LLVMFAdd] = {"fadd", "dadd"},
                                           [LLVMFSub] = {"fsub", "dsub"},
                                           [LLVMFMul] = {"fmul", "dmul"},
                                           [LLVMFDiv] = {"fdiv", "ddiv"}};
    if (e->variant == LLVMFDiv)
        take(e, "approx full");
    if (rounding != ROUND_UNSAID)
        return call_rounded(e, names[e->variant][0], names[e->variant][1], rounding, operands, 2);
    LLVMValueRef result = LLVMBuildBinOp(e->builder, e->variant, operands[0], operands[1], "");
    if (LLVMIsAInstruction(result) && e->type.bits > 16)
        LLVMSetFastMathFlags(result, LLVMFastMathAllowContract);
    return result;
}

LLVMValueRef real_fused(struct emitter *e, LLVMValueRef *operands, enum rounding rounding)
{
    return e->type.bits == 16 ? call_library(e, "fuse to odd", operands, 3)
                              : call_rounded(e, "fmaf", "fma", rounding, operands, 3);
}

static LLVMValueRef magnitude(struct emitter *e, LLVMValueRef real)
{
    return ir_intrinsic(e->builder, "llvm.fabs", TYPES(LLVMTypeOf(real)), VALUES(real));
}

LLVMValueRef real_unary(struct emitter *e, LLVMValueRef *operands, enum rounding rounding G_GNUC_UNUSED)
{
    return e->variant == '-' ? LLVMBuildFNeg(e->builder, operands[0], "") : magnitude(e, operands[0]);
}

LLVMValueRef real_extreme(struct emitter *e, LLVMValueRef *operands, enum rounding rounding G_GNUC_UNUSED)
{
    static const char *const names[][2] = {{"llvm.minimumnum", "llvm.minimum"},
                                           {"llvm.maximumnum", "llvm.maximum"}};
    return ir_intrinsic(e->builder, names[e->variant == '>'][take(e, "NaN")], TYPES(LLVMTypeOf(operands[0])),
                        operands, 2);
}

LLVMValueRef real_copy_sign(struct emitter *e, LLVMValueRef *operands, enum rounding rounding G_GNUC_UNUSED)
{
    return ir_intrinsic(e->builder, "llvm.copysign", TYPES(LLVMTypeOf(operands[0])),
                        VALUES(operands[1], operands[0]));
}

LLVMValueRef real_reciprocal(struct emitter *e, LLVMValueRef *operands, enum rounding rounding)
{
    take(e, "approx");
    return call_rounded(e, "frcp", "drcp", rounding, operands, 1);
}

LLVMValueRef real_root(struct emitter *e, LLVMValueRef *operands, enum rounding rounding)
{
    take(e, "approx");
    return call_rounded(e, "fsqrt", "dsqrt", rounding, operands, 1);
}

LLVMValueRef real_approximation(struct emitter *e, LLVMValueRef *operands,
                                enum rounding rounding G_GNUC_UNUSED)
{
    static const char *const names[][2] = {{"rsqrtf", "rsqrt"},  {"fast_sinf", "sin"},
                                           {"fast_cosf", "cos"}, {"fast_log2f", "log2"},
                                           {"exp2f", "exp2"},    {"fast_tanhf", "tanh"}};
    take(e, "approx");
    return call_maths(e, names[e->variant][e->type.bits == 64], LLVMTypeOf(operands[0]), operands, 1);
}
