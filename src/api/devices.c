/* Choosing and describing devices, and letting them reach each other. */
#include "api/contexts.h"
#include "runtime/graph/capture.h"

#include <musa/musart_version.h>
#include <stdio.h>

enum status api_check_device(int device)
{
    return device >= 0 && device < device_count() ? STATUS_OK : STATUS_InvalidDevice;
}

enum status api_GetDeviceCount(int *count)
{
    REQUIRE(count, InvalidValue);
    *count = 0;
    TRY(device_open());
    RETURN_THROUGH(count, device_count());
}

enum status api_GetDevice(int *device)
{
    RETURN_THROUGH(device, device_current());
}

enum status api_SetDevice(int device)
{
    TRY(api_check_device(device));
    return contexts_use_primary(device);
}

enum status api_InitDevice(int device, unsigned device_flags, unsigned flags)
{
    TRY(api_check_device(device));
    if (!(flags & cudaInitDeviceFlagsAreValid))
        return STATUS_OK;
    TRY(contexts_check_flags(device_flags));
    ON_DEVICE(device);
    return device_set(SETTING_FLAGS, device_flags);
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
    ON_DEVICE(device);
    const struct hardware *about = device_hardware();
    const struct limits *limits = device_limits(caller.dialect);
    *properties = (struct cudaDeviceProp){
        .totalGlobalMem = about->memory_bytes,
#define ATTRIBUTE(name, number, field, value) .field = device_attribute(number, value),
#include <cuda/tables/attributes.def>
#undef ATTRIBUTE
    };
    memcpy(properties->name, about->name, sizeof properties->name);
    memcpy(&properties->uuid, about->uuid, sizeof properties->uuid);
    return STATUS_OK;
}

enum status api_DeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    REQUIRE(value, InvalidValue);
    TRY(api_check_device(device));
    ON_DEVICE(device);
    const struct hardware *about = device_hardware();
    const struct limits *limits = device_limits(caller.dialect);
    switch ((int)attribute) {
#define ATTRIBUTE(name, number, field, expression) \
    case number: *value = (int)device_attribute(number, expression); return STATUS_OK;
#include <cuda/tables/attributes.def>
#undef ATTRIBUTE
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR:
    case cudaDevAttrMemSyncDomainCount: RETURN_THROUGH(value, (int)device_attribute(attribute, 1));
    default: /* features that Heddle lacks */
        REQUIRE(attribute > 0 && attribute < cudaDevAttrMax, InvalidValue);
        RETURN_THROUGH(value, 0);
    }
}

struct slot {
    unsigned domain, bus, device;
};

static struct slot slot_of(int device)
{
    ON_DEVICE(device);
    return (struct slot){device_attribute(cudaDevAttrPciDomainId, 0),
                         device_attribute(cudaDevAttrPciBusId, device),
                         device_attribute(cudaDevAttrPciDeviceId, 0)};
}

enum status api_DeviceGetPCIBusId(char *text, int length, int device)
{
    REQUIRE(text && length > 0, InvalidValue);
    TRY(api_check_device(device));
    struct slot slot = slot_of(device);
    int needed = snprintf(text, length, "%04X:%02X:%02X.0", slot.domain, slot.bus, slot.device);
    return needed < length ? STATUS_OK : STATUS_InvalidValue;
}

/* The domain and the function may be left out. */
enum status api_DeviceGetByPCIBusId(int *device, const char *text)
{
    REQUIRE(text && strchr(text, ':'), InvalidValue);
    struct slot wanted = {0};
    char *end = NULL;
    wanted.device = strtoul(text, &end, 16);
    while (*end == ':')
        wanted = (struct slot){wanted.bus, wanted.device, strtoul(end + 1, &end, 16)};
    for (int i = 0; i < device_count() && end[strspn(end, ".0")] == '\0'; i++) {
        struct slot slot = slot_of(i);
        if (memcmp(&slot, &wanted, sizeof slot) == 0)
            RETURN_THROUGH(device, i);
    }
    return STATUS_InvalidDevice;
}

enum status api_SetDeviceFlags(unsigned flags)
{
    REQUIRE(!contexts_is_created(), IncompatibleDriverContext);
    TRY(api_InitDevice(device_current(), flags, cudaInitDeviceFlagsAreValid));
    return contexts_use_primary(device_current());
}

enum status api_GetDeviceFlags(unsigned *flags)
{
    RETURN_THROUGH(flags, contexts_flags());
}

enum status api_DeviceSynchronize(void)
{
    TRY(capture_check_device_wait());
    return device_synchronise();
}

/* A context that the program created is its own to end. */
enum status api_DeviceReset(void)
{
    return contexts_is_created() ? STATUS_OK : contexts_reset(device_current());
}

/* What a card grants of what is asked. */
static enum status fit_limit(size_t *value, enum cudaLimit limit)
{
    enum { LEAST_PENDING_LAUNCHES = 32, MAX_FETCH_BYTES = 128 };
    const struct hardware *about = device_hardware();
    size_t asked = *value, bytes = MIN(asked, about->memory_bytes);
    switch (limit) {
    case cudaLimitStackSize:
        REQUIRE(asked <= 512 * KIB, InvalidValue);
        RETURN_THROUGH(value, roundup(asked, 16));
    case cudaLimitPrintfFifoSize: RETURN_THROUGH(value, roundup(MAX(bytes, 512 * KIB), 256));
    case cudaLimitMallocHeapSize: RETURN_THROUGH(value, roundup(MAX(bytes, 4 * MIB), 64 * KIB));
    case cudaLimitDevRuntimeSyncDepth: return STATUS_OK;
    case cudaLimitDevRuntimePendingLaunchCount: RETURN_THROUGH(value, MAX(asked, LEAST_PENDING_LAUNCHES));
    case cudaLimitMaxL2FetchGranularity: return asked <= MAX_FETCH_BYTES ? STATUS_OK : STATUS_InvalidValue;
    case cudaLimitPersistingL2CacheSize:
        return asked <= about->memory_bytes ? STATUS_OK : STATUS_InvalidValue;
    }
    return STATUS_InvalidValue;
}

enum status api_DeviceSetLimit(enum cudaLimit limit, size_t value)
{
    TRY(fit_limit(&value, limit));
    return device_set((enum setting)limit, value);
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

enum status api_DeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device, int peer)
{
    REQUIRE(value, InvalidValue);
    TRY(api_check_device(device));
    TRY(api_check_device(peer));
    REQUIRE(device != peer, InvalidDevice);
    return backend->link_attribute(value, attribute, device, peer);
}

enum status api_DeviceCanAccessPeer(int *can, int device, int peer)
{
    TRY(api_check_device(device));
    if (device == peer)
        RETURN_THROUGH(can, false);
    return api_DeviceGetP2PAttribute(can, cudaDevP2PAttrAccessSupported, device, peer);
}

enum status api_DeviceEnablePeerAccess(int peer, unsigned flags)
{
    REQUIRE(flags == 0, InvalidValue);
    TRY(api_check_device(peer));
    return contexts_link(peer, flags, true);
}

enum status api_DeviceDisablePeerAccess(int peer)
{
    TRY(api_check_device(peer));
    return contexts_link(peer, 0, false);
}
