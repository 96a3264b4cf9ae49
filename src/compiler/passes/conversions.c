/* The pass "conversions" makes conversions from floats to integers saturate, as a GPU's do. In LLVM a result
 * that is out of range is poison.
 *
 *     %byte = fptoui float %x to i8     =>     %wide = call i32 @llvm.fptoui.sat.i32.f32(float %x)
 *                                              %byte = trunc i32 %wide to i8
 *
 * A GPU converts to 32 bits at least, and then truncates. NaN gives 0 from float to 32 bits, and otherwise
 * only the top bit.
 *
 * Needs: nothing optimised yet, as LLVM would fold a constant that is out of range to poison. */
#include "compiler/passes/passes.h"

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

void saturate_conversions(struct unit *unit)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module)
        EACH_INSTRUCTION_OF (instruction, function) {
            LLVMOpcode opcode = ir_opcode(instruction);
            if ((opcode == LLVMFPToSI || opcode == LLVMFPToUI) && ir_is(instruction, LLVMIntegerTypeKind)) {
                ir_before(builder, instruction);
                ir_replace(instruction, saturating_conversion(builder, instruction));
            }
        }
}
