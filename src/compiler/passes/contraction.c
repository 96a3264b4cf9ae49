/* The pass "contract" decides once which products are fused with sums, and leaves LLVM no freedom to fuse
 * others. Left to LLVM, the choice would depend on the executor and on the launch's facts, and so would the
 * last bit of a result.
 *
 *     %first = fmul contract float %a, %b             %second = fmul float %c, %d
 *     %second = fmul contract float %c, %d     =>     %sum = call float @llvm.fma.f32(%a, %b, %second)
 *     %sum = fadd contract float %first, %second
 *
 * Both the product and the sum must allow it. All binary operators and casts then lose their fast-math flags.
 * On a processor without a fused multiply-add, that is all that happens.
 *
 * Needs: calls inlined, so that a product is next to its sum, and nothing optimised for the launch yet. */
#include "compiler/core/floats.h"
#include "compiler/passes/passes.h"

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

void contract_multiply_adds(struct unit *unit, bool has_fma)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module) {
        EACH_INSTRUCTION_OF (instruction, function)
            if (has_fma && (may_contract(instruction, LLVMFAdd) || may_contract(instruction, LLVMFSub)))
                fuse(builder, instruction);
        EACH_INSTRUCTION_OF (instruction, function)
            make_strict(builder, instruction);
    }
}
