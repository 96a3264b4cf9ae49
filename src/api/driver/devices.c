/* What the driver API says of a device. */
#include "api/driver/driver.h"

#include <stdio.h>

#define DESCRIBE(device)         \
    struct cudaDeviceProp about; \
    TRY(api_GetDeviceProperties(&about, device))

enum status devices_get(CUdevice *device, int ordinal)
{
    TRY(api_check_device(ordinal));
    RETURN_THROUGH(device, ordinal);
}

enum status devices_name(char *name, int size, CUdevice device)
{
    REQUIRE(name && size > 0, InvalidValue);
    DESCRIBE(device);
    snprintf(name, size, "%s", about.name);
    return STATUS_OK;
}

enum status devices_uuid(CUuuid *uuid, CUdevice device)
{
    DESCRIBE(device);
    RETURN_THROUGH(uuid, about.uuid);
}

enum status devices_memory(size_t *bytes, CUdevice device)
{
    DESCRIBE(device);
    RETURN_THROUGH(bytes, about.totalGlobalMem);
}

enum status devices_capability(int *major, int *minor, CUdevice device)
{
    TRY(api_DeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device));
    return api_DeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
}

enum status devices_set_flags(CUdevice device, unsigned flags)
{
    REQUIRE(!(flags & CU_CTX_MAP_HOST), InvalidValue);
    return api_InitDevice(device, flags, cudaInitDeviceFlagsAreValid);
}

static enum status find_context(int *number, CUcontext context)
{
    *number = contexts_number(context ? context : contexts_current());
    return *number >= 0 ? STATUS_OK : STATUS_DeviceUninitialized;
}

enum status devices_of_context(CUdevice *device, CUcontext context)
{
    int number;
    TRY(find_context(&number, context));
    IN_CONTEXT(number);
    RETURN_THROUGH(device, device_current());
}

enum status devices_synchronise(CUcontext context)
{
    int number;
    TRY(find_context(&number, context));
    IN_CONTEXT(number);
    TRY(device_check());
    return api_DeviceSynchronize();
}

enum status devices_link(CUcontext peer, unsigned flags, bool enable)
{
    int number = contexts_number(peer);
    REQUIRE(number >= 0, DeviceUninitialized);
    return contexts_link(number, flags, enable);
}

enum status devices_affinity(int *is_supported, CUexecAffinityType type, CUdevice device)
{
    TRY(api_check_device(device));
    REQUIRE(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT, InvalidValue);
    RETURN_THROUGH(is_supported, false);
}

enum status devices_state(CUdevice device, unsigned *flags, int *is_active)
{
    TRY(api_check_device(device));
    REQUIRE(flags, InvalidValue);
    ON_DEVICE(device);
    *flags = device_setting(SETTING_FLAGS) & ~CU_CTX_MAP_HOST;
    RETURN_THROUGH(is_active, contexts_is_active(device));
}

/* The other flags are settled when a context begins. */
enum status devices_set_context_flags(unsigned flags)
{
    TRY(contexts_check_flags(flags));
    return device_set(SETTING_FLAGS,
                      (device_setting(SETTING_FLAGS) & ~CU_CTX_SYNC_MEMOPS) | (flags & CU_CTX_SYNC_MEMOPS));
}

enum status devices_context_id(unsigned long long *id, CUcontext context)
{
    int number;
    TRY(find_context(&number, context));
    RETURN_THROUGH(id, contexts_id(number));
}

/* That of the oldest calls that work in it: the ones with 64-bit sizes. */
enum status devices_context_version(unsigned *version, CUcontext context)
{
    TRY(find_context(&(int){0}, context));
    RETURN_THROUGH(version, 3020);
}
