/* What C++ code expects of its run-time library: the vtable entries of functions that cannot be called. */
#include "common/abi.h"

#include <heddle/device/primitives.h>

void __cxa_pure_virtual(void) // NOLINT(misc-use-internal-linkage)
{
    __heddle_fault(ABI_FAULT_BAD_CALL);
}

void __cxa_deleted_virtual(void) // NOLINT(misc-use-internal-linkage)
{
    __heddle_fault(ABI_FAULT_BAD_CALL);
}
