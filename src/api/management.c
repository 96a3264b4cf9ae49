/* NVML's queries, about the CPU's devices or else NVIDIA's cards; stand-ins/libnvidia-ml.so.1 exports them.
 * Programs ask NVML so as not to start CUDA before they fork, so nothing here opens a device. */
#include "api/api.h"
#include "runtime/support.h"

#include <cuda/nvml.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>

struct text {
    char text[48];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hardware devices[MAX_DEVICES]; /* a handle is the address of one */
static unsigned count;
static atomic_uint users;

static nvmlReturn_t start(void)
{
    HOLD(&lock);
    if (count == 0 && cpu_describe(devices) != STATUS_OK)
        return NVML_ERROR_UNKNOWN;
    while (count < MAX_DEVICES && *devices[count].name)
        count++;
    users++;
    return NVML_SUCCESS;
}

static nvmlReturn_t stop(void)
{
    HOLD(&lock);
    users -= users > 0;
    return NVML_SUCCESS;
}

static bool is_device(const struct hardware *device)
{
    size_t offset = (uintptr_t)device - (uintptr_t)devices;
    return offset % sizeof *devices == 0 && offset / sizeof *devices < count;
}

#define GIVE(pointer, ...) \
    ((pointer) ? (*(pointer) = __VA_ARGS__, NVML_SUCCESS) : NVML_ERROR_INVALID_ARGUMENT)

static nvmlReturn_t give_text(char *buffer, unsigned size, const char *text)
{
    if (!buffer)
        return NVML_ERROR_INVALID_ARGUMENT;
    return (unsigned)snprintf(buffer, size, "%s", text) < size ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

static struct text uuid_of(const struct hardware *device)
{
    struct text uuid;
    char *end = stpcpy(uuid.text, "GPU");
    for (int i = 0; i < 16; i++)
        end +=
            sprintf(end, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", device->uuid[i]);
    return uuid;
}

static nvmlPciInfo_t slot_of(const struct hardware *device)
{
    nvmlPciInfo_t slot = {.bus = (uint8_t)(device - devices)};
    snprintf(slot.busIdLegacy, sizeof slot.busIdLegacy, "0000:%02X:00.0", slot.bus);
    snprintf(slot.busId, sizeof slot.busId, "0000%s", slot.busIdLegacy);
    return slot;
}

static nvmlReturn_t find_by_index(nvmlDevice_t *found, unsigned index)
{
    return index < count ? GIVE(found, (nvmlDevice_t)&devices[index]) : NVML_ERROR_INVALID_ARGUMENT;
}

/* By its UUID, or by its slot in either spelling. */
static nvmlReturn_t find(nvmlDevice_t *found, const char *name)
{
    for (struct hardware *device = devices; name && device < devices + count; device++)
        if (strcasecmp(name, uuid_of(device).text) == 0 || strcasecmp(name, slot_of(device).busId) == 0 ||
            strcasecmp(name, slot_of(device).busIdLegacy) == 0)
            return GIVE(found, (nvmlDevice_t)device);
    return name ? NVML_ERROR_NOT_FOUND : NVML_ERROR_INVALID_ARGUMENT;
}

static nvmlMemory_t memory_of(const struct hardware *device)
{
    size_t available = cpu_backend.available();
    return (nvmlMemory_t){device->memory_bytes, available, device->memory_bytes - available};
}

static nvmlReturn_t give_versioned_memory(nvmlMemory_v2_t *to, nvmlMemory_t memory)
{
    return GIVE(to, (nvmlMemory_v2_t){to->version, memory.total, 0, memory.free, memory.used});
}

static nvmlReturn_t give_capability(int *major, int *minor)
{
    const struct limits *limits = device_limits(IMAGE_CUDA);
    return GIVE(major, limits->major) ?: GIVE(minor, limits->minor);
}

static nvmlReturn_t give_clock(unsigned *megahertz, const struct hardware *device, nvmlClockType_t kind)
{
    if (kind > NVML_CLOCK_MEM)
        return NVML_ERROR_NOT_SUPPORTED;
    return GIVE(megahertz, (kind == NVML_CLOCK_MEM ? device->memory_clock_khz : device->clock_khz) / 1000);
}

static void *cards_library;

/* The stand-in has the same name, but has this library among its own. */
static void find_cards_library(void)
{
    const char *choice = getenv("HEDDLE_DEVICE");
    void *library = choice && strcmp(choice, "cpu") == 0 ? NULL : dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    nvmlReturn_t (*begin)(void) =
        library && !dlsym(library, "cudaManagement_Init") ? dlsym(library, "nvmlInit_v2") : NULL;
    cards_library = begin && begin() == NVML_SUCCESS ? library : NULL;
}

static bool has_cards(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cards_library);
    return cards_library;
}

// NOLINTBEGIN(misc-use-internal-linkage,misc-unused-parameters)
#define ENTRY(name, parameters, arguments, ...)                              \
    EXPORT nvmlReturn_t nvml##name parameters                                \
    {                                                                        \
        if (!has_cards())                                                    \
            return __VA_ARGS__;                                              \
        __typeof__(nvml##name) *theirs = dlsym(cards_library, "nvml" #name); \
        return theirs ? theirs arguments : NVML_ERROR_FUNCTION_NOT_FOUND;    \
    }
#define EARLY ENTRY
#define PLAIN(name, parameters, arguments, ...) \
    ENTRY(name, parameters, arguments, users == 0 ? NVML_ERROR_UNINITIALIZED : (__VA_ARGS__))
#define AFTER_DEVICE(...) (device, __VA_ARGS__)
#define QUERY(name, parameters, arguments, ...)                                        \
    PLAIN(DeviceGet##name, HEDDLE_NVML_WITH_DEVICE parameters, AFTER_DEVICE arguments, \
          !is_device(about) ? NVML_ERROR_INVALID_ARGUMENT : (__VA_ARGS__))
#define about ((const struct hardware *)device)
#include <cuda/tables/nvml_calls.def>

EXPORT const char *nvmlErrorString(nvmlReturn_t result)
{
    switch (result) {
    case NVML_SUCCESS: return "Success";
    case NVML_ERROR_UNINITIALIZED: return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT: return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
    case NVML_ERROR_NOT_FOUND: return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE: return "Insufficient Size";
    default: return "Unknown Error";
    }
}

// NOLINTEND(misc-use-internal-linkage,misc-unused-parameters)
