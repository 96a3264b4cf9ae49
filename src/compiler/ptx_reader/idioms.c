/* Sequences that would be dear on a CPU if each instruction were taken by itself.
 *
 * A product may be fused with a sum, but the pass "contract" finds it only as the sum's very operand. So a
 * float's trips through registers, which are integers, are taken out. A product that a loop carries from the
 * last iteration, along with its factors, is made again:
 *
 *     square = phi(0, x * x); x = phi(0, ...); square - y     =>     x * x - y
 *
 * NVIDIA's exponentials find a power of two by rounding a product down, onto a large constant:
 *
 *     cvt.sat.f32.f32 x, y;  fma.rm.f32 r, x, 252.0, 12582913.0;
 *
 * A sum with a directed rounding takes doubles in general. But here x is in [0, 1], so the nearest result is
 * within a factor of two of the addend, their difference is exact (Sterbenz's lemma), and one more fused
 * operation tells on which side the exact result lies. As the factor is at least 1, that cannot underflow. */
#include "compiler/ptx_reader/module.h"

#include <math.h>

/* Registers hold integers. */
static LLVMValueRef before_casts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

/* It is NaN for what is no constant. */
static double constant_in(LLVMValueRef value)
{
    value = before_casts(value);
    if (!LLVMIsAConstantInt(value) && !LLVMIsAConstantFP(value))
        return NAN;
    return LLVMConstRealGetDouble(LLVMConstBitCast(value, LLVMFloatTypeInContext(ir_context())),
                                  &(LLVMBool){0});
}

static void round_down_in_floats(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef x = LLVMGetOperand(call, 0), factor = LLVMGetOperand(call, 1),
                 addend = LLVMGetOperand(call, 2);
    if (!LLVMIsAInstruction(before_casts(x)) || !ir_metadata(before_casts(x), SATURATED_NOTE) ||
        !(constant_in(factor) >= 1 && constant_in(addend) >= 2 * constant_in(factor) &&
          constant_in(addend) < 0x1p100))
        return;
    LLVMTypeRef type = LLVMTypeOf(call);
    ir_before(builder, call);
    LLVMValueRef nearest = ir_intrinsic(builder, "llvm.fma", TYPES(type), VALUES(x, factor, addend));
    LLVMValueRef excess = ir_intrinsic(builder, "llvm.fma", TYPES(type),
                                       VALUES(x, factor, LLVMBuildFSub(builder, addend, nearest, "")));
    LLVMValueRef is_above = LLVMBuildFCmp(builder, LLVMRealOLT, excess, LLVMConstNull(type), "");
    LLVMValueRef bits = LLVMBuildAdd(builder, LLVMBuildBitCast(builder, nearest, ir_int(32), ""),
                                     LLVMBuildSExt(builder, is_above, ir_int(32), ""), "");
    ir_replace(call, LLVMBuildBitCast(builder, bits, type, ""));
}

static bool may_fuse(LLVMValueRef value, LLVMOpcode opcode)
{
    return ir_opcode(value) == opcode && LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static LLVMValueRef as_real(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMBuildBitCast(builder, before_casts(value), type, "");
}

/* Whether on every way into their block, `product` is a times b. Both are 0 where it is a constant. */
static bool is_product_of(LLVMValueRef product, LLVMValueRef a, LLVMValueRef b)
{
    for (unsigned i = 0; i < LLVMCountIncoming(product); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(product, i);
        LLVMValueRef value = before_casts(LLVMGetIncomingValue(product, i));
        LLVMValueRef x = before_casts(ir_incoming(a, from)), y = before_casts(ir_incoming(b, from));
        bool agrees = may_fuse(value, LLVMFMul) ? before_casts(LLVMGetOperand(value, 0)) == x &&
                                                      before_casts(LLVMGetOperand(value, 1)) == y
                                                : LLVMIsNull(value) && LLVMIsNull(x) && LLVMIsNull(y);
        if (!agrees)
            return false;
    }
    return true;
}

/* The phi beside `product` that carries one of its factors, or NULL. */
static LLVMValueRef find_factor(LLVMValueRef product, unsigned side)
{
    enum { MAX_TRIED = 64 };
    for (unsigned i = 0; i < MIN(LLVMCountIncoming(product), 2); i++) {
        LLVMValueRef value = before_casts(LLVMGetIncomingValue(product, i));
        unsigned tried = 0;
        EACH_PHI (phi, LLVMGetInstructionParent(product)) {
            if (!may_fuse(value, LLVMFMul) || ++tried > MAX_TRIED)
                break;
            if (LLVMTypeOf(phi) == LLVMTypeOf(product) &&
                before_casts(ir_incoming(phi, LLVMGetIncomingBlock(product, i))) ==
                    before_casts(LLVMGetOperand(value, side)))
                return phi;
        }
    }
    return NULL;
}

static void expose_product(LLVMBuilderRef builder, LLVMValueRef sum)
{
    LLVMTypeRef type = LLVMTypeOf(sum);
    if (may_fuse(LLVMGetOperand(sum, 0), LLVMFMul) || may_fuse(LLVMGetOperand(sum, 1), LLVMFMul))
        return;
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef carried = LLVMIsAPHINode(before_casts(LLVMGetOperand(sum, side)));
        LLVMValueRef a = carried ? find_factor(carried, 0) : NULL, b = a ? find_factor(carried, 1) : NULL;
        if (!b || LLVMCountIncoming(carried) != 2 || !is_product_of(carried, a, b))
            continue;
        ir_before(builder, sum);
        LLVMValueRef product =
            LLVMBuildFMul(builder, as_real(builder, a, type), as_real(builder, b, type), "");
        LLVMSetFastMathFlags(product, LLVMFastMathAllowContract);
        LLVMSetOperand(sum, side, product);
        return;
    }
}

void simplify_idioms(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, module) {
        EACH_INSTRUCTION_OF (cast, function)
            if (LLVMIsABitCastInst(cast) && LLVMTypeOf(before_casts(cast)) == LLVMTypeOf(cast))
                ir_replace(cast, before_casts(cast));
        EACH_INSTRUCTION_OF (instruction, function)
            if (may_fuse(instruction, LLVMFAdd) || may_fuse(instruction, LLVMFSub))
                expose_product(builder, instruction);
            else if (ir_callee(instruction) &&
                     g_str_equal(ir_name(ir_callee(instruction)), "__heddle_fmaf_rd"))
                round_down_in_floats(builder, instruction);
    }
}
