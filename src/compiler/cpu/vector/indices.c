/* Questions about how a kernel computes its indices, for the heuristics to ask. */
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_VISITS = 64 };

bool is_index_arithmetic(LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMICmp:
    case LLVMGetElementPtr: return true;
    default: return false;
    }
}

/* The first value of a counter, or NULL. */
static LLVMValueRef start_of(LLVMValueRef phi)
{
    for (unsigned back = 0; LLVMIsAPHINode(phi) && LLVMCountIncoming(phi) == 2 && back < 2; back++)
        if (induction_step(phi, LLVMGetIncomingValue(phi, back)))
            return LLVMGetIncomingValue(phi, !back);
    return NULL;
}

static bool reaches(LLVMValueRef value, enum primitive primitive, bool through_counters, unsigned *visits)
{
    if (primitive_of(value) == primitive)
        return true;
    if (through_counters && start_of(value) && ++*visits <= MAX_VISITS)
        return reaches(start_of(value), primitive, true, visits);
    if (++*visits > MAX_VISITS || !(is_index_arithmetic(value) || LLVMIsABinaryOperator(value)))
        return false;
    EACH_OPERAND (i, value)
        if (reaches(LLVMGetOperand(value, i), primitive, through_counters, visits))
            return true;
    return false;
}

bool derives_from(LLVMValueRef value, enum primitive primitive)
{
    return reaches(value, primitive, false, &(unsigned){0});
}

bool starts_from(LLVMValueRef value, enum primitive primitive)
{
    return reaches(value, primitive, true, &(unsigned){0});
}

LLVMValueRef induction_step(LLVMValueRef phi, LLVMValueRef next)
{
    bool adds =
        ir_opcode(next) == LLVMAdd || (ir_opcode(next) == LLVMGetElementPtr && LLVMGetNumOperands(next) == 2);
    for (unsigned side = 0; adds && side < 2; side++)
        if (LLVMGetOperand(next, side) == phi)
            return LLVMGetOperand(next, 1 - side);
    return NULL;
}
