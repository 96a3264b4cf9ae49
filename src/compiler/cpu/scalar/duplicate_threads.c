/* Runs only one of the threads that cannot tell themselves apart.
 *
 * A kernel that was written for rows is often launched with blocks of 32 x 8, so that eight threads each do
 * `sum[i] += x` with the same i. That is a race, but on a GPU they all read before any writes, and the result
 * is right. One after another they would add eight times. Threads in lock step that differ in nothing leave
 * what one of them would, so the others may as well not run. That does not hold for what counts threads:
 * atomics, votes, output and the other services.
 *
 *     sum[threadIdx.x] += x;      =>      if (threadIdx.y == 0) sum[threadIdx.x] += x;
 *
 * Needs: dead code removed. It does not run for those who watch a kernel: they should see every thread, and
 * the checker the race. */
#include "compiler/cpu/scalar/scalar.h"

static bool tells_apart(LLVMValueRef instruction, enum primitive index)
{
    enum primitive primitive = primitive_of(instruction);
    if (primitive_kind(instruction) == KIND_INDEX)
        return primitive == index || primitive == PRIMITIVE_lane;
    return (primitive && primitive != PRIMITIVE_barrier) || ir_is_atomic(instruction) ||
           ir_is_volatile(instruction);
}

static bool has_duplicates(const struct compilation *c, unsigned axis)
{
    if (c->facts.block[axis] == 1)
        return false;
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (tells_apart(instruction, PRIMITIVE_thread_x + axis))
                return false;
    return true;
}

static void keep_first(struct compilation *c, unsigned axis)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMValueRef start = ir_first_instruction(c->unit.kernel);
    LLVMBasicBlockRef entry = ir_split_before(start), body = LLVMGetInstructionParent(start),
                      exit = ir_append_block(c->unit.kernel, "duplicate");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(entry));
    LLVMPositionBuilderAtEnd(builder, entry);
    EACH_INSTRUCTION (local, body)
        if (LLVMIsAAllocaInst(local) && LLVMIsAConstantInt(LLVMGetOperand(local, 0))) {
            LLVMInstructionRemoveFromParent(local);
            LLVMInsertIntoBuilder(builder, local);
        }
    LLVMValueRef index = primitive_index(builder, PRIMITIVE_thread_x + axis);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, index, ""), body, exit);
    LLVMPositionBuilderAtEnd(builder, exit);
    LLVMBuildRetVoid(builder);
}

void drop_duplicate_threads(struct compilation *c)
{
    for (unsigned axis = 1; axis < 3; axis++)
        if (has_duplicates(c, axis))
            keep_first(c, axis);
}
