/* The pass "guard-arithmetic" gives integer arithmetic the results that it has on a GPU where C leaves them
 * open, or where x86 would trap. It runs before the executors part, so they agree to the bit.
 *
 *     a / b      =>     b == 0 ? -1 : (b == -1 ? -a : a) / (b == 0 || b == -1 ? 1 : b)
 *     a << b     =>     b <= 31 ? a << b : 0
 *
 * Afterwards no integer operation can trap, so the vectoriser may run them all in idle lanes too. The pass
 * also expands the saturating conversions of the pass "conversions".
 *
 * Needs: optimised code, in which most divisors and shift amounts have become constants. Those are left
 * alone. */
#include "compiler/cpu/scalar/scalar.h"

#include <math.h>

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

void guard_arithmetic(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function) {
            ir_before(builder, instruction);
            LLVMValueRef safe =
                ir_is(instruction, LLVMIntegerTypeKind) ? guarded(builder, instruction) : NULL;
            if (safe)
                ir_replace(instruction, safe);
        }
}
