/* In a kernel with counters a gang is a warp, and reports once for all its lanes. */
#include "compiler/cpu/vector/widener.h"

void widen_count(struct widener *w, LLVMValueRef call)
{
    LLVMValueRef value = LLVMGetOperand(call, 2);
    struct mask flagged = mask_where(w, LLVMGetOperand(call, 1));
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), mask_bits(w, &w->mask), mask_bits(w, &flagged),
                                value == ir_int64(0) ? LLVMConstNull(ir_pointer()) : spill(w, value)};
    call_service(w->builder, PRIMITIVE_count_warp, w->launch, arguments, G_N_ELEMENTS(arguments));
}
