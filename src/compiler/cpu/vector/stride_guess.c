/* Many addresses that differ by lane in unknown ways turn out to be contiguous after all: an index that is
 * clamped to an image, or wrapped round a row, is so everywhere but at the edges. A guess only decides what
 * is worth testing for at run time, so it may be wrong. */
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_VISITS = 32 };

static bool guess(struct vectoriser *v, LLVMValueRef value, unsigned *visits, int64_t *stride);

static bool guess_for_address(struct vectoriser *v, LLVMValueRef gep, unsigned *visits, int64_t *stride)
{
    if (!guess(v, LLVMGetOperand(gep, 0), visits, stride))
        return false;
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(v->c->unit.module, gep, i);
        int64_t own = 0;
        if (step.index && !guess(v, step.index, visits, &own))
            return false;
        *stride += own * step.scale;
    }
    return true;
}

static bool guess_for_pair(struct vectoriser *v, LLVMValueRef value, unsigned *visits, int64_t *stride)
{
    LLVMValueRef right = LLVMGetOperand(value, 1);
    int64_t a = 0, b = 0, factor = LLVMIsAConstantInt(right) ? LLVMConstIntGetSExtValue(right) : 0;
    if (!guess(v, LLVMGetOperand(value, 0), visits, &a) || !guess(v, right, visits, &b))
        return false;
    switch (ir_opcode(value)) {
    case LLVMSub: *stride = a - b; return true;
    case LLVMMul: return !__builtin_mul_overflow(a, factor, stride) && b == 0 && (a == 0 || factor != 0);
    case LLVMShl: *stride = (int64_t)((uint64_t)a << (factor & 15)); return b == 0 && (a == 0 || factor != 0);
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMAShr:
    case LLVMLShr: *stride = 0; return b == 0 && (a == 0 || factor == 0 || factor >= v->c->machine.lanes);
    default: *stride = a + b; return true;
    }
}

/* Of the values that it chooses among, the first that differs by lane. */
static bool guess_for_choice(struct vectoriser *v, LLVMValueRef value, unsigned *visits, int64_t *stride)
{
    EACH_OPERAND (i, value) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (LLVMTypeOf(operand) == LLVMTypeOf(value) &&
            shape_of(v, operand)->varies & (v->c->machine.lanes - 1))
            return guess(v, operand, visits, stride);
    }
    return false;
}

static bool guess(struct vectoriser *v, LLVMValueRef value, unsigned *visits, int64_t *stride)
{
    const struct shape *shape = shape_of(v, value);
    *stride = shape->varies & 1 ? (int64_t)((uint64_t)shape->offsets[1] - (uint64_t)shape->offsets[0]) : 0;
    if (!shape->is_vector)
        return true;
    if (++*visits > MAX_VISITS || !(ir_is(value, LLVMIntegerTypeKind) || ir_is(value, LLVMPointerTypeKind)))
        return false;
    if (LLVMIsAGetElementPtrInst(value))
        return guess_for_address(v, value, visits, stride);
    if (LLVMIsABinaryOperator(value))
        return guess_for_pair(v, value, visits, stride);
    if (LLVMIsACastInst(value) || LLVMIsAFreezeInst(value))
        return guess(v, LLVMGetOperand(value, 0), visits, stride);
    bool chooses = LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || ir_calls(value, "llvm.sm") ||
                   ir_calls(value, "llvm.um");
    return chooses && guess_for_choice(v, value, visits, stride);
}

bool guess_stride(struct vectoriser *v, LLVMValueRef value, int64_t *stride)
{
    return guess(v, value, &(unsigned){0}, stride);
}

static bool has_uniform_factor(struct vectoriser *v, LLVMValueRef value, unsigned *visits)
{
    if (++*visits > MAX_VISITS || !LLVMIsAInstruction(value) || !varies_by_lane(v, value))
        return false;
    LLVMValueRef shifted = ir_opcode(value) == LLVMAShr ? LLVMGetOperand(value, 0) : NULL;
    if (shifted && LLVMIsAInstruction(shifted) && ir_opcode(shifted) == LLVMShl &&
        LLVMGetOperand(shifted, 1) == LLVMGetOperand(value, 1)) /* a cast to int and back */
        return has_uniform_factor(v, LLVMGetOperand(shifted, 0), visits);
    bool is_product = ir_opcode(value) == LLVMMul;
    bool is_sum = ir_opcode(value) == LLVMAdd || LLVMIsACastInst(value) || LLVMIsAFreezeInst(value) ||
                  (LLVMIsAGetElementPtrInst(value) && LLVMGetGEPSourceElementType(value) == ir_int(8));
    EACH_OPERAND (i, value) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (is_product ? !LLVMIsAConstant(operand) && !varies_by_lane(v, operand)
                       : is_sum && has_uniform_factor(v, operand, visits))
            return true;
    }
    return false;
}

bool has_stride_in_bytes(struct vectoriser *v, LLVMValueRef address)
{
    return has_uniform_factor(v, address, &(unsigned){0});
}
