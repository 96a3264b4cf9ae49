/* The pass "long-blocks" cuts very long basic blocks into parts. Instruction selection and several machine
 * passes take time by the square of a block's length, and a fully unrolled loop can make it tens of thousands
 * of instructions.
 *
 *     one block of 3500 instructions     =>     three of about 1000 and one of 500
 *
 * The parts fall through to each other, so the cuts cost no instruction.
 *
 * Needs: no optimisation after it. */
#include "compiler/cpu/target/target.h"

enum { LONG_BLOCK = 3000, PART = 1000 };

/* LLVM joins a block to its only predecessor again, unless its address has been taken. */
static void cut(LLVMValueRef function, LLVMBasicBlockRef block)
{
    unsigned length = 0;
    bool is_first = true;
    EACH_INSTRUCTION (instruction, block) {
        if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction))
            length = 0;
        if (++length <= PART)
            continue;
        LLVMBasicBlockRef part = ir_split_before(instruction);
        if (!is_first)
            LLVMBlockAddress(function, part);
        length = 0;
        is_first = false;
    }
    if (!is_first)
        LLVMBlockAddress(function, block);
}

void cut_long_blocks(struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        EACH_BLOCK (block, function)
            if (ir_block_length(block) > LONG_BLOCK)
                cut(function, block);
}
