/* Gives atomics a GPU's meaning on a CPU, in three passes.
 *
 * On a GPU, an atomic addition of floats flushes subnormal numbers on global memory, and keeps them on shared
 * memory. "shared-atomics" tests an address that could be either, so that each addition is in one known
 * space. It needs no scopes set yet.
 *
 *     atomicAdd(p, x)     =>     is_shared(p) ? atomicAdd(shared + offset_of(p), x) : atomicAdd(p, x)
 *
 * "scope-atomics" maps a GPU's scopes to a CPU's. A block never leaves its core, so an atomic on shared or
 * local memory concerns one thread of the host, as does a fence for the block. Everything else concerns the
 * whole system. It needs the variables placed.
 *
 *     atomicrmw fadd ptr %shared, ... syncscope("device")     =>     ... syncscope("singlethread")
 *
 * "flush-atomics" runs after the executor's passes. It makes each addition of floats to global memory that is
 * left a loop of compare-and-swap, which flushes the operands and the sum. */
#include "compiler/cpu/scalar/scalar.h"

bool atomic_is_private(LLVMValueRef atomic)
{
    return LLVMIsAtomicSingleThread(atomic);
}

void scope_atomics(struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (ir_is_atomic(instruction))
                LLVMSetAtomicSingleThread(instruction, is_block_memory(ir_address(instruction)));
            else if (LLVMIsAFenceInst(instruction))
                LLVMSetAtomicSingleThread(instruction, LLVMIsAtomicSingleThread(instruction));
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

static void add_in_either_space(LLVMBuilderRef builder, LLVMValueRef atomic)
{
    LLVMValueRef address = ir_address(atomic), clone = LLVMInstructionClone(atomic);
    ir_before(builder, atomic);
    LLVMValueRef is_shared = primitive_call(builder, PRIMITIVE_is_shared, ir_int(32), VALUES(address));
    LLVMBasicBlockRef shared =
        ir_insert_if_then(builder, LLVMBuildIsNotNull(builder, is_shared, ""), atomic, "shared");
    LLVMBasicBlockRef after = LLVMGetInstructionParent(atomic);
    LLVMBasicBlockRef global = ir_split_before(LLVMGetNextInstruction(atomic));
    LLVMMoveBasicBlockAfter(shared, global);

    LLVMValueRef offset = primitive_call(builder, PRIMITIVE_shared_offset, ir_int(32), VALUES(address));
    LLVMSetOperand(clone, 0, primitive_call(builder, PRIMITIVE_shared_address, ir_pointer(), VALUES(offset)));
    LLVMInsertIntoBuilder(builder, clone);
    LLVMBuildBr(builder, after);

    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(after));
    LLVMValueRef seen = LLVMBuildPhi(builder, LLVMTypeOf(atomic), "");
    LLVMReplaceAllUsesWith(atomic, seen);
    ir_add_incoming(seen, atomic, global);
    ir_add_incoming(seen, clone, shared);
    if (!LLVMGetFirstUse(seen))
        LLVMInstructionEraseFromParent(seen);
}

void separate_shared_atomics(struct compilation *c)
{
    g_autoptr(GPtrArray) ambiguous = g_ptr_array_new();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (atomic, function)
            if (!c->runs_tasks && atomic_flushes(atomic) && may_be_shared_or_not(c, ir_address(atomic)))
                g_ptr_array_add(ambiguous, atomic);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned i = 0; i < ambiguous->len; i++)
        add_in_either_space(builder, ambiguous->pdata[i]);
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
    unit_forbid(&c->unit, atomic_flushes, "atomic addition of floats to global memory");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (atomic_flushes(instruction))
                expand_flushing_add(builder, instruction);
}
