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
