/* Passes objects that have a destructor or a copy constructor of their own by address, as C++'s ABI says.
 *
 * For NVPTX, clang constructs such an argument in the caller, gives the callee a copy of its bytes, and then
 * destroys the first. So a callee that moves from its parameter causes a double free, and an object that
 * points into itself falls apart. The caller always has a temporary, so the copy need only be left out. */
#include "compiler/image/packing.h"
#include "compiler/ir.h"

#include <string.h>

static void note_type(GHashTable *types, LLVMValueRef object)
{
    if (LLVMIsAAllocaInst(object))
        g_hash_table_add(types, LLVMGetAllocatedType(object));
}

/* Clang calls no member that is trivial. To take another type for one of these does no harm. */
static GHashTable *find_types(LLVMModuleRef module)
{
    GHashTable *types = g_hash_table_new(NULL, NULL);
    g_autoptr(GRegex) special =
        g_regex_new("D[12](B\\w+)?Ev|C[12](B\\w+)?E(R[VK]*|O)N?S", G_REGEX_RAW, 0, NULL);
    EACH_FUNCTION (function, module) {
        if (!g_regex_match(special, ir_name(function), 0, NULL))
            continue;
        EACH_USE (use, function)
            if (ir_callee(LLVMGetUser(use)) == function && LLVMCountParams(function) > 0)
                note_type(types, LLVMGetOperand(LLVMGetUser(use), 0));
    }
    return types;
}

static void pass_by_address(GHashTable *types, LLVMValueRef function_or_call, LLVMTypeRef signature)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 1; i <= LLVMCountParamTypes(signature); i++) {
        LLVMAttributeRef by_value = LLVMIsAFunction(function_or_call)
                                        ? LLVMGetEnumAttributeAtIndex(function_or_call, i, kind)
                                        : LLVMGetCallSiteEnumAttribute(function_or_call, i, kind);
        if (by_value && g_hash_table_contains(types, LLVMGetTypeAttributeValue(by_value)))
            ir_remove_attribute(function_or_call, i, "byval");
    }
}

void packing_objects(struct packing *packing)
{
    g_autoptr(GHashTable) types = find_types(packing->module);
    if (g_hash_table_size(types) == 0)
        return;
    EACH_FUNCTION (function, packing->module) {
        if (LLVMGetFunctionCallConv(function) != LLVMPTXKernelCallConv)
            pass_by_address(types, function, LLVMGlobalGetValueType(function));
        EACH_INSTRUCTION_OF (call, function)
            if (LLVMIsACallInst(call) && LLVMGetInstructionCallConv(call) != LLVMPTXKernelCallConv)
                pass_by_address(types, call, LLVMGetCalledFunctionType(call));
    }
}
