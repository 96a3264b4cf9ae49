/* Steers round a fault in LLVM 22's x86 back end. It clears the upper half of an AVX-512 mask with a narrower
 * move, and if it then spills the result, takes that move for a plain copy and drops it. It uses the move for
 * a shuffle of a mask with constants, so those become logic, which is faster too. Needs: no optimisation
 * after it. */
#include "compiler/cpu/compilation.h"

static void apply_constants(LLVMBuilderRef builder, LLVMValueRef shuffle, unsigned side)
{
    LLVMValueRef constants = LLVMGetOperand(shuffle, side), mask = LLVMGetOperand(shuffle, !side);
    unsigned width = LLVMGetVectorSize(LLVMTypeOf(mask)), count = LLVMGetNumMaskElements(shuffle);
    g_autofree unsigned *lanes = g_new(unsigned, count);
    g_autofree LLVMValueRef *kept = g_new(LLVMValueRef, count), *set = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        int source = LLVMGetMaskValue(shuffle, i);
        bool is_constant = source >= 0 && source / width == side;
        lanes[i] = (source < 0 || is_constant ? i : (unsigned)source) % width;
        kept[i] = ir_bool(!is_constant);
        set[i] = ir_bool(is_constant && LLVMGetAggregateElement(constants, source % width) == ir_bool(true));
    }
    ir_before(builder, shuffle);
    mask = ir_shuffle(builder, LLVMBuildFreeze(builder, mask, ""), lanes, count);
    mask = LLVMBuildAnd(builder, mask, LLVMConstVector(kept, count), "");
    ir_replace(shuffle, LLVMBuildOr(builder, mask, LLVMConstVector(set, count), ""));
}

static bool has_values(LLVMValueRef operand)
{
    return LLVMIsAConstant(operand) && !LLVMIsUndef(operand);
}

void avoid_errata(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (shuffle, function) {
            if (!LLVMIsAShuffleVectorInst(shuffle) || ir_element_type(LLVMTypeOf(shuffle)) != ir_int(1))
                continue;
            if (has_values(LLVMGetOperand(shuffle, 1)))
                apply_constants(builder, shuffle, 1);
            else if (has_values(LLVMGetOperand(shuffle, 0)))
                apply_constants(builder, shuffle, 0);
        }
}
