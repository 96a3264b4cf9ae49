#include "compiler/core/floats.h"

#include "compiler/core/primitive.h"

#include <string.h>

#define EXACT_SECTION "heddle.exact_floats"

bool function_has_float_flag(LLVMValueRef function, const char *flag)
{
    LLVMAttributeRef attribute = ir_get_attribute(function, LLVMAttributeFunctionIndex, flag);
    if (!attribute || ir_in_section(function, EXACT_SECTION))
        return false;
    return strcmp(flag, FLUSHING_ATTRIBUTE) != 0 ||
           g_str_has_prefix(LLVMGetStringAttributeValue(attribute, &(unsigned){0}), "preserve-sign");
}

bool float_flags_agree(LLVMValueRef function, LLVMValueRef other)
{
    static const char *const flags[] = {FLUSHING_ATTRIBUTE, APPROXIMATE_DIVISION, FULL_RANGE_DIVISION,
                                        APPROXIMATE_ROOT};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (function_has_float_flag(function, flags[i]) != function_has_float_flag(other, flags[i]))
            return false;
    return true;
}

static bool holds_float_or_double(LLVMValueRef value)
{
    return ir_element_is(value, LLVMFloatTypeKind) || ir_element_is(value, LLVMDoubleTypeKind);
}

/* A subnormal number and a zero give the same in a test for NaN, in a conversion to an integer or to half,
 * and when rounded to the nearest whole number or towards zero. So those have no row. */
static const struct float_operation operations[] = {
    {LLVMFNeg, NULL, "neg.f32", FLOAT_SIGN},
    {LLVMCall, "llvm.fabs.", "abs.f32", FLOAT_SIGN},
    {LLVMFCmp, NULL, "setp.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.ceil.", "cvt.rpi.f32.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.floor.", "cvt.rmi.f32.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.minnum.", "min.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.maxnum.", "max.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.minimumnum.", "min.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.maximumnum.", "max.f32", FLOAT_CHOICE},
    {LLVMCall, "llvm.minimum.", NULL, FLOAT_CHOICE},
    {LLVMCall, "llvm.maximum.", NULL, FLOAT_CHOICE},
    {LLVMFPExt, NULL, "cvt.f64.f32", FLOAT_FUNCTION},
    {LLVMCall, "llvm.sqrt.", "sqrt.rn.f32", FLOAT_FUNCTION},
    {LLVMCall, "__heddle_machine_rsqrtf", NULL, FLOAT_FUNCTION},
    {LLVMFAdd, NULL, "add.rn.f32", FLOAT_ROUNDING},
    {LLVMFSub, NULL, "sub.rn.f32", FLOAT_ROUNDING},
    {LLVMFMul, NULL, "mul.rn.f32", FLOAT_ROUNDING},
    {LLVMFDiv, NULL, "div.rn.f32", FLOAT_ROUNDING},
    {LLVMFPTrunc, NULL, "cvt.rn.f32.f64", FLOAT_ROUNDING},
    {LLVMCall, "llvm.fma.", "fma.rn.f32", FLOAT_ROUNDING},
    {LLVMCall, "llvm.fmuladd.", "fma.rn.f32", FLOAT_ROUNDING},
};

static bool tests_for_nan(LLVMValueRef comparison)
{
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(comparison);
    return predicate == LLVMRealORD || predicate == LLVMRealUNO ||
           LLVMGetOperand(comparison, 0) == LLVMGetOperand(comparison, 1);
}

const struct float_operation *float_operation_of(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    if (!opcode || LLVMGetNumOperands(value) == 0 || !holds_float_or_double(LLVMGetOperand(value, 0)) ||
        (opcode == LLVMFCmp ? tests_for_nan(value) : !holds_float_or_double(value)))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (operations[i].opcode == opcode && (opcode != LLVMCall || ir_calls(value, operations[i].callee)))
            return &operations[i];
    return NULL;
}

unsigned float_operand_count(LLVMValueRef operation)
{
    return LLVMIsACallInst(operation) ? LLVMGetNumArgOperands(operation)
                                      : (unsigned)LLVMGetNumOperands(operation);
}

static bool has_flushing_variant(LLVMValueRef function)
{
    static const char *const exempt[] = {"__heddle_fmaf_ieee_", "__heddle_sleef_", "__heddle_machine_"};
    const char *name = ir_name(function);
    if (!LLVMIsDeclaration(function) || !g_str_has_prefix(name, "__heddle_") || primitive_named(name) ||
        g_str_has_suffix(name, FLUSHING_SUFFIX) || LLVMCountParams(function) == 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(exempt); i++)
        if (g_str_has_prefix(name, exempt[i]))
            return false;
    return ir_is(LLVMGetParam(function, 0), LLVMFloatTypeKind) ||
           LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) == LLVMFloatTypeKind;
}

void call_flushing_variant(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee || !has_flushing_variant(callee))
        return;
    LLVMModuleRef module = LLVMGetGlobalParent(callee);
    g_autofree char *name = g_strconcat(ir_name(callee), FLUSHING_SUFFIX, NULL);
    LLVMValueRef variant = LLVMGetNamedFunction(module, name);
    LLVMSetOperand(instruction, LLVMGetNumOperands(instruction) - 1,
                   variant ? variant : LLVMAddFunction(module, name, LLVMGlobalGetValueType(callee)));
}

LLVMValueRef build_flush(LLVMBuilderRef builder, LLVMValueRef value)
{
    return ir_intrinsic(builder, "llvm.canonicalize", TYPES(LLVMTypeOf(value)), VALUES(value));
}

bool is_flush(LLVMValueRef value)
{
    return ir_calls(value, "llvm.canonicalize.") && ir_element_is(value, LLVMFloatTypeKind);
}

void declare_dynamic_float_mode(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            LLVMAddTargetDependentFunctionAttr(function, MODE_ATTRIBUTE, "dynamic,dynamic");
}
