#include "runtime/cpu/host_pointers.h"

#include "common/log.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/services.h"
#include "runtime/device.h"

/* What lies between the device's allocations is forgiven, as a card forgives it. */
bool is_host_pointer(const void *address, const struct allocation *allocation)
{
    if (allocation)
        return context_device(allocation->context) != device_current() &&
               !allocation_is_reachable(allocation);
    return !device_hardware()->shares_host_memory && !protection_is_near(address) &&
           !services_heap_holds(address);
}

void host_pointers_check(const void *address, const char *access)
{
    USE_LIBRARY; /* at whose end the fault takes effect */
    struct allocation allocation;
    bool is_known = memory_find(address, &allocation);
    if (!is_host_pointer(address, is_known ? &allocation : NULL) || !runner_set_fault(STATUS_IllegalAddress))
        return;
    if (is_known)
        log_always("%s to the memory of device %d, but device %d has no peer access to that", access,
                   context_device(allocation.context), device_current());
    else
        log_always("%s to %p, which is not device memory. Pass memory from cudaMalloc, cudaMallocManaged or "
                   "cudaMallocHost",
                   access, address);
}

void *host_pointers_reach(const struct heddle_patch *patch)
{
    host_pointers_check(patch->start, "a call of a library follows a pointer");
    return (void *)patch->start;
}
