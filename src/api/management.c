/* NVML's queries, about the CPU's devices; stand-ins/libnvidia-ml.so.1 exports them. Programs ask NVML so as
 * not to start CUDA before they fork, so nothing here opens a device. */
#include "api/api.h"
#include "runtime/support.h"

#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>

enum result {
    SUCCESS = 0,
    UNINITIALISED = 1,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE = 7,
    UNKNOWN = 999
};

struct memory {
    unsigned long long total, free, used;
};

struct versioned_memory {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

struct pci_slot {
    char short_text[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char text[32];
};

struct text {
    char text[48];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hardware devices[MAX_DEVICES]; /* a handle is the address of one */
static unsigned count;
static atomic_uint users;

static enum result start(void)
{
    HOLD(&lock);
    if (count == 0 && cpu_describe(devices) != STATUS_OK)
        return UNKNOWN;
    while (count < MAX_DEVICES && *devices[count].name)
        count++;
    users++;
    return SUCCESS;
}

static enum result stop(void)
{
    HOLD(&lock);
    users -= users > 0;
    return SUCCESS;
}

static bool is_device(const struct hardware *device)
{
    size_t offset = (uintptr_t)device - (uintptr_t)devices;
    return offset % sizeof *devices == 0 && offset / sizeof *devices < count;
}

#define GIVE(pointer, ...) ((pointer) ? (*(pointer) = __VA_ARGS__, SUCCESS) : INVALID_ARGUMENT)

static enum result give_text(char *buffer, unsigned size, const char *text)
{
    if (!buffer)
        return INVALID_ARGUMENT;
    return (unsigned)snprintf(buffer, size, "%s", text) < size ? SUCCESS : INSUFFICIENT_SIZE;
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

static struct pci_slot slot_of(const struct hardware *device)
{
    struct pci_slot slot = {.bus = (uint8_t)(device - devices)};
    snprintf(slot.short_text, sizeof slot.short_text, "0000:%02X:00.0", slot.bus);
    snprintf(slot.text, sizeof slot.text, "0000%s", slot.short_text);
    return slot;
}

/* By its UUID, or by its slot in either spelling. */
static enum result find(struct hardware **found, const char *name)
{
    for (struct hardware *device = devices; name && device < devices + count; device++)
        if (strcasecmp(name, uuid_of(device).text) == 0 || strcasecmp(name, slot_of(device).text) == 0 ||
            strcasecmp(name, slot_of(device).short_text) == 0)
            return GIVE(found, device);
    return name ? NOT_FOUND : INVALID_ARGUMENT;
}

static struct memory memory_of(const struct hardware *device)
{
    size_t available = cpu_backend.available();
    return (struct memory){device->memory_bytes, available, device->memory_bytes - available};
}

static enum result give_versioned_memory(struct versioned_memory *to, struct memory memory)
{
    return GIVE(to, (struct versioned_memory){to->version, memory.total, 0, memory.free, memory.used});
}

static enum result give_capability(int *major, int *minor)
{
    const struct limits *limits = device_limits(IMAGE_CUDA);
    return GIVE(major, limits->major) ?: GIVE(minor, limits->minor);
}

static enum result give_clock(unsigned *megahertz, const struct hardware *device, unsigned kind)
{
    enum { MEMORY_CLOCK = 2 };
    if (kind > MEMORY_CLOCK)
        return NOT_SUPPORTED;
    return GIVE(megahertz, (kind == MEMORY_CLOCK ? device->memory_clock_khz : device->clock_khz) / 1000);
}

// NOLINTBEGIN(misc-use-internal-linkage,misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define EARLY(name, parameters, ...)                    \
    EXPORT enum result cudaManagement_##name parameters \
    {                                                   \
        return __VA_ARGS__;                             \
    }
#define PLAIN(name, parameters, ...) EARLY(name, parameters, users == 0 ? UNINITIALISED : (__VA_ARGS__))
#define WITH_DEVICE(...) (const struct hardware *device, __VA_ARGS__)
#define DEVICE(name, parameters, ...) \
    PLAIN(DeviceGet##name, WITH_DEVICE parameters, !is_device(device) ? INVALID_ARGUMENT : (__VA_ARGS__))
#define UNMEASURED(name) DEVICE(name, (...), NOT_SUPPORTED)
#include "api/management.def"

EXPORT const char *cudaManagement_ErrorString(enum result result)
{
    switch (result) {
    case SUCCESS: return "Success";
    case UNINITIALISED: return "Uninitialized";
    case INVALID_ARGUMENT: return "Invalid Argument";
    case NOT_SUPPORTED: return "Not Supported";
    case NOT_FOUND: return "Not Found";
    case INSUFFICIENT_SIZE: return "Insufficient Size";
    default: return "Unknown Error";
    }
}

// NOLINTEND(misc-use-internal-linkage,misc-unused-parameters)
