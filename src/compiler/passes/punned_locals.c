/* Makes room for a local variable that is read or written as a larger type, as in `*(long *)&a_float` or
 * `*(float4 *)&a_float3`. With nvcc the bytes that exist survive. LLVM drops the access, and with it what the
 * kernel computes from it.
 *
 *     %y = alloca float                 %y = alloca [8 x i8]
 *     load i64, ptr %y          =>      load i64, ptr %y
 *
 * It must precede each run of sroa that may be the first to see such an access. */
#include "compiler/passes/passes.h"

enum { LARGEST_PUN = 64 };

/* How many bytes `user` touches at `pointer`, or 0. */
static int64_t bytes_touched(LLVMModuleRef module, LLVMValueRef user, LLVMValueRef pointer)
{
    if (ir_address(user) == pointer)
        return (int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module), ir_accessed_type(user));
    if (LLVMIsAMemIntrinsic(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 2)))
        return LLVMConstIntGetSExtValue(LLVMGetOperand(user, 2));
    return 0;
}

static bool add_constant_offset(LLVMModuleRef module, LLVMValueRef gep, int64_t *offset)
{
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(module, gep, i);
        if (step.index || __builtin_add_overflow(*offset, step.constant, offset))
            return false;
    }
    return true;
}

/* Where the accesses end that begin within a local of `size` bytes. `pointer` is `offset` bytes into it. */
static int64_t reach(LLVMModuleRef module, LLVMValueRef pointer, int64_t offset, int64_t size)
{
    int64_t end = size;
    if (offset < 0 || offset >= size)
        return end;
    EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t bytes = bytes_touched(module, user, pointer), further = offset;
        if (LLVMIsAAddrSpaceCastInst(user) ||
            (LLVMIsAGetElementPtrInst(user) && add_constant_offset(module, user, &further))) {
            int64_t its_end = reach(module, user, further, size);
            end = MAX(end, its_end);
        } else if (bytes <= LARGEST_PUN) {
            end = MAX(end, offset + bytes);
        }
    }
    return end;
}

static void widen(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef local)
{
    LLVMValueRef count = LLVMGetOperand(local, 0);
    if (!LLVMIsAConstantInt(count) || LLVMConstIntGetZExtValue(count) != 1)
        return;
    int64_t size = (int64_t)ir_size_of(module, LLVMGetAllocatedType(local));
    int64_t end = reach(module, local, 0, size);
    if (end == size)
        return;
    ir_before(builder, local);
    LLVMValueRef wider = LLVMBuildAlloca(builder, LLVMArrayType2(ir_int(8), end), "");
    LLVMSetAlignment(wider, LLVMGetAlignment(local));
    ir_replace(local, wider);
}

void widen_punned_locals(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (local, function)
            if (LLVMIsAAllocaInst(local))
                widen(module, builder, local);
}
