/* The pass "calls" makes each call between PTX and other code agree with its callee. PTX passes every number
 * as an integer of at least 32 bits, every aggregate in memory, and returns an aggregate through a first,
 * hidden parameter; LLVM takes a call of another type for undefined.
 *
 *     call float @twice(ptr %p, float %x)     =>     bitcast(call i32 @twice(ptrtoint(%p), bitcast(%x)))
 *
 * Needs: all modules linked. */
#include "compiler/image/packing.h"

#include <string.h>

struct adapter {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef call, callee;
};

static LLVMAttributeRef attribute_of_argument(LLVMValueRef call, unsigned index, const char *name)
{
    return LLVMGetCallSiteEnumAttribute(call, index + 1, LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

/* With room for the widest type that the other side may take it for. */
static LLVMValueRef add_temporary(const struct adapter *a, LLVMTypeRef one, LLVMTypeRef other)
{
    enum { ALIGNMENT = 16 };
    uint64_t size = MAX(ir_size_of(a->module, one), ir_size_of(a->module, other));
    LLVMTypeRef bytes = LLVMArrayType2(ir_int(8), ir_round_up(size, ALIGNMENT));
    LLVMValueRef memory = ir_local(LLVMGetBasicBlockParent(LLVMGetInstructionParent(a->call)), bytes, "");
    LLVMSetAlignment(memory, ALIGNMENT);
    return memory;
}

static LLVMValueRef convert(const struct adapter *a, LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    if (LLVMTypeOf(value) == type)
        return value;
    if (ir_is(value, LLVMIntegerTypeKind) && LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return LLVMBuildIntCast2(a->builder, value, type, is_signed, "");
    LLVMValueRef memory = add_temporary(a, LLVMTypeOf(value), type);
    LLVMBuildStore(a->builder, LLVMConstNull(LLVMGetAllocatedType(memory)), memory);
    LLVMBuildStore(a->builder, value, memory);
    return LLVMBuildLoad2(a->builder, type, memory, "");
}

static LLVMValueRef pass(const struct adapter *a, unsigned argument, unsigned parameter)
{
    LLVMValueRef value = LLVMGetOperand(a->call, argument);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(a->callee, parameter));
    LLVMAttributeRef wanted_in_memory = ir_get_attribute(a->callee, parameter + 1, "byval");
    if (attribute_of_argument(a->call, argument, "byval"))
        return wanted_in_memory ? value : ir_load(a->builder, type, value, 1);
    if (!wanted_in_memory)
        return convert(a, value, type, attribute_of_argument(a->call, argument, "signext") != NULL);
    LLVMValueRef memory = add_temporary(a, LLVMTypeOf(value), LLVMGetTypeAttributeValue(wanted_in_memory));
    LLVMBuildStore(a->builder, value, memory);
    return memory;
}

static LLVMValueRef build_call(const struct adapter *a, LLVMValueRef hidden, unsigned skipped)
{
    unsigned count = LLVMCountParams(a->callee), first = hidden != NULL;
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count + 1);
    arguments[0] = hidden;
    for (unsigned i = first; i < count; i++)
        arguments[i] = pass(a, i - first + skipped, i);
    LLVMValueRef call = ir_call(a->builder, a->callee, arguments, count);
    ir_add_attribute(call, LLVMAttributeFunctionIndex, "convergent", 0);
    for (unsigned i = 1; i <= count; i++)
        if (ir_get_attribute(a->callee, i, "byval"))
            LLVMAddCallSiteAttribute(call, i, ir_get_attribute(a->callee, i, "byval"));
    return call;
}

/* Returns false if the two cannot be reconciled. */
static bool adapt(const struct adapter *a)
{
    LLVMTypeRef wanted = LLVMTypeOf(a->call), given = LLVMGetReturnType(LLVMGlobalGetValueType(a->callee));
    int extra = (int)LLVMCountParams(a->callee) - (int)LLVMGetNumArgOperands(a->call);
    bool wants = wanted != ir_void(), gives = given != ir_void();
    LLVMValueRef result = NULL;
    if (extra == 0 && (gives || !wants)) {
        result = build_call(a, NULL, 0);
        bool is_signed = ir_get_attribute(a->callee, LLVMAttributeReturnIndex, "signext") != NULL;
        result = wants ? convert(a, result, wanted, is_signed) : NULL;
    } else if (extra == 1 && wants && !gives && ir_is(LLVMGetParam(a->callee, 0), LLVMPointerTypeKind)) {
        LLVMAttributeRef size = ir_get_attribute(a->callee, 1, "dereferenceable");
        LLVMValueRef memory =
            add_temporary(a, wanted, LLVMArrayType2(ir_int(8), size ? LLVMGetEnumAttributeValue(size) : 1));
        build_call(a, memory, 0);
        result = LLVMBuildLoad2(a->builder, wanted, memory, "");
    } else if (extra == -1 && gives && !wants && ir_is(LLVMGetOperand(a->call, 0), LLVMPointerTypeKind)) {
        ir_store(a->builder, build_call(a, NULL, 1), LLVMGetOperand(a->call, 0), 1);
    } else {
        return false;
    }
    if (result)
        LLVMReplaceAllUsesWith(a->call, result);
    LLVMInstructionEraseFromParent(a->call);
    return true;
}

static bool disagrees(LLVMValueRef call, LLVMValueRef callee)
{
    bool differs = LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee);
    for (unsigned i = 0; !differs && i < LLVMCountParams(callee); i++)
        differs = !attribute_of_argument(call, i, "byval") != !ir_get_attribute(callee, i + 1, "byval");
    return differs;
}

void packing_calls(struct packing *packing)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, packing->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            LLVMValueRef callee = ir_calls_definition(call) ? ir_callee(call) : NULL;
            if (!callee || !(is_from_ptx(function) || is_from_ptx(callee)) || !disagrees(call, callee))
                continue;
            ir_before(builder, call);
            if (adapt(&(struct adapter){packing->unit.module, builder, call, callee}))
                continue;
            g_autofree char *name = source_name(callee);
            packing_error(packing, call, "'%s' is defined with other parameters, or another result", name);
        }
}
