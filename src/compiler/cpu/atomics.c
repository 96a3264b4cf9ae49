/* Maps a GPU's scopes to a CPU's. A block never leaves its core, so an atomic on shared memory concerns one
 * thread of the host, as does a fence for the block. Everything else concerns the whole system. */
#include "compiler/cpu/compilation.h"

#include <float.h>

bool atomic_is_private(LLVMValueRef atomic)
{
    return LLVMIsAtomicSingleThread(atomic);
}

void scope_atomics(struct compilation *c)
{
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (ir_is_atomic(instruction))
                LLVMSetAtomicSingleThread(instruction, is_block_memory(ir_address(instruction)));
            else if (LLVMIsAFenceInst(instruction))
                LLVMSetAtomicSingleThread(instruction, LLVMIsAtomicSingleThread(instruction));
}

static LLVMValueRef flush_subnormal(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef size = ir_intrinsic(builder, "llvm.fabs", TYPES(type), VALUES(value));
    LLVMValueRef zero =
        ir_intrinsic(builder, "llvm.copysign", TYPES(type), VALUES(LLVMConstNull(type), value));
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOLT, size, ir_real(type, FLT_MIN), ""),
                           zero, value, "");
}

LLVMValueRef add_flushing(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b)
{
    return flush_subnormal(
        builder, LLVMBuildFAdd(builder, flush_subnormal(builder, a), flush_subnormal(builder, b), ""));
}

/* On global memory, a GPU's atomic addition of floats takes subnormal numbers for zero. */
bool atomic_flushes(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) &&
           LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFAdd &&
           ir_is(instruction, LLVMFloatTypeKind) && !atomic_is_private(instruction);
}

static void expand_flushing_add(LLVMBuilderRef builder, LLVMValueRef atomic)
{
    LLVMValueRef address = ir_address(atomic);
    ir_before(builder, atomic);
    LLVMValueRef first = ir_load(builder, ir_int(32), address, sizeof(float));
    LLVMSetOrdering(first, LLVMAtomicOrderingMonotonic);

    LLVMBasicBlockRef before = ir_split_before(atomic), after = LLVMGetInstructionParent(atomic);
    LLVMBasicBlockRef retry = LLVMInsertBasicBlockInContext(ir_context(), after, "retry");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(before), 0, retry);
    LLVMPositionBuilderAtEnd(builder, retry);
    LLVMValueRef seen = LLVMBuildPhi(builder, ir_int(32), "seen");
    LLVMValueRef old = LLVMBuildBitCast(builder, seen, LLVMTypeOf(atomic), "");
    LLVMValueRef sum = add_flushing(builder, old, LLVMGetOperand(atomic, 1));
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchg(builder, address, seen, LLVMBuildBitCast(builder, sum, ir_int(32), ""),
                               LLVMGetOrdering(atomic), LLVMAtomicOrderingMonotonic, false);
    ir_add_incoming(seen, first, before);
    ir_add_incoming(seen, LLVMBuildExtractValue(builder, swap, 0, ""), retry);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, swap, 1, ""), after, retry);
    ir_replace(atomic, old);
}

void flush_float_atomics(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (atomic_flushes(instruction))
                expand_flushing_add(builder, instruction);
}
