/* Asks the runtime about each device. */
#include "cli/device.h"

#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>

/* MUSA's types are CUDA's, renamed. */
cudaError_t musaGetDeviceCount(int *count);
cudaError_t musaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t musaDriverGetVersion(int *version);
cudaError_t musaRuntimeGetVersion(int *version);

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        cli_fail(EXIT_FAILURE, "cannot query the devices: %s", cudaGetErrorString(status));
}

static void write_version(char text[static VERSION_SIZE], enum device_api api, cudaError_t (*get)(int *))
{
    int version = 0;
    check(get(&version));
    if (api == DEVICE_MUSA)
        snprintf(text, VERSION_SIZE, "%d.%d.%d", version / 10000, version / 100 % 100, version % 100);
    else
        snprintf(text, VERSION_SIZE, "%d.%d", version / 1000, version % 100 / 10);
}

static void write_uuid(char *text, const cudaUUID_t *uuid)
{
    for (int i = 0; i < 16; i++)
        text += sprintf(text, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "",
                        (unsigned char)uuid->bytes[i]);
}

static struct device describe(enum device_api api, int index)
{
    struct device device = {.index = index};
    bool musa = api == DEVICE_MUSA;
    check((musa ? musaGetDeviceProperties : cudaGetDeviceProperties)(&device.properties, index));
    write_version(device.driver_version, api, musa ? musaDriverGetVersion : cudaDriverGetVersion);
    write_version(device.runtime_version, api, musa ? musaRuntimeGetVersion : cudaRuntimeGetVersion);
    check(cudaSetDevice(index));
    check(cudaMemGetInfo(&device.free_bytes, &device.total_bytes));
    device.used_bytes = device.total_bytes - device.free_bytes;

    const struct cudaDeviceProp *properties = &device.properties;
    write_uuid(device.uuid, &properties->uuid);
    snprintf(device.capability, sizeof device.capability, "%d.%d", properties->major, properties->minor);
    snprintf(device.bus_id, sizeof device.bus_id, "%08X:%02X:%02X.0", properties->pciDomainID,
             properties->pciBusID, properties->pciDeviceID);
    return device;
}

GArray *device_list(enum device_api api)
{
    int count = 0;
    check(api == DEVICE_MUSA ? musaGetDeviceCount(&count) : cudaGetDeviceCount(&count));
    check(count ? cudaSuccess : cudaErrorNoDevice);
    GArray *devices = g_array_new(false, false, sizeof(struct device));
    for (int index = 0; index < count; index++) {
        struct device device = describe(api, index);
        g_array_append_val(devices, device);
    }
    return devices;
}

static const struct device *find(const GArray *devices, const char *id)
{
    guint64 index = 0;
    if (g_ascii_string_to_unsigned(id, 10, 0, devices->len - 1, &index, NULL))
        return &g_array_index(devices, struct device, index);
    const char *uuid = g_str_has_prefix(id, "GPU-") ? id + strlen("GPU-") : id;
    EACH_DEVICE (device, devices)
        if (g_ascii_strcasecmp(uuid, device->uuid) == 0 || g_ascii_strcasecmp(id, device->bus_id) == 0)
            return device;
    cli_fail(EXIT_USAGE, "there is no device '%s'; %s -L lists them", id, g_get_prgname());
}

GArray *device_select(enum device_api api, const char *wanted)
{
    if (!wanted || !*wanted)
        return device_list(api);
    g_autoptr(GArray) devices = device_list(api);
    g_auto(GStrv) ids = g_strsplit(wanted, ",", -1);
    GArray *chosen = g_array_new(false, false, sizeof(struct device));
    for (char **id = ids; *id; id++)
        g_array_append_vals(chosen, find(devices, *id), 1);
    return chosen;
}
