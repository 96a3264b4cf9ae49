#include "runtime/nvidia/cards.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <stdatomic.h>

/* The driver numbers attributes as the runtime API does. */
enum attribute {
#define ATTRIBUTE(name, number, field, value) ATTRIBUTE_##name = number,
#include <cuda/tables/attributes.def>
#undef ATTRIBUTE
};

enum { TURING = 75, SCHEDULING_FLAGS = 7 };

static struct card {
    int handle;
    struct limits limits;
} cards[MAX_DEVICES];

static struct context *_Atomic contexts[MAX_CONTEXTS];
static atomic_uint resets[MAX_CONTEXTS];

static int count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int ask(int handle, enum attribute attribute)
{
    int value = 0;
    driver.DeviceGetAttribute(&value, attribute, handle);
    return value;
}

#define ASK(name) ask(handle, ATTRIBUTE_##name)

static bool is_recent(int handle)
{
    int major = ASK(ComputeCapabilityMajor), minor = ASK(ComputeCapabilityMinor);
    bool recent = major * 10 + minor >= TURING;
    if (!recent)
        log_always("NVIDIA card %d has capability %d.%d, and Heddle needs 7.5 (Turing) or later", handle,
                   major, minor);
    return recent;
}

static void admit(int ordinal)
{
    int handle;
    if (count < MAX_DEVICES && !driver.DeviceGet(&handle, ordinal) && is_recent(handle))
        cards[count++].handle = handle;
}

/* As in CUDA_VISIBLE_DEVICES, which the driver has applied already, the list ends at its first bad entry. */
static void admit_listed(const char *list, int present)
{
    uint64_t seen = 0;
    for (char *end = NULL;; list = end + 1) {
        long ordinal = strtol(list, &end, 10);
        if (end == list || ordinal < 0 || ordinal >= MIN(present, 64) || seen >> ordinal & 1)
            return;
        seen |= UINT64_C(1) << ordinal;
        admit((int)ordinal);
        if (*end != ',')
            return;
    }
}

enum status nvidia_find(bool quietly)
{
    TRY(driver_open(quietly));
    int present = 0;
    TRY(driver.DeviceGetCount(&present));
    const char *list = getenv("MUSA_VISIBLE_DEVICES");
    if (list)
        admit_listed(list, present);
    for (int ordinal = 0; !list && ordinal < present; ordinal++)
        admit(ordinal);
    if (list && count == 0)
        log_always("the NVIDIA driver finds no card among MUSA_VISIBLE_DEVICES=%s", list);
    return count > 0 ? STATUS_OK : STATUS_NoDevice;
}

static struct limits limits_of(int handle)
{
    return (struct limits){
        .major = ASK(ComputeCapabilityMajor),
        .minor = ASK(ComputeCapabilityMinor),
        .warp_size = ASK(WarpSize),
        .threads = ASK(MaxThreadsPerBlock),
        .block = {ASK(MaxBlockDimX), ASK(MaxBlockDimY), ASK(MaxBlockDimZ)},
        .grid = {ASK(MaxGridDimX), ASK(MaxGridDimY), ASK(MaxGridDimZ)},
        .registers = ASK(MaxRegistersPerBlock),
        .shared_bytes = ASK(MaxSharedMemoryPerBlock),
        .shared_bytes_on_request = ASK(MaxSharedMemoryPerBlockOptin),
        .processor_threads = ASK(MaxThreadsPerMultiProcessor),
        .processor_blocks = ASK(MaxBlocksPerMultiprocessor),
        .processor_shared_bytes = ASK(MaxSharedMemoryPerMultiprocessor),
    };
}

enum status cards_open(struct hardware *about)
{
    for (struct card *card = cards; card < cards + count; card++, about++) {
        card->limits = limits_of(card->handle);
        about->processors = ask(card->handle, ATTRIBUTE_MultiProcessorCount);
        about->limits = &card->limits;
        TRY(driver.DeviceGetName(about->name, sizeof about->name, card->handle));
        TRY(driver.DeviceGetUuid(about->uuid, card->handle));
        TRY(driver.DeviceTotalMem(&about->memory_bytes, card->handle));
    }
    return STATUS_OK;
}

bool card_attribute(int device, int number, int *value)
{
    switch (number) {
    /* The card has these, and Heddle does not. */
    case ATTRIBUTE_CooperativeMultiDeviceLaunch:
    case ATTRIBUTE_ClusterLaunch:
    case ATTRIBUTE_SparseCudaArraySupported:
    case ATTRIBUTE_DeferredMappingCudaArraySupported:
    case ATTRIBUTE_TimelineSemaphoreInteropSupported:
    case ATTRIBUTE_MemoryPoolSupportedHandleTypes: return false;
    default: return !driver.DeviceGetAttribute(value, number, cards[device].handle);
    }
}

static enum status find_context(struct context **context, int number)
{
    *context = contexts[number];
    if (*context)
        return STATUS_OK;
    REQUIRE(number == context_device(number), ContextIsDestroyed);
    HOLD(&lock);
    *context = contexts[number];
    if (!*context)
        TRY(driver.DevicePrimaryCtxRetain(context, card_handle(number)));
    contexts[number] = *context;
    return STATUS_OK;
}

enum status card_enter(int context)
{
    struct context *found;
    TRY(find_context(&found, context));
    return driver.CtxSetCurrent(found);
}

int card_handle(int device)
{
    return cards[device].handle;
}

unsigned card_resets(int context)
{
    return resets[context];
}

enum status card_begin_context(unsigned flags)
{
    struct context *made;
    TRY(driver.CtxCreate(&made, flags & SCHEDULING_FLAGS, card_handle(device_current())));
    contexts[context_current()] = made;
    return driver.CtxPopCurrent(&made);
}

/* A primary one holds the memory of the device's pools and graphs, so it lasts until the reset. */
void card_end_context(void)
{
    int context = context_current();
    if (context == device_current())
        return;
    driver.CtxDestroy(atomic_exchange(&contexts[context], NULL));
    resets[context]++;
}

void card_reset(void)
{
    int device = device_current();
    HOLD(&lock);
    driver.DevicePrimaryCtxReset(card_handle(device));
    contexts[device] = NULL;
    resets[device]++;
}

enum status card_apply(int setting, size_t value)
{
    if (setting == SETTING_FLAGS)
        return driver.DevicePrimaryCtxSetFlags(card_handle(device_current()), value & SCHEDULING_FLAGS);
    TRY(card_enter(context_current()));
    return setting == SETTING_CACHE_PREFERENCE ? driver.CtxSetCacheConfig((int)value)
                                               : driver.CtxSetLimit(setting, value);
}

enum status card_link_attribute(int *value, int number, int device, int peer)
{
    return driver.DeviceGetP2PAttribute(value, number, card_handle(device), card_handle(peer));
}

enum status card_link(int peer, bool enable)
{
    struct context *other;
    TRY(find_context(&other, peer));
    TRY(card_enter(context_current()));
    return enable ? driver.CtxEnablePeerAccess(other, 0) : driver.CtxDisablePeerAccess(other);
}
