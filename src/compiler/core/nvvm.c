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
