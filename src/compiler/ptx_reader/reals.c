/* Floating arithmetic. An operation sees floats or doubles, and emit_real deals with all else: pairs, the
 * 16-bit formats, .ftz, .sat and .relu. */
#include "compiler/ptx_reader/emitter.h"

/* Every exponential ends in ex2.approx.ftz, which must not cost the rest of the kernel its IEEE mode. */
static bool flushes_by_itself(const struct emitter *e)
{
    return g_str_equal(e->statement->opcode, "ex2") && e->type.bits == 32 && has_modifier(e, "ftz");
}

void emit_real(struct emitter *e, real_function *operation, unsigned operands)
{
    enum rounding rounding = take_rounding(e);
    enum limit limit = take_limit(e);
    bool flushes = take(e, "ftz") && !flushes_by_itself(e);
    e->flushes = flushes && e->type.bits == 32;
    unsigned taken = e->taken;
    LLVMValueRef results[2] = {0};
    for (unsigned half = 0; half < e->type.count; half++) {
        LLVMValueRef reals[3];
        for (unsigned i = 0; i < operands; i++)
            reals[i] = to_real(e, get(e, i + 1), e->type, half, flushes);
        e->taken = taken;
        LLVMValueRef result = operation(e, reals, rounding);
        result = limit_real(e, e->flushes ? build_flush(e->builder, result) : result, limit);
        results[half] =
            (flushes && !e->flushes ? from_real_flushing : from_real)(e, result, e->type, rounding);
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
    if (e->variant == LLVMFDiv && take_one_of(e, "approx full") == 0 && e->type.bits == 32)
        return call_maths(e, "fast_dividef", LLVMTypeOf(operands[0]), operands, 2);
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

static LLVMValueRef with_sign_of(struct emitter *e, LLVMValueRef real, LLVMValueRef sign)
{
    return ir_intrinsic(e->builder, "llvm.copysign", TYPES(LLVMTypeOf(real)), VALUES(real, sign));
}

LLVMValueRef real_minmax(struct emitter *e, LLVMValueRef *operands, enum rounding rounding G_GNUC_UNUSED)
{
    static const char *const names[][2] = {{"llvm.minimumnum", "llvm.minimum"},
                                           {"llvm.maximumnum", "llvm.maximum"}};
    const char *name = names[e->variant == '>'][take(e, "NaN")];
    LLVMTypeRef type = LLVMTypeOf(operands[0]), word = ir_int(32);
    if (e->type.bits == 64 || !take(e, "xorsign"))
        return ir_intrinsic(e->builder, name, TYPES(type), operands, 2);
    if (!take(e, "abs"))
        emitter_fail(e, ".xorsign needs .abs");
    LLVMValueRef size = ir_intrinsic(e->builder, name, TYPES(type),
                                     VALUES(magnitude(e, operands[0]), magnitude(e, operands[1])));
    LLVMValueRef signs = LLVMBuildXor(e->builder, resize(e, operands[0], word, false),
                                      resize(e, operands[1], word, false), "");
    return with_sign_of(e, size, resize(e, signs, type, false));
}

LLVMValueRef real_copy_sign(struct emitter *e, LLVMValueRef *operands, enum rounding rounding G_GNUC_UNUSED)
{
    return with_sign_of(e, operands[1], operands[0]);
}

/* The approximations of doubles that have .ftz read and write only the upper 32 bits. */
static LLVMValueRef keep_upper_word(struct emitter *e, LLVMValueRef real)
{
    if (e->type.bits != 64 || !has_modifier(e, "approx") || !has_modifier(e, "ftz"))
        return real;
    LLVMValueRef bits = resize(e, real, ir_int(64), false);
    return resize(e, LLVMBuildAnd(e->builder, bits, ir_int64(~(int64_t)UINT32_MAX), ""), LLVMTypeOf(real),
                  false);
}

LLVMValueRef real_reciprocal(struct emitter *e, LLVMValueRef *operands, enum rounding rounding)
{
    take(e, "approx");
    return keep_upper_word(
        e, call_rounded(e, "frcp", "drcp", rounding, VALUES(keep_upper_word(e, operands[0]))));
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
    if (flushes_by_itself(e))
        return call_library(e, "power of two", operands, 1);
    return keep_upper_word(e, call_maths(e, names[e->variant][e->type.bits == 64], LLVMTypeOf(operands[0]),
                                         VALUES(keep_upper_word(e, operands[0]))));
}
