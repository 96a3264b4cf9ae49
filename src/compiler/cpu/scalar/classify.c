/* The pass "classify" finds what the kernel asks of an executor, and changes no code. It notes in `traits`
 * whether there are barriers, warp operations, atomics, volatile accesses, fences or calls of printf.
 *
 *     call void @__heddle_barrier()     sets traits.barriers
 *     call void @recur(ptr %p)          declines the vector executor: "a call is recursive"
 *     call void @undefined()            is an error
 *
 * Afterwards, unless the kernel is declined, it calls only primitives, LLVM's intrinsics and maths functions.
 *
 * Needs: only direct calls and no asm statement, and all the passes that add primitives to one thread's code
 * done. */
#include "compiler/cpu/scalar/scalar.h"

static void note_call(struct compilation *c, LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    c->traits.barriers |= primitive_kind(call) == KIND_BLOCK;
    c->traits.warp_operations |= primitive_kind(call) == KIND_WARP;
    c->traits.prints |= primitive_of(call) == PRIMITIVE_print;
    c->result.flags |= primitive_of(call) == PRIMITIVE_allocate ? ABI_ALLOCATES : 0;
    if (!LLVMIsDeclaration(callee))
        compilation_decline(c, call, "a call is recursive, or too large to inline");
    else if (!primitive_of(call) && !LLVMGetIntrinsicID(callee) && !is_maths_call(call))
        unit_fail(&c->unit, "the function %s is not defined", ir_name(callee));
    else if (ir_calls(call, "llvm.nvvm."))
        unit_fail(&c->unit, "the built-in %s is not supported", ir_name(callee));
}

void classify(struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module) {
        EACH_INSTRUCTION_OF (instruction, function) {
            c->traits.atomics |= ir_is_atomic(instruction);
            c->traits.volatile_accesses |= ir_is_volatile(instruction);
            c->traits.fences |= LLVMIsAFenceInst(instruction) != NULL;
            if (LLVMIsACallInst(instruction))
                note_call(c, instruction);
        }
    }
    c->result.flags |= c->traits.prints ? ABI_PRINTS : 0;
    unit_permit(&c->unit, is_indirect_call); /* the executors call the runtime through a table */
}
