/* Finds the string literals whose addresses may outlive a launch, as `__FILE__` does in a record of an error.
 * The host may copy from such an address, or give it to another kernel, so it must be the device's memory.
 *
 * The code is not optimised yet, so the address is followed through calls, and through the slots in which
 * clang keeps parameters and local pointers. */
#include "compiler/image/packing.h"

static bool escapes(GHashTable *seen, LLVMValueRef address);

/* `place` holds the address. */
static bool escapes_from(GHashTable *seen, LLVMValueRef place)
{
    if (LLVMIsAGetElementPtrInst(place)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(place);
        const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
        return !name || !g_str_has_prefix(name, "printf_args");
    }
    if (!LLVMIsAAllocaInst(place))
        return true;
    if (!g_hash_table_add(seen, place))
        return false;
    EACH_USE (use, place) {
        LLVMValueRef user = LLVMGetUser(use);
        bool only_fills =
            ir_calls(user, "llvm.lifetime") || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != place);
        if (LLVMIsALoadInst(user) ? escapes(seen, user) : !only_fills)
            return true;
    }
    return false;
}

/* A function that is only declared is the device library's, which keeps no pointer. */
static bool escapes_in_call(GHashTable *seen, LLVMValueRef call, LLVMValueRef address)
{
    LLVMValueRef callee = ir_callee(call);
    if (!callee || LLVMIsDeclaration(callee))
        return !callee;
    for (unsigned i = 0; i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); i++)
        if (LLVMGetOperand(call, i) == address && escapes(seen, LLVMGetParam(callee, i)))
            return true;
    return false;
}

static bool escapes_by_return(GHashTable *seen, LLVMValueRef function)
{
    EACH_USE (use, function)
        if (ir_callee(LLVMGetUser(use)) != function || escapes(seen, LLVMGetUser(use)))
            return true;
    return false;
}

static bool escapes_through(GHashTable *seen, LLVMValueRef user, LLVMValueRef address)
{
    if (LLVMIsAConstant(user))
        return !LLVMIsAConstantExpr(user) || escapes(seen, user);
    switch (ir_opcode(user)) {
    case LLVMLoad:
    case LLVMICmp: return false;
    case LLVMStore: return LLVMGetOperand(user, 0) == address && escapes_from(seen, LLVMGetOperand(user, 1));
    case LLVMCall: return escapes_in_call(seen, user, address);
    case LLVMRet: return escapes_by_return(seen, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMSelect:
    case LLVMPHI: return escapes(seen, user);
    default: return true;
    }
}

static bool escapes(GHashTable *seen, LLVMValueRef address)
{
    if (!g_hash_table_add(seen, address))
        return false;
    EACH_USE (use, address)
        if (escapes_through(seen, LLVMGetUser(use), address))
            return true;
    return false;
}

bool packing_is_escaping_literal(LLVMValueRef global)
{
    LLVMValueRef text = LLVMGetInitializer(global);
    if (LLVMGetLinkage(global) != LLVMPrivateLinkage || !text || !LLVMIsAConstantDataArray(text) ||
        !LLVMIsConstantString(text))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return escapes(seen, global);
}
