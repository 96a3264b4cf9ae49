/* Gives arithmetic the results that it has on a GPU where C leaves them open, or where x86 would trap. All of
 * it happens before the executors part, so they agree to the bit. */
#include "compiler/cpu/target/compilation.h"
#include "compiler/core/floats.h"

#include <math.h>

/* Conversions saturate. A GPU converts to 32 bits at least, and then truncates. NaN gives 0 from float to 32
 * bits, and otherwise only the top bit. */
static LLVMValueRef saturating_conversion(LLVMBuilderRef builder, LLVMValueRef conversion)
{
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    LLVMTypeRef float_type = LLVMFloatTypeInContext(ir_context());
    bool from_double = ir_is(real, LLVMDoubleTypeKind);
    if (!from_double)
        real = LLVMBuildFPExt(builder, real, float_type, "");
    unsigned bits = MAX(32, LLVMGetIntTypeWidth(LLVMTypeOf(conversion)));
    const char *name = ir_opcode(conversion) == LLVMFPToSI ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    LLVMValueRef result = ir_intrinsic(builder, name, TYPES(ir_int(bits), LLVMTypeOf(real)), VALUES(real));
    if (from_double || bits > 32) {
        LLVMValueRef top =
            LLVMBuildShl(builder, ir_constant(ir_int(bits), 1), ir_constant(ir_int(bits), bits - 1), "");
        result =
            LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, real, real, ""), top, result, "");
    }
    return LLVMBuildTrunc(builder, result, LLVMTypeOf(conversion), "");
}

/* Runs before any optimisation, which would fold a constant that is out of range to poison. */
void saturate_conversions(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (instruction, function) {
            LLVMOpcode opcode = ir_opcode(instruction);
            if ((opcode == LLVMFPToSI || opcode == LLVMFPToUI) && ir_is(instruction, LLVMIntegerTypeKind)) {
                ir_before(builder, instruction);
                ir_replace(instruction, saturating_conversion(builder, instruction));
            }
        }
}

/* The quotient stays exact, but has the range of __fdividef. A reciprocal is an instruction of its own on a
 * GPU, with the full range. */
void approximate_divisions(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMTypeRef type = LLVMFloatTypeInContext(ir_context());
    EACH_FUNCTION (function, c->module) {
        if (c->runs_tasks || !function_has_float_flag(function, APPROXIMATE_DIVISION))
            continue;
        EACH_INSTRUCTION_OF (division, function) {
            if (ir_opcode(division) != LLVMFDiv || LLVMTypeOf(division) != type ||
                LLVMGetOperand(division, 0) == ir_real(type, 1))
                continue;
            ir_before(builder, division);
            ir_replace(division,
                       ir_call(builder,
                               ir_declare(c->module, "__heddle_fast_dividef", type, TYPES(type, type)),
                               VALUES(LLVMGetOperand(division, 0), LLVMGetOperand(division, 1))));
        }
    }
}

static bool may_contract(LLVMValueRef value, LLVMOpcode opcode)
{
    return ir_opcode(value) == opcode && (LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract) &&
           (ir_is(value, LLVMFloatTypeKind) || ir_is(value, LLVMDoubleTypeKind));
}

static LLVMValueRef negate_if(LLVMBuilderRef builder, bool negate, LLVMValueRef value)
{
    return negate ? LLVMBuildFNeg(builder, value, "") : value;
}

/* A product that is fused is neither rounded nor flushed, but only a sum that flushes may take such a one. */
static LLVMValueRef before_flushes(LLVMValueRef sum, LLVMValueRef value)
{
    bool sum_flushes = LLVMGetFirstUse(sum) && is_flush(LLVMGetUser(LLVMGetFirstUse(sum)));
    while (sum_flushes && is_flush(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

/* Of two products, the first is fused, as on a GPU. */
static void fuse(LLVMBuilderRef builder, LLVMValueRef sum)
{
    bool subtracts = ir_opcode(sum) == LLVMFSub;
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef product = before_flushes(sum, LLVMGetOperand(sum, side));
        bool negated = ir_opcode(product) == LLVMFNeg;
        if (negated)
            product = before_flushes(sum, LLVMGetOperand(product, 0));
        if (!may_contract(product, LLVMFMul))
            continue;
        ir_before(builder, sum);
        LLVMValueRef factor =
            negate_if(builder, negated != (subtracts && side == 1), LLVMGetOperand(product, 0));
        LLVMValueRef addend = negate_if(builder, subtracts && side == 0, LLVMGetOperand(sum, 1 - side));
        ir_replace(sum, ir_intrinsic(builder, "llvm.fma", TYPES(LLVMTypeOf(sum)),
                                     VALUES(factor, LLVMGetOperand(product, 1), addend)));
        return;
    }
}

/* The C API can add fast-math flags but not clear them, so the instruction is made anew. */
static void make_strict(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (!LLVMCanValueUseFastMathFlags(instruction) || LLVMGetFastMathFlags(instruction) == LLVMFastMathNone)
        return;
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    ir_before(builder, instruction);
    if (LLVMIsABinaryOperator(instruction))
        ir_replace(instruction, LLVMBuildBinOp(builder, ir_opcode(instruction), first,
                                               LLVMGetOperand(instruction, 1), ""));
    else if (LLVMIsACastInst(instruction))
        ir_replace(instruction,
                   LLVMBuildCast(builder, ir_opcode(instruction), first, LLVMTypeOf(instruction), ""));
}

/* Decides every fusion once, before the launch's facts are known, and leaves LLVM no freedom to make others.
 */
void fuse_multiply_adds(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module) {
        EACH_INSTRUCTION_OF (instruction, function)
            if (c->machine.fuses &&
                (may_contract(instruction, LLVMFAdd) || may_contract(instruction, LLVMFSub)))
                fuse(builder, instruction);
        EACH_INSTRUCTION_OF (instruction, function)
            make_strict(builder, instruction);
    }
}

/* Dividing by zero gives all ones. The new divisor depends on the old one alone, so a uniform one stays so.
 */
static LLVMValueRef safe_division(LLVMBuilderRef builder, LLVMValueRef division)
{
    LLVMOpcode opcode = ir_opcode(division);
    LLVMValueRef dividend = LLVMGetOperand(division, 0);
    LLVMValueRef divisor = LLVMBuildFreeze(builder, LLVMGetOperand(division, 1), "");
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef ones = LLVMConstAllOnes(type), by_zero = LLVMBuildIsNull(builder, divisor, ""),
                 traps = by_zero;
    if (opcode == LLVMSDiv || opcode == LLVMSRem) {
        LLVMValueRef by_minus_one = LLVMBuildICmp(builder, LLVMIntEQ, divisor, ones, "");
        traps = LLVMBuildOr(builder, traps, by_minus_one, "");
        if (opcode == LLVMSDiv)
            dividend =
                LLVMBuildSelect(builder, by_minus_one, LLVMBuildNeg(builder, dividend, ""), dividend, "");
    }
    divisor = LLVMBuildSelect(builder, traps, ir_constant(type, 1), divisor, "divisor");
    return LLVMBuildSelect(builder, by_zero, ones, LLVMBuildBinOp(builder, opcode, dividend, divisor, ""),
                           "");
}

/* A shift by the width or more leaves zeros, or the sign. */
static LLVMValueRef clamped_shift(LLVMBuilderRef builder, LLVMValueRef shift)
{
    LLVMTypeRef type = LLVMTypeOf(shift);
    LLVMValueRef value = LLVMGetOperand(shift, 0), amount = LLVMGetOperand(shift, 1);
    LLVMValueRef most = ir_constant(type, LLVMGetIntTypeWidth(type) - 1);
    if (ir_opcode(shift) == LLVMAShr)
        return LLVMBuildAShr(builder, value,
                             ir_intrinsic(builder, "llvm.umin", TYPES(type), VALUES(amount, most)), "");
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULE, amount, most, ""),
                           LLVMBuildBinOp(builder, ir_opcode(shift), value, amount, ""), LLVMConstNull(type),
                           "");
}

/* LLVM would take a vector of saturating conversions apart lane by lane; comparisons and selects stay
 * vectors. */
static LLVMValueRef expanded_conversion(LLVMBuilderRef builder, LLVMValueRef call, bool is_signed)
{
    LLVMValueRef real = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMTypeOf(call), real_type = LLVMTypeOf(real);
    int bits = (int)LLVMGetIntTypeWidth(type) - is_signed;
    LLVMValueRef low = ir_real(real_type, is_signed ? -ldexp(1, bits) : 0);
    LLVMValueRef too_high = LLVMBuildFCmp(builder, LLVMRealOGE, real, ir_real(real_type, ldexp(1, bits)), "");
    LLVMValueRef raised =
        LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, real, low, ""), real, low, "");
    LLVMValueRef result = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, type, "");
    LLVMValueRef highest = LLVMBuildLShr(builder, LLVMConstAllOnes(type), ir_constant(type, is_signed), "");
    result = LLVMBuildSelect(builder, too_high, highest, result, "");
    if (!is_signed)
        return result;
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, real, real, ""), LLVMConstNull(type),
                           result, "");
}

static LLVMValueRef guarded(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) ? NULL
                                                                  : safe_division(builder, instruction);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) ? NULL
                                                                  : clamped_shift(builder, instruction);
    default:
        if (ir_calls(instruction, "llvm.fptosi.sat") || ir_calls(instruction, "llvm.fptoui.sat"))
            return expanded_conversion(builder, instruction, ir_calls(instruction, "llvm.fptosi"));
        return NULL;
    }
}

/* Runs after optimisation, when most divisors and shift amounts have become constants. From here on no
 * integer operation can trap, so the vectoriser may run them all in idle lanes too. */
void guard_arithmetic(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (instruction, function) {
            ir_before(builder, instruction);
            LLVMValueRef safe =
                ir_is(instruction, LLVMIntegerTypeKind) ? guarded(builder, instruction) : NULL;
            if (safe)
                ir_replace(instruction, safe);
        }
}
