/* Gives fmin and fmax a GPU's results, in two passes: -0 is less than +0, and any NaN gives way to a number.
 *
 * "strict-minmax" makes llvm.minnum and llvm.maxnum into llvm.minimumnum and llvm.maximumnum, which mean just
 * that. It needs nothing optimised yet, as LLVM may treat either zero as the other in the first two.
 *
 * "expand-minmax" runs after the executor's passes. LLVM's own expansion for x86 is long, so this one starts
 * from the processor's `a > b ? a : b`, and corrects only what the operands make possible:
 *
 *     fmaxf(x, 0.0f)           =>     x > 0 ? x : 0
 *     m = fmaxf(m, x)          =>     the same choice, and the sign of a zero if x == m; m is never NaN
 *     fminf(x, y)              =>     the choice, the sign of a zero, and x if y is NaN
 *
 * BANG C is left to LLVM, whose vectoriser knows the usual forms. */
#include "compiler/core/floats.h"
#include "compiler/cpu/scalar/scalar.h"

#include <math.h>

enum { MAX_SOURCES = 64 };

void make_minmax_strict(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            bool is_minimum = ir_calls(call, "llvm.minnum.");
            if (c->runs_tasks || (!is_minimum && !ir_calls(call, "llvm.maxnum.")))
                continue;
            ir_before(builder, call);
            ir_replace(call, ir_intrinsic(builder, is_minimum ? "llvm.minimumnum" : "llvm.maximumnum",
                                          TYPES(LLVMTypeOf(call)),
                                          VALUES(LLVMGetOperand(call, 0), LLVMGetOperand(call, 1))));
        }
}

bool is_minmax(LLVMValueRef value)
{
    return (ir_calls(value, "llvm.minimumnum.") || ir_calls(value, "llvm.maximumnum.")) &&
           (ir_element_is(value, LLVMFloatTypeKind) || ir_element_is(value, LLVMDoubleTypeKind));
}

/* The number in every lane of a constant, or else NaN. */
static double constant_of(LLVMValueRef value)
{
    LLVMValueRef first = value;
    if (LLVMIsAConstant(value) && ir_is(value, LLVMVectorTypeKind)) {
        first = LLVMGetAggregateElement(value, 0);
        for (unsigned lane = 1; lane < LLVMGetVectorSize(LLVMTypeOf(value)); lane++)
            if (LLVMGetAggregateElement(value, lane) != first)
                return NAN;
    }
    return first && LLVMIsAConstantFP(first) ? LLVMConstRealGetDouble(first, &(LLVMBool){0}) : NAN;
}

/* `path` holds the values whose proof is under way. Meeting one again closes a loop, and by induction over
 * its iterations it is a number if all else is. */
static bool is_never_nan(LLVMValueRef value, GHashTable *path, int *budget)
{
    if (!isnan(constant_of(value)) || g_hash_table_contains(path, value))
        return true;
    bool passes_on = LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || is_flush(value);
    if (--*budget < 0 || !(passes_on || is_minmax(value)))
        return false;
    g_hash_table_add(path, value);
    bool all = true, any = false;
    for (unsigned i = LLVMIsASelectInst(value) != NULL; i < float_operand_count(value); i++) {
        bool is_number = is_never_nan(LLVMGetOperand(value, i), path, budget);
        all &= is_number;
        any |= is_number;
    }
    g_hash_table_remove(path, value);
    return passes_on ? all : any;
}

struct minmax {
    LLVMValueRef call;
    unsigned second;       /* the operand that is more surely a number */
    bool second_is_number; /* surely */
};

static struct minmax analyse(LLVMValueRef call)
{
    g_autoptr(GHashTable) path = g_hash_table_new(NULL, NULL);
    for (unsigned second = 2; second-- > 0;)
        if (is_never_nan(LLVMGetOperand(call, second), path, &(int){MAX_SOURCES}))
            return (struct minmax){call, second, true};
    return (struct minmax){call, 1, false};
}

/* `choice` is b where the two are equal. They then differ at most in the sign of a zero, which the greater
 * has only if both have it, and the lesser if either has. */
static LLVMValueRef break_tie(const struct compilation *c, LLVMBuilderRef builder, bool is_minimum,
                              LLVMValueRef a, LLVMValueRef b, LLVMValueRef choice)
{
    LLVMTypeRef type = LLVMTypeOf(a),
                word = ir_like(type, ir_int(ir_element_is(a, LLVMFloatTypeKind) ? 32 : 64));
    LLVMOpcode opcode = is_minimum ? LLVMOr : LLVMAnd;
    LLVMValueRef bits = LLVMBuildBitCast(builder, choice, word, ""),
                 other = LLVMBuildBitCast(builder, a, word, "");
    if (c->machine.has_masks && ir_is(a, LLVMVectorTypeKind)) {
        bits = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOEQ, a, b, ""),
                               LLVMBuildBinOp(builder, opcode, bits, other, ""), bits, "");
    } else {
        LLVMValueRef mask = LLVMBuildFCmp(builder, is_minimum ? LLVMRealOEQ : LLVMRealUNE, a, b, "");
        other = LLVMBuildBinOp(builder, is_minimum ? LLVMAnd : LLVMOr, other,
                               LLVMBuildSExt(builder, mask, word, ""), "");
        bits = LLVMBuildBinOp(builder, opcode, bits, other, "");
    }
    return LLVMBuildBitCast(builder, bits, type, "");
}

static LLVMValueRef expand(const struct compilation *c, LLVMBuilderRef builder, struct minmax minmax)
{
    bool is_minimum = ir_calls(minmax.call, "llvm.minimumnum.");
    LLVMValueRef a = LLVMGetOperand(minmax.call, 1 - minmax.second),
                 b = LLVMGetOperand(minmax.call, minmax.second);
    LLVMValueRef wins = LLVMBuildFCmp(builder, is_minimum ? LLVMRealOLT : LLVMRealOGT, a, b, "");
    LLVMValueRef result = LLVMBuildSelect(builder, wins, a, b, "");
    double constant = constant_of(b);
    if (isnan(constant) || (constant == 0 && (signbit(constant) != 0) != is_minimum))
        result = break_tie(c, builder, is_minimum, a, b, result);
    if (minmax.second_is_number)
        return result;
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, b, b, ""), a, result, "");
}

void expand_minmax(struct compilation *c)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct minmax));
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (is_minmax(call) && !c->machine.architecture->orders_zeros) {
                struct minmax minmax = analyse(call);
                g_array_append_val(calls, minmax);
            }
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned i = 0; i < calls->len; i++) {
        struct minmax minmax = g_array_index(calls, struct minmax, i);
        ir_before(builder, minmax.call);
        ir_replace(minmax.call, expand(c, builder, minmax));
    }
}
