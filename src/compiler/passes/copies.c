/* Spells memcpy and memset as loops, of words where the length and the alignment allow. It is a part of other
 * passes, and does what LLVM's expandMemCpyAsLoop does, which the C API lacks. */
#include "compiler/passes/passes.h"

static unsigned copy_unit(LLVMValueRef call, bool fills)
{
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    unsigned unit = MIN(ir_argument_alignment(call, 0), ir_argument_alignment(call, fills ? 0 : 1));
    return length && LLVMConstIntGetZExtValue(length) % 4 == 0 && unit >= 4 ? 4 : 1;
}

void expand_copy_as_loop(LLVMBuilderRef builder, LLVMValueRef call)
{
    bool fills = ir_calls(call, "llvm.memset");
    unsigned unit = copy_unit(call, fills);
    LLVMTypeRef word = ir_int(8 * unit);
    LLVMValueRef source = LLVMGetOperand(call, 1), length = LLVMGetOperand(call, 2);
    LLVMBasicBlockRef before = ir_split_before(call), after = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(ir_context(), after, "copy");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    ir_before(builder, call);
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, length, ""), after, loop);

    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef at = LLVMBuildPhi(builder, LLVMTypeOf(length), "at");
    LLVMValueRef value = fills ? ir_repeat_byte(builder, source, word)
                               : ir_load(builder, word, ir_offset(builder, source, at), unit);
    ir_store(builder, value, ir_offset(builder, LLVMGetOperand(call, 0), at), unit);
    LLVMValueRef next = LLVMBuildAdd(builder, at, ir_constant(LLVMTypeOf(at), unit), "");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, length, ""), loop, after);
    ir_add_incoming(at, LLVMConstNull(LLVMTypeOf(at)), before);
    ir_add_incoming(at, next, loop);
    LLVMInstructionEraseFromParent(call);
}
