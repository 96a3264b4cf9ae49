/* The pass "calls" makes each direct call agree with its callee's type. On a card, code from different
 * compilers meets in PTX, where an argument is only so many bytes. Here it meets in IR, where one side may
 * have a pointer and the other an integer, or one a struct and the other its only member.
 *
 *     call float @f(ptr %p)     =>     %bits = call i32 @f(i64 ptrtoint %p)        if f is i32 (i64)
 *                                      %result = bitcast i32 %bits to float
 *
 * Needs: the modules linked. */
#include "compiler/core/source.h"
#include "compiler/passes/passes.h"

#include <string.h>

static LLVMValueRef function_of(LLVMBuilderRef builder)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
}

/* A zeroed temporary with room for either type, into which `value` is stored unless it is null. */
static LLVMValueRef spill(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef other)
{
    enum { ALIGNMENT = 16 };
    LLVMModuleRef module = LLVMGetGlobalParent(function_of(builder));
    uint64_t size = MAX(ir_size_of(module, other), value ? ir_size_of(module, LLVMTypeOf(value)) : 0);
    LLVMValueRef temporary = ir_local(function_of(builder), LLVMArrayType2(ir_int(8), size), "");
    LLVMSetAlignment(temporary, ALIGNMENT);
    LLVMBuildMemSet(builder, temporary, ir_constant(ir_int(8), 0), ir_int64((int64_t)size), ALIGNMENT);
    if (value)
        LLVMBuildStore(builder, value, temporary);
    return temporary;
}

LLVMValueRef reinterpret(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMTypeOf(value) == type || kind == LLVMVoidTypeKind)
        return value;
    if (ir_is(value, LLVMVoidTypeKind))
        return LLVMConstNull(type);
    if (ir_is(value, kind) && kind == LLVMIntegerTypeKind)
        return LLVMBuildIntCast2(builder, value, type, false, "");
    return LLVMBuildLoad2(builder, type, spill(builder, value, type), "");
}

static LLVMAttributeRef call_attribute(LLVMValueRef call, unsigned index, const char *name)
{
    return LLVMGetCallSiteEnumAttribute(call, index + 1, LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static LLVMValueRef adapt_argument(LLVMBuilderRef builder, LLVMValueRef call, unsigned index,
                                   unsigned parameter)
{
    LLVMValueRef value = LLVMGetOperand(call, index), callee = ir_callee(call);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(callee, parameter));
    LLVMAttributeRef given = call_attribute(call, index, "byval");
    LLVMAttributeRef taken = ir_get_attribute(callee, parameter + 1, "byval");
    if (taken)
        return given || ir_is(value, LLVMPointerTypeKind)
                   ? value
                   : spill(builder, value, LLVMGetTypeAttributeValue(taken));
    if (given)
        value = ir_load(builder, LLVMGetTypeAttributeValue(given), value, 1);
    if (call_attribute(call, index, "signext") && LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return LLVMBuildIntCast2(builder, value, type, true, "");
    return reinterpret(builder, value, type);
}

static bool is_aggregate(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

/* What is read from PTX returns an aggregate through a first parameter. */
static bool returns_in_memory(LLVMTypeRef type, LLVMTypeRef other)
{
    return LLVMGetReturnType(type) == ir_void() && is_aggregate(LLVMGetReturnType(other)) &&
           LLVMCountParamTypes(type) == LLVMCountParamTypes(other) + 1;
}

static void adapt(struct unit *unit, LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    LLVMTypeRef given = LLVMGetCalledFunctionType(call), taken = LLVMGlobalGetValueType(callee);
    unsigned first = returns_in_memory(taken, given), skipped = returns_in_memory(given, taken);
    unsigned count = LLVMCountParams(callee);
    if (count - first != LLVMGetNumArgOperands(call) - skipped) {
        g_autofree char *name = source_name(callee);
        unit_fail(unit, "'%s' is called with %u arguments, and defined with %u", name,
                  LLVMGetNumArgOperands(call), count);
        return;
    }
    ir_before(builder, call);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count + 1);
    if (first)
        arguments[0] = spill(builder, NULL, LLVMTypeOf(call));
    for (unsigned i = first; i < count; i++)
        arguments[i] = adapt_argument(builder, call, i - first + skipped, i);
    LLVMValueRef result = ir_call(builder, callee, arguments, count);
    for (unsigned i = 1; i <= count; i++)
        if (ir_get_attribute(callee, i, "byval"))
            LLVMAddCallSiteAttribute(result, i, ir_get_attribute(callee, i, "byval"));
    if (first)
        result = LLVMBuildLoad2(builder, LLVMTypeOf(call), arguments[0], "");
    if (skipped)
        ir_store(builder, result, reinterpret(builder, LLVMGetOperand(call, 0), ir_pointer()), 1);
    if (!ir_is(call, LLVMVoidTypeKind))
        LLVMReplaceAllUsesWith(call, reinterpret(builder, result, LLVMTypeOf(call)));
    LLVMInstructionEraseFromParent(call);
}

void adapt_calls(struct unit *unit)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module)
        EACH_INSTRUCTION_OF (call, function)
            if (ir_calls_definition(call) && !defines_kernel(ir_callee(call)) &&
                LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(ir_callee(call)))
                adapt(unit, builder, call);
}
