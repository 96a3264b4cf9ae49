/* Choosing and describing the device. There is one, so it has no peers. */
#include "api/api.h"

#include <musa/musart_version.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char bus_id[] = "0000:00:00.0";

enum status api_check_device(int device)
{
    return device == 0 ? STATUS_OK : STATUS_InvalidDevice;
}

enum status api_GetDeviceCount(int *count)
{
    REQUIRE(count, InvalidValue);
    *count = 0;
    TRY(device_open());
    RETURN_THROUGH(count, 1);
}

enum status api_GetDevice(int *device)
{
    RETURN_THROUGH(device, 0);
}

enum status api_SetDevice(int device)
{
    return api_check_device(device);
}

enum status api_InitDevice(int device, unsigned device_flags, unsigned flags)
{
    TRY(api_check_device(device));
    REQUIRE(flags <= cudaInitDeviceFlagsAreValid, InvalidValue);
    return flags ? api_SetDeviceFlags(device_flags) : STATUS_OK;
}

enum status api_ChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    REQUIRE(wanted, InvalidValue);
    return api_GetDevice(device);
}

enum status api_SetValidDevices(int *devices, int count)
{
    REQUIRE(count >= 0 && (devices || count == 0), InvalidValue);
    for (int i = 0; i < count; i++)
        TRY(api_check_device(devices[i]));
    return STATUS_OK;
}

enum status api_GetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    REQUIRE(properties, InvalidValue);
    TRY(api_check_device(device));
    const struct hardware *about = device_hardware();
    const struct limits *limits = device_limits(caller.dialect);
    *properties = (struct cudaDeviceProp){
        .totalGlobalMem = about->memory_bytes,
#define ATTRIBUTE(name, number, field, value) .field = value,
#include <cuda/tables/attributes.def>
#undef ATTRIBUTE
    };
    memcpy(properties->name, about->name, sizeof properties->name);
    XXH128_hash_t uuid = XXH3_128bits(about->name, strlen(about->name));
    memcpy(&properties->uuid, &uuid, sizeof properties->uuid);
    return STATUS_OK;
}

enum status api_DeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    REQUIRE(value, InvalidValue);
    TRY(api_check_device(device));
    const struct hardware *about = device_hardware();
    const struct limits *limits = device_limits(caller.dialect);
    switch ((int)attribute) {
#define ATTRIBUTE(name, number, field, expression) \
    case number: *value = expression; return STATUS_OK;
#include <cuda/tables/attributes.def>
#undef ATTRIBUTE
    default: return STATUS_InvalidValue;
    }
}

enum status api_DeviceGetPCIBusId(char *text, int length, int device)
{
    REQUIRE(text && length > 0, InvalidValue);
    TRY(api_check_device(device));
    return snprintf(text, length, "%s", bus_id) < length ? STATUS_OK : STATUS_InvalidValue;
}

/* The domain and the function may be left out, so any spelling with only zeros is ours. */
enum status api_DeviceGetByPCIBusId(int *device, const char *text)
{
    REQUIRE(text && strchr(text, ':'), InvalidValue);
    REQUIRE(text[strspn(text, bus_id)] == '\0', InvalidDevice);
    return api_GetDevice(device);
}

enum status api_SetDeviceFlags(unsigned flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    REQUIRE(flags <= cudaDeviceMask && (schedule & (schedule - 1)) == 0, InvalidValue);
    device_set(SETTING_FLAGS, flags);
    return STATUS_OK;
}

enum status api_GetDeviceFlags(unsigned *flags)
{
    RETURN_THROUGH(flags, device_setting(SETTING_FLAGS) | cudaDeviceMapHost);
}

enum status api_DeviceSynchronize(void)
{
    return device_synchronise();
}

enum status api_DeviceReset(void)
{
    return device_reset();
}

enum status api_DeviceSetLimit(enum cudaLimit limit, size_t value)
{
    REQUIRE((unsigned)limit <= cudaLimitPersistingL2CacheSize, InvalidValue);
    REQUIRE(limit != cudaLimitStackSize || value <= 512 * KIB, InvalidValue);
    REQUIRE(limit != cudaLimitMallocHeapSize || value <= device_hardware()->memory_bytes, MemoryAllocation);
    device_set((enum setting)limit, value);
    return STATUS_OK;
}

enum status api_DeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    REQUIRE((unsigned)limit <= cudaLimitPersistingL2CacheSize, InvalidValue);
    RETURN_THROUGH(value, device_setting((enum setting)limit));
}

enum status api_RuntimeGetVersion(int *version)
{
    RETURN_THROUGH(version, caller.dialect == IMAGE_MUSA ? MUSART_VERSION : CUDART_VERSION);
}

enum status api_DriverGetVersion(int *version)
{
    return api_RuntimeGetVersion(version);
}

enum status api_DeviceCanAccessPeer(int *can, int device, int peer)
{
    TRY(api_check_device(device));
    TRY(api_check_device(peer));
    RETURN_THROUGH(can, false);
}

enum status api_DeviceEnablePeerAccess(int peer, unsigned flags)
{
    REQUIRE(flags == 0, InvalidValue);
    TRY(api_check_device(peer));
    return STATUS_PeerAccessUnsupported;
}

enum status api_DeviceDisablePeerAccess(int peer)
{
    TRY(api_check_device(peer));
    return STATUS_PeerAccessNotEnabled;
}

enum status api_DeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device, int peer)
{
    (void)attribute, (void)device, (void)peer;
    return value ? STATUS_InvalidDevice : STATUS_InvalidValue;
}
