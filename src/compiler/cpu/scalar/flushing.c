/* Flushes subnormal floats in just the operations that CUDA does, as floats.h describes, in three passes.
 *
 * "flushes" runs before anything is inlined or folded. Each operand and result of such an operation goes
 * through a flush, and all other arithmetic is IEEE's. LLVM is told that the processor's mode is unknown, so
 * it keeps the flushes, and folds nothing that is subnormal past one.
 *
 *     y * z     =>     flush(flush(y) * flush(z))
 *
 * "float-mode" sends the optimised kernel one of two ways, which give the same bits. If every instruction is
 * known to compute the same in the processor's flush mode (FTZ and DAZ on x86), the kernel runs in that.
 * Otherwise each flush that can matter becomes a test and a mask:
 *
 *     flush(x)     =>     fabsf(x) < FLT_MIN ? copysignf(0, x) : x
 *
 * "drop-flushes" runs after the executor's passes. In the flush mode, it removes the flushes that the
 * processor makes by itself:
 *
 *     flush(flush(y) * flush(z))     =>     y * z
 *     -flush(x)                      stays, as a negation ignores the mode */
#include "compiler/core/floats.h"
#include "compiler/cpu/scalar/magnitudes.h"
#include "compiler/cpu/scalar/scalar.h"

#include <float.h>
#include <math.h>

#define FENCE "llvm.arithmetic.fence"

static void flush_result(LLVMBuilderRef builder, LLVMValueRef operation)
{
    ir_before(builder, operation);
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(operation));
    LLVMValueRef flush = build_flush(builder, operation);
    LLVMReplaceAllUsesWith(operation, flush);
    LLVMSetOperand(flush, 0, operation);
}

/* A constant of floats, none of which is subnormal. */
static bool is_plain_constant(LLVMValueRef value)
{
    if (LLVMIsAConstantFP(value))
        return fpclassify((float)LLVMConstRealGetDouble(value, &(LLVMBool){0})) != FP_SUBNORMAL;
    if (!LLVMIsAConstant(value) || LLVMIsAConstantExpr(value) || !ir_is(value, LLVMVectorTypeKind))
        return LLVMIsUndef(value);
    for (unsigned lane = 0; lane < LLVMGetVectorSize(LLVMTypeOf(value)); lane++)
        if (!is_plain_constant(LLVMGetAggregateElement(value, lane)))
            return false;
    return true;
}

static void flush_operands(LLVMBuilderRef builder, LLVMValueRef operation)
{
    ir_before(builder, operation);
    for (unsigned i = 0; i < float_operand_count(operation); i++) {
        LLVMValueRef operand = LLVMGetOperand(operation, i);
        if (ir_element_is(operand, LLVMFloatTypeKind) && !is_flush(operand) && !is_plain_constant(operand))
            LLVMSetOperand(operation, i, build_flush(builder, operand));
    }
}

static void mark_operation(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    const struct float_operation *operation = float_operation_of(instruction);
    if (operation && !overlooks_subnormals(instruction))
        flush_operands(builder, instruction);
    if (operation && operation->kind == FLOAT_ROUNDING && ir_element_is(instruction, LLVMFloatTypeKind))
        flush_result(builder, instruction);
}

static bool has_flushes(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (LLVMGetFirstUse(function) && is_flush(LLVMGetUser(LLVMGetFirstUse(function))))
            return true;
    return false;
}

static bool compares_two_values(LLVMValueRef instruction)
{
    return LLVMIsAFCmpInst(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 0)) &&
           !LLVMIsAConstant(LLVMGetOperand(instruction, 1));
}

/* LLVM takes the flushes off a comparison that has one on each side, as it trusts the comparison to obey the
 * same mode. That is not known before choose_float_mode, and until then a fence hides one side. */
static void fence_comparisons(LLVMBuilderRef builder, LLVMValueRef function)
{
    EACH_INSTRUCTION_OF (comparison, function) {
        LLVMValueRef second = compares_two_values(comparison) ? LLVMGetOperand(comparison, 1) : NULL;
        if (!second || ir_calls(second, FENCE))
            continue;
        ir_before(builder, comparison);
        LLVMSetOperand(comparison, 1,
                       ir_intrinsic(builder, FENCE, TYPES(LLVMTypeOf(second)), VALUES(second)));
    }
}

static void remove_fences(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (fence, function)
            if (ir_calls(fence, FENCE))
                ir_replace(fence, LLVMGetOperand(fence, 0));
}

/* Runs on the program's functions, and again on the library's. Needs: nothing inlined that is not marked. */
void mark_flushes(struct compilation *c)
{
    struct unit *unit = &c->unit;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module) {
        if (function_has_float_flag(function, FLUSHING_ATTRIBUTE) ||
            (unit->has_flushes && ir_in_section(function, EITHER_MODE_SECTION)))
            EACH_INSTRUCTION_OF (instruction, function) {
                call_flushing_variant(instruction);
                mark_operation(builder, instruction);
            }
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, FLUSHING_ATTRIBUTE);
    }
    bool had_flushes = unit->has_flushes;
    unit->has_flushes |= has_flushes(unit->module);
    EACH_FUNCTION (function, unit->module)
        if (unit->has_flushes)
            fence_comparisons(builder, function);
    /* LLVM charges twice as much for a flush as for a product, and would leave loops rolled that are not. */
    if (unit->has_flushes && !had_flushes && !c->wants_counters)
        IR_SET_OPTIONS("--unroll-threshold-aggressive=800");
}

/* The first operand that it passes on, changing at most a sign; or -1 if it computes something. Flushing
 * keeps the order of numbers, so it may come before or after a minimum or maximum. */
static int first_passed_operand(LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMSelect: return 1;
    case LLVMPHI:
    case LLVMFNeg:
    case LLVMFreeze:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: return 0;
    default: return ir_calls(value, "llvm.fabs.") || is_minmax(value) ? 0 : -1;
    }
}

/* Whether all that uses the value, or a copy of it, passes the test. A long search gives up. */
static bool all_users(LLVMValueRef value, bool (*test)(LLVMValueRef user))
{
    enum { MAX_COPIES = 64 };
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_ptr_array_add(copies, value);
    for (unsigned i = 0; i < copies->len; i++)
        EACH_USE (use, copies->pdata[i]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (first_passed_operand(user) < 0 ? !test(user) : copies->len > MAX_COPIES)
                return false;
            if (first_passed_operand(user) >= 0 && !g_ptr_array_find(copies, user, NULL))
                g_ptr_array_add(copies, user);
        }
    return true;
}

/* Whether all that the value may be a copy of passes the test. A long search gives up. */
static bool all_sources(LLVMValueRef value, bool (*test)(LLVMValueRef source))
{
    enum { MAX_SOURCES = 64 };
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, value);
    for (unsigned n = 0; n < sources->len; n++) {
        LLVMValueRef source = sources->pdata[n];
        int first = first_passed_operand(source);
        if (first < 0 ? !test(source) : sources->len > MAX_SOURCES)
            return false;
        for (int i = first; first >= 0 && i < LLVMGetNumOperands(source); i++)
            if (ir_element_is(LLVMGetOperand(source, i), LLVMFloatTypeKind) &&
                !g_ptr_array_find(sources, LLVMGetOperand(source, i), NULL))
                g_ptr_array_add(sources, LLVMGetOperand(source, i));
    }
    return true;
}

static bool handles_reals(LLVMValueRef instruction)
{
    static const LLVMTypeKind kinds[] = {LLVMBFloatTypeKind, LLVMFloatTypeKind, LLVMDoubleTypeKind};
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        if (ir_element_is(instruction, kinds[k]))
            return true;
        EACH_OPERAND (i, instruction)
            if (ir_element_is(LLVMGetOperand(instruction, i), kinds[k]))
                return true;
    }
    return false;
}

static bool call_ignores_mode(LLVMValueRef call)
{
    static const char *const names[] = {"llvm.copysign.",  "llvm.is.fpclass.", "llvm.trunc.",    "llvm.rint.",
                                        "llvm.nearbyint.", "llvm.round.",      "llvm.roundeven."};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (ir_calls(call, names[i]))
            return true;
    return is_flush(call) || ir_calls_definition(call);
}

/* For what is no float_operation. The runtime's services compute with integers alone: even printf, as the C
 * library takes a double apart by its bits. A product of tiles is floating arithmetic behind a pointer. */
static bool ignores_mode(LLVMValueRef instruction)
{
    if (!handles_reals(instruction))
        return primitive_of(instruction) != PRIMITIVE_multiply_batch;
    switch (ir_opcode(instruction)) {
    case LLVMLoad:
    case LLVMStore:
    case LLVMRet:
    case LLVMBitCast:
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPToSI:
    case LLVMFPToUI: return true;
    case LLVMFCmp:
        return !ir_element_is(LLVMGetOperand(instruction, 0), LLVMBFloatTypeKind); /* a test for NaN */
    case LLVMFPExt: return ir_element_is(LLVMGetOperand(instruction, 0), LLVMHalfTypeKind);
    case LLVMFPTrunc: return ir_element_is(instruction, LLVMHalfTypeKind);
    case LLVMAtomicRMW: return atomic_flushes(instruction);
    case LLVMCall: return call_ignores_mode(instruction);
    default: return first_passed_operand(instruction) >= 0;
    }
}

/* The mode changes only what an operation reads or writes as a subnormal number. x86 decides what is too
 * small as a GPU does, after rounding. Arm decides before, and so also loses a result that rounds up to
 * FLT_MIN. */
static bool suits_mode(GHashTable *magnitudes, LLVMValueRef instruction)
{
    const struct float_operation *operation = float_operation_of(instruction);
    if (!operation)
        return ignores_mode(instruction);
    if (operation->kind == FLOAT_SIGN)
        return true;
    for (unsigned i = 0; i < float_operand_count(instruction) && !overlooks_subnormals(instruction); i++)
        if (may_be_subnormal(magnitudes, LLVMGetOperand(instruction, i)))
            return false;
    return operation->kind != FLOAT_ROUNDING || !may_be_subnormal(magnitudes, instruction) ||
           all_users(instruction, is_flush);
}

static LLVMValueRef find_mode_sensitive(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module) {
        g_autoptr(GHashTable) magnitudes = magnitudes_new(function);
        EACH_INSTRUCTION_OF (instruction, function)
            if (!suits_mode(magnitudes, instruction))
                return instruction;
    }
    return NULL;
}

/* Gives a zero of the sign of `value` wherever `witness` is below `limit`, and else the value. */
static LLVMValueRef zero_below(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef witness, double limit)
{
    LLVMTypeRef type = LLVMTypeOf(value), word = ir_like(type, ir_int(32));
    LLVMValueRef size = ir_intrinsic(builder, "llvm.fabs", TYPES(type), VALUES(witness));
    LLVMValueRef is_small = LLVMBuildFCmp(builder, LLVMRealOLT, size, ir_real(type, limit), "");
    LLVMValueRef bits = LLVMBuildBitCast(builder, value, word, "");
    LLVMValueRef sign = LLVMBuildAnd(builder, bits, ir_constant(word, INT32_MIN), "");
    return LLVMBuildBitCast(builder, LLVMBuildSelect(builder, is_small, sign, bits, ""), type, "");
}

LLVMValueRef flush_subnormal(LLVMBuilderRef builder, LLVMValueRef value)
{
    return zero_below(builder, value, value, FLT_MIN);
}

static void double_operand(LLVMBuilderRef builder, LLVMValueRef operation, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(operation, index);
    LLVMSetOperand(operation, index, LLVMBuildFAdd(builder, operand, operand, ""));
}

/* Just below FLT_MIN, IEEE's result has one digit fewer than the GPU's, and may have been rounded up to it.
 * Twice the result has all its digits. If doubling an operand overflows, the result is not subnormal anyway.
 * A sum that small is exact, and needs none of this. */
static LLVMValueRef flush_after_rounding(LLVMBuilderRef builder, LLVMValueRef result)
{
    if (ir_opcode(result) == LLVMFAdd || ir_opcode(result) == LLVMFSub)
        return flush_subnormal(builder, result);
    LLVMValueRef twice = LLVMInstructionClone(result);
    bool multiplies = ir_opcode(result) == LLVMFMul || LLVMIsACallInst(result);
    double_operand(builder, twice, multiplies && LLVMIsAConstant(LLVMGetOperand(result, 1)));
    if (LLVMIsACallInst(result))
        double_operand(builder, twice, 2);
    LLVMInsertIntoBuilder(builder, twice);
    return zero_below(builder, result, twice, 2.0 * FLT_MIN);
}

static bool is_rounding(LLVMValueRef value)
{
    const struct float_operation *operation = float_operation_of(value);
    return operation && operation->kind == FLOAT_ROUNDING;
}

/* LLVM may have moved a negation or a choice between an operation and its flush. */
static bool is_flushed_rounding(GHashTable *magnitudes, LLVMValueRef value)
{
    return is_rounding(value) && may_be_subnormal(magnitudes, value) && all_users(value, is_flush);
}

static void spell_out(LLVMBuilderRef builder, LLVMValueRef flush_or_rounding)
{
    ir_before(builder, flush_or_rounding);
    LLVMValueRef value = LLVMGetOperand(flush_or_rounding, 0);
    if (!is_flush(flush_or_rounding))
        LLVMInsertIntoBuilder(builder, value = LLVMInstructionClone(flush_or_rounding));
    ir_replace(flush_or_rounding,
               (is_rounding(value) ? flush_after_rounding : flush_subnormal)(builder, value));
}

static void spell_out_flushes(LLVMValueRef function)
{
    g_autoptr(GHashTable) magnitudes = magnitudes_new(function);
    g_autoptr(GPtrArray) needed = g_ptr_array_new(), idle = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, function) {
        LLVMValueRef operand = is_flush(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
        if (operand ? may_be_subnormal(magnitudes, operand) && !is_flushed_rounding(magnitudes, operand)
                    : is_flushed_rounding(magnitudes, instruction))
            g_ptr_array_add(needed, instruction);
        else if (operand)
            g_ptr_array_add(idle, instruction);
    }
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned i = 0; i < needed->len; i++)
        spell_out(builder, needed->pdata[i]);
    for (unsigned i = 0; i < idle->len; i++)
        ir_replace(idle->pdata[i], LLVMGetOperand(idle->pdata[i], 0));
}

/* Needs: the scopes of atomics. With -G constants are left for the code generator to fold, so the mode is not
 * used. */
void choose_float_mode(struct compilation *c)
{
    LLVMModuleRef module = c->unit.module;
    if (!c->unit.has_flushes)
        return;
    remove_fences(module);
    LLVMValueRef sensitive = find_mode_sensitive(module);
    if (!sensitive && !c->is_debugged && has_flushes(module)) {
        c->result.flags |= ABI_FLUSH_DENORMALS;
        return;
    }
    if (sensitive && has_flushes(module))
        compilation_remark(c, sensitive,
                           "this keeps subnormal numbers, so flushing the others takes extra work");
    c->unit.has_flushes = false;
    EACH_FUNCTION (function, module) {
        spell_out_flushes(function);
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, MODE_ATTRIBUTE);
    }
}

static bool has_only_constant_operands(LLVMValueRef instruction)
{
    EACH_OPERAND (i, instruction)
        if (!LLVMIsAConstant(LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

static bool may_select_constant(LLVMValueRef value)
{
    value = is_flush(value) ? LLVMGetOperand(value, 0) : value;
    return LLVMIsASelectInst(value) &&
           (LLVMIsAConstant(LLVMGetOperand(value, 1)) || LLVMIsAConstant(LLVMGetOperand(value, 2)));
}

/* Whether it is sure to become an instruction that obeys the mode. LLVM's code generator ignores the mode
 * when it folds constants, and when it makes x * (c ? y : 1) a masked product. A comparison may become one
 * with its select, and would then flush what is selected. */
static bool flushes_by_itself(LLVMValueRef value)
{
    const struct float_operation *operation = float_operation_of(value);
    if (!operation)
        return is_flush(value);
    if (LLVMIsABinaryOperator(value) &&
        (may_select_constant(LLVMGetOperand(value, 0)) || may_select_constant(LLVMGetOperand(value, 1))))
        return false;
    return operation->kind >= FLOAT_FUNCTION && !has_only_constant_operands(value);
}

static bool is_flushed_already(LLVMValueRef source)
{
    return flushes_by_itself(source) || is_plain_constant(source);
}

static bool is_redundant(LLVMValueRef flush)
{
    LLVMValueRef operand = LLVMGetOperand(flush, 0);
    bool may_fold = LLVMIsAConstant(operand) || (LLVMIsAInstruction(operand) && !LLVMIsALoadInst(operand) &&
                                                 has_only_constant_operands(operand));
    return all_sources(operand, is_flushed_already) || (!may_fold && all_users(flush, flushes_by_itself));
}

/* Needs: no more optimisation to come. Comparisons first get back the flushes that they were spared. Each
 * flush is then judged with the earlier ones gone, so no two rely on each other. One that stays becomes a
 * multiplication by 1 that the code generator does not fold. */
void drop_flushes(struct compilation *c)
{
    if (!c->unit.has_flushes)
        return;
    declare_dynamic_float_mode(c->unit.module);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module) {
        EACH_INSTRUCTION_OF (comparison, function)
            if (LLVMIsAFCmpInst(comparison) && float_operation_of(comparison))
                flush_operands(builder, comparison);
        EACH_INSTRUCTION_OF (flush, function)
            if (is_flush(flush) && is_redundant(flush))
                ir_replace(flush, LLVMGetOperand(flush, 0));
    }
}
