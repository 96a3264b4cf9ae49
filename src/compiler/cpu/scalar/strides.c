/* The pass "strides" builds the launch's small strides into the kernel. An array in NumPy's style comes with
 * the number of bytes from one element to the next. That is nearly always the element's size, but until it is
 * known every access is a gather:
 *
 *     *(float *)((char *)p + i * stride)     =>     *(float *)((char *)p + i * 4)
 *
 * A stride is a parameter of 64 bits whose product with something goes into an address as a number of bytes.
 * Any parameter could be replaced by its value; the choice only keeps other numbers from making variants. The
 * result lists the strides, known or not, and the runtime holds later launches to the known ones.
 *
 * Needs: calls inlined, and the optimiser still to come. */
#include "compiler/cpu/scalar/scalar.h"

static bool counts_bytes(const struct compilation *c, LLVMValueRef gep, LLVMValueRef index)
{
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(c->unit.module, gep, i);
        if (step.index == index && step.scale == 1)
            return true;
    }
    return false;
}

static bool passes_on(LLVMValueRef user)
{
    switch (ir_opcode(user)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMFreeze: return true;
    default: return false;
    }
}

/* `seen` has a set for before the product, and one for after it. */
static bool leads_to_address(const struct compilation *c, LLVMValueRef value, bool is_product,
                             GHashTable **seen)
{
    if (!g_hash_table_add(seen[is_product], value))
        return false;
    EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_product &&
            (LLVMIsAIntToPtrInst(user) || (LLVMIsAGetElementPtrInst(user) && counts_bytes(c, user, value))))
            return true;
        bool multiplies = !is_product && ir_opcode(user) == LLVMMul &&
                          !LLVMIsAConstant(LLVMGetOperand(user, 0)) &&
                          !LLVMIsAConstant(LLVMGetOperand(user, 1));
        bool goes_on = is_product ? passes_on(user) : multiplies || LLVMIsACastInst(user);
        if (goes_on && leads_to_address(c, user, is_product || multiplies, seen))
            return true;
    }
    return false;
}

static bool is_stride(const struct compilation *c, LLVMValueRef parameter)
{
    g_autoptr(GHashTable) factors = g_hash_table_new(NULL, NULL), products = g_hash_table_new(NULL, NULL);
    return LLVMTypeOf(parameter) == ir_int(64) &&
           leads_to_address(c, parameter, false, (GHashTable *[]){factors, products});
}

static bool has_aggregates(LLVMValueRef kernel)
{
    EACH_INSTRUCTION_OF (instruction, kernel)
        if (LLVMIsAInsertValueInst(instruction) && LLVMIsAArgument(LLVMGetOperand(instruction, 1)))
            return true;
    return false;
}

void specialise_strides(struct compilation *c)
{
    if (has_aggregates(c->unit.kernel)) /* in which a front end has put an array's fields together again */
        unit_optimise(&c->unit, "function(early-cse,instcombine<no-verify-fixpoint>)");
    for (unsigned i = 0; i < MIN(LLVMCountParams(c->unit.kernel), ABI_MAX_STRIDES); i++) {
        LLVMValueRef parameter = LLVMGetParam(c->unit.kernel, i);
        if (!is_stride(c, parameter))
            continue;
        c->result.strides |= UINT64_C(1) << i;
        unsigned bytes = abi_stride(&c->facts.strides, i);
        if (bytes)
            LLVMReplaceAllUsesWith(parameter, ir_int64(bytes));
    }
}
