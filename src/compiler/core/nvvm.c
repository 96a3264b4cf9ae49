#include "compiler/core/nvvm.h"

#include <string.h>

bool is_declared_constant(LLVMValueRef global)
{
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    unsigned kind =
        LLVMGetMDKindIDInContext(LLVMGetValueContext(global), CONSTANT_NOTE, strlen(CONSTANT_NOTE));
    bool found = false;
    for (unsigned i = 0; i < count; i++)
        found |= LLVMValueMetadataEntriesGetKind(entries, i) == kind;
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

void declare_constant(LLVMValueRef global)
{
    LLVMGlobalSetMetadata(global,
                          LLVMGetMDKindIDInContext(ir_context(), CONSTANT_NOTE, strlen(CONSTANT_NOTE)),
                          LLVMMDNodeInContext2(ir_context(), NULL, 0));
}

bool is_indirect_call(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && !ir_callee(instruction) && !assembly_of(instruction);
}

bool is_callee(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return LLVMIsACallInst(user) && use == LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1);
}

bool has_address_taken(LLVMValueRef function)
{
    EACH_USE (use, function)
        if (!is_callee(use))
            return true;
    return false;
}
