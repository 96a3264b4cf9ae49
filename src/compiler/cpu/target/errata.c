/* The pass "errata" steers round faults in LLVM 22's x86 back end, all of which concern the masks of AVX-512.
 * docs/llvm-errata.md lists them. Each rewrite keeps the meaning, and has its reason below:
 *
 *     a shuffle of a mask with constants         =>     a shuffle of the mask alone, an `and` and an `or`
 *     a masked access of eight bytes             =>     one of sixteen, with the upper half masked off
 *     a masked store of one known lane           =>     a scalar store
 *     a test of signs, or a select of a blend    =>     the same, with an operand hidden behind a fence
 *
 * Needs: no optimisation after it, which would undo it all. */
#include "compiler/cpu/target/target.h"

#include <limits.h>

/* These two give 0 for what is no vector of integers. */
static unsigned element_bits(LLVMValueRef value)
{
    LLVMTypeRef element = ir_element_type(LLVMTypeOf(value));
    bool is_suitable = ir_is(value, LLVMVectorTypeKind) && LLVMGetTypeKind(element) == LLVMIntegerTypeKind;
    return is_suitable ? LLVMGetIntTypeWidth(element) : 0;
}

static unsigned vector_bits(LLVMValueRef value)
{
    return element_bits(value) ? element_bits(value) * LLVMGetVectorSize(LLVMTypeOf(value)) : 0;
}

/* The back end clears the upper half of a mask with a narrower move, and if it then spills the result, takes
 * that move for a plain copy and drops it. It uses the move for a shuffle of a mask with constants, so those
 * become logic, which is faster too. */
static void apply_constants(LLVMBuilderRef builder, LLVMValueRef shuffle, unsigned side)
{
    LLVMValueRef constants = LLVMGetOperand(shuffle, side), mask = LLVMGetOperand(shuffle, !side);
    unsigned width = LLVMGetVectorSize(LLVMTypeOf(mask)), count = LLVMGetNumMaskElements(shuffle);
    g_autofree unsigned *lanes = g_new(unsigned, count);
    g_autofree LLVMValueRef *kept = g_new(LLVMValueRef, count), *set = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        int source = LLVMGetMaskValue(shuffle, i);
        bool is_constant = source >= 0 && source / width == side;
        lanes[i] = (source < 0 || is_constant ? i : (unsigned)source) % width;
        kept[i] = ir_bool(!is_constant);
        set[i] = ir_bool(is_constant && LLVMGetAggregateElement(constants, source % width) == ir_bool(true));
    }
    ir_before(builder, shuffle);
    mask = ir_shuffle(builder, LLVMBuildFreeze(builder, mask, ""), lanes, count);
    mask = LLVMBuildAnd(builder, mask, LLVMConstVector(kept, count), "");
    ir_replace(shuffle, LLVMBuildOr(builder, mask, LLVMConstVector(set, count), ""));
}

static bool has_values(LLVMValueRef operand)
{
    return LLVMIsAConstant(operand) && !LLVMIsUndef(operand);
}

static void rewrite_shuffle(LLVMBuilderRef builder, LLVMValueRef shuffle)
{
    if (element_bits(shuffle) != 1)
        return;
    if (has_values(LLVMGetOperand(shuffle, 1)))
        apply_constants(builder, shuffle, 1);
    else if (has_values(LLVMGetOperand(shuffle, 0)))
        apply_constants(builder, shuffle, 0);
}

static LLVMValueRef pad_with_zeros(LLVMBuilderRef builder, LLVMValueRef vector)
{
    return ir_concatenate(builder, VALUES(vector, LLVMConstNull(LLVMTypeOf(vector))));
}

/* The back end makes such a shuffle itself, to widen a masked access of eight bytes to a whole register. */
static void widen_short_access(LLVMBuilderRef builder, LLVMValueRef access, bool stores)
{
    enum { BYTES = 8 };
    LLVMValueRef address = LLVMGetOperand(access, stores), values = LLVMGetOperand(access, stores ? 0 : 2);
    if (LLVMTypeOf(values) != LLVMVectorType(ir_int(CHAR_BIT), BYTES))
        return;
    ir_before(builder, access);
    values = pad_with_zeros(builder, values);
    LLVMValueRef mask = pad_with_zeros(builder, LLVMGetOperand(access, stores + 1));
    LLVMTypeRef types[] = {LLVMTypeOf(values), LLVMTypeOf(address)};
    if (stores) {
        ir_intrinsic(builder, "llvm.masked.store", types, 2, VALUES(values, address, mask));
        LLVMInstructionEraseFromParent(access);
    } else {
        values = ir_intrinsic(builder, "llvm.masked.load", types, 2, VALUES(address, mask, values));
        ir_replace(access, ir_slice(builder, values, 0, 1, BYTES));
    }
    if (LLVMIsAShuffleVectorInst(mask))
        rewrite_shuffle(builder, mask);
}

/* A masked store of one known lane becomes a scalar store, which forgets any truncation that was folded into
 * it, and so overwrites its neighbours (llvm-project pull request 179853). Here it becomes the right one
 * first. */
static void store_single_lane(LLVMBuilderRef builder, LLVMValueRef store)
{
    LLVMValueRef values = LLVMGetOperand(store, 0), mask = LLVMGetOperand(store, 2);
    unsigned count = 0, lane = 0;
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(mask)); i++)
        if (LLVMGetAggregateElement(mask, i) == ir_bool(true)) {
            count++;
            lane = i;
        }
    if (count != 1 || !element_bits(values) || element_bits(values) % CHAR_BIT != 0)
        return;
    ir_before(builder, store);
    LLVMValueRef value = LLVMBuildExtractElement(builder, values, ir_int32(lane), "");
    ir_store(builder, value,
             ir_offset(builder, LLVMGetOperand(store, 1), ir_int64(lane * element_bits(values) / CHAR_BIT)),
             1);
    LLVMInstructionEraseFromParent(store);
}

/* The same vector of whole words, but instruction selection cannot see where it came from. It takes no code.
 */
static LLVMValueRef hide(LLVMBuilderRef builder, LLVMValueRef vector, unsigned bits)
{
    LLVMTypeRef floats = LLVMVectorType(LLVMFloatTypeInContext(ir_context()), bits / 32);
    LLVMValueRef hidden = ir_intrinsic(builder, "llvm.arithmetic.fence", TYPES(floats),
                                       VALUES(LLVMBuildBitCast(builder, vector, floats, "")));
    return LLVMBuildBitCast(builder, hidden, LLVMTypeOf(vector), "");
}

static LLVMValueRef hidden_constant(LLVMBuilderRef builder, LLVMValueRef like, int64_t number)
{
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(like)), whole = MAX(128, vector_bits(like));
    LLVMTypeRef element = ir_element_type(LLVMTypeOf(like));
    LLVMTypeRef type = LLVMVectorType(element, whole / LLVMGetIntTypeWidth(element));
    return ir_slice(builder, hide(builder, ir_constant(type, number), whole), 0, 1, count);
}

/* Where a mask is made of the signs in a 128- or 256-bit register and then moved to an integer, a late pass
 * takes the signs straight to the integer. It overlooks an instruction that updates the mask in place, which
 * then reads a stale one (llvm-project pull request 198220). With its constant hidden, a test is no longer
 * one of signs. */
static void hide_sign_test(LLVMBuilderRef builder, LLVMValueRef test)
{
    LLVMValueRef tested = LLVMGetOperand(test, 0);
    unsigned bits = vector_bits(tested);
    if (element_bits(test) != 1 || element_bits(tested) < CHAR_BIT || bits > 256 || bits & (bits - 1))
        return;
    ir_before(builder, test);
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(tested));
    if (LLVMIsATruncInst(test))
        ir_replace(test,
                   LLVMBuildIsNotNull(
                       builder, LLVMBuildAnd(builder, tested, hidden_constant(builder, tested, 1), ""), ""));
    else if (LLVMGetICmpPredicate(test) == LLVMIntSLT && LLVMGetOperand(test, 1) == zero)
        LLVMSetOperand(test, 1, hidden_constant(builder, tested, 0));
    else if (LLVMGetICmpPredicate(test) == LLVMIntSGT &&
             LLVMGetOperand(test, 1) == LLVMConstAllOnes(LLVMTypeOf(tested)))
        LLVMSetOperand(test, 1, hidden_constant(builder, tested, -1));
}

static bool keeps_known_bits(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMAnd && LLVMIsAConstant(LLVMGetOperand(value, 1));
}

static bool blends_bits(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMOr && keeps_known_bits(LLVMGetOperand(value, 0)) &&
           keeps_known_bits(LLVMGetOperand(value, 1));
}

/* `x & c | y & ~c` becomes a vpternlog, and so does copysign. If a select of integers is folded into that, as
 * well as the constant, it can get the wrong truth table (llvm-project issue 157929). So the select may not
 * see it. */
static void hide_bit_blend(LLVMBuilderRef builder, LLVMValueRef select, unsigned arm)
{
    LLVMValueRef value = LLVMGetOperand(select, arm), source = value;
    while (LLVMIsABitCastInst(source) || LLVMIsAFreezeInst(source))
        source = LLVMGetOperand(source, 0);
    if ((element_bits(select) != 32 && element_bits(select) != 64) ||
        !(blends_bits(source) || ir_calls(source, "llvm.copysign")))
        return;
    ir_before(builder, select);
    LLVMSetOperand(select, arm, hide(builder, value, vector_bits(value)));
}

static void rewrite_for_masks(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    bool stores = ir_calls(instruction, "llvm.masked.store");
    if (stores && LLVMIsAConstant(LLVMGetOperand(instruction, 2)))
        store_single_lane(builder, instruction);
    else if (stores || ir_calls(instruction, "llvm.masked.load"))
        widen_short_access(builder, instruction, stores);
    else if (LLVMIsATruncInst(instruction) || LLVMIsAICmpInst(instruction))
        hide_sign_test(builder, instruction);
    else if (LLVMIsASelectInst(instruction))
        for (unsigned arm = 1; arm <= 2; arm++)
            hide_bit_blend(builder, instruction, arm);
}

void avoid_errata(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (LLVMIsAShuffleVectorInst(instruction))
                rewrite_shuffle(builder, instruction);
            else if (c->machine.has_masks)
                rewrite_for_masks(builder, instruction);
}
