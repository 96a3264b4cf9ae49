#include "compiler/core/nvvm.h"

#include <string.h>

static unsigned kind_of_note(LLVMValueRef global, const char *note)
{
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(global), note, strlen(note));
}

void add_note(LLVMValueRef global, const char *note)
{
    LLVMGlobalSetMetadata(global, kind_of_note(global, note),
                          LLVMMDNodeInContext2(LLVMGetValueContext(global), NULL, 0));
}

bool has_note(LLVMValueRef global, const char *note)
{
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    unsigned kind = kind_of_note(global, note);
    bool found = false;
    for (unsigned i = 0; i < count; i++)
        found |= LLVMValueMetadataEntriesGetKind(entries, i) == kind;
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

bool is_declared_constant(LLVMValueRef global)
{
    return has_note(global, CONSTANT_NOTE);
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
