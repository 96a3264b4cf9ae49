/* Calls that tune a GPU and cannot change a result. Each is checked, and kept if it can be read back. */
#include "api/api.h"
#include "runtime/advice.h"
#include "runtime/graph/capture.h"
#include "runtime/memory.h"
#include "runtime/module.h"

/* Hints may name the host's ordinary memory too, if the device says that it can reach that. */
static enum status check_range(const void *pointer, size_t bytes)
{
    struct allocation known;
    REQUIRE(pointer && bytes, InvalidValue);
    if (memory_find(pointer, &known))
        REQUIRE(allocation_is_managed(&known) && allocation_holds(&known, pointer, bytes), InvalidValue);
    else
        REQUIRE(device_attribute(cudaDevAttrPageableMemoryAccess, device_hardware()->shares_host_memory),
                InvalidValue);
    return STATUS_OK;
}

static enum status check_location(struct cudaMemLocation location)
{
    REQUIRE(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent,
            InvalidValue);
    return location.type == cudaMemLocationTypeDevice ? api_check_device(location.id) : STATUS_OK;
}

static int place_of(struct cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeDevice ? location.id : THE_HOST;
}

static bool can_migrate(const void *pointer)
{
    struct allocation known;
    return memory_find(pointer, &known) && known.kind == MEMORY_MANAGED;
}

static enum status note(const void *pointer, size_t bytes, enum topic topic, unsigned removed, unsigned added)
{
    struct allocation known;
    return memory_find(pointer, &known) ? advice_change(&known, pointer, bytes, topic, removed, added)
                                        : STATUS_OK;
}

static enum status check_function(const void *function)
{
    return module_find_function(&(struct function *){0}, function);
}

enum status api_MemPrefetchAsync(const void *pointer, size_t bytes, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    REQUIRE(flags == 0, InvalidValue);
    TRY(check_location(location));
    TRY(check_range(pointer, bytes));
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    if (capture_concerns(found))
        return capture_refuse(found);
    TRY(note(pointer, bytes, TOPIC_PREFETCHED, ~0U, advice_place(place_of(location))));
    if (!backend->prefetch || !can_migrate(pointer))
        return STATUS_OK;
    return backend->prefetch(found->queue, pointer, bytes, place_of(location));
}

/* Whether `firsts` cuts `count` items into runs, none of them empty. */
static bool are_runs(const size_t *firsts, size_t run_count, size_t count)
{
    for (size_t i = 1; i < run_count; i++)
        if (firsts[i] <= firsts[i - 1])
            return false;
    return run_count > 0 && firsts[0] == 0 && firsts[run_count - 1] < count;
}

/* The whole batch is checked first, so that a bad entry leaves no range moved. */
enum status api_MemPrefetchBatchAsync(void **pointers, size_t *bytes, size_t count,
                                      struct cudaMemLocation *locations, size_t *firsts,
                                      size_t location_count, unsigned long long flags, cudaStream_t stream)
{
    REQUIRE(pointers && bytes && locations && firsts && flags == 0 && are_runs(firsts, location_count, count),
            InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    REQUIRE(found->kind != QUEUE_LEGACY, InvalidValue);
    for (size_t i = 0; i < location_count; i++)
        TRY(check_location(locations[i]));
    for (size_t i = 0; i < count; i++)
        TRY(check_range(pointers[i], bytes[i]));
    for (size_t i = 0, next = 0; i < count; i++) {
        next += next < location_count && firsts[next] == i;
        TRY(api_MemPrefetchAsync(pointers[i], bytes[i], locations[next - 1], 0, stream));
    }
    return STATUS_OK;
}

enum status api_MemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy, InvalidValue);
    bool has_place = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if (has_place)
        TRY(check_location(location));
    TRY(check_range(pointer, bytes));
    /* Each topic has one advice that sets it, and then one that unsets it. */
    enum topic topic = (advice - cudaMemAdviseSetReadMostly) / 2;
    int place = has_place ? place_of(location) : THE_HOST;
    TRY(note(pointer, bytes, topic, topic == TOPIC_ACCESSED_BY ? advice_place(place) : ~0U,
             advice % 2 ? advice_place(place) : 0));
    if (!backend->advise || !can_migrate(pointer))
        return STATUS_OK;
    return backend->advise(pointer, bytes, advice, place);
}

/* Removes the first of a set of places, and returns its number. */
static int take_place(unsigned *places)
{
    if (!*places)
        return cudaInvalidDeviceId;
    int first = __builtin_ctz(*places);
    *places &= *places - 1;
    return first == MAX_DEVICES ? cudaCpuDeviceId : first;
}

enum status api_MemRangeGetAttribute(void *data, size_t data_bytes, enum cudaMemRangeAttribute attribute,
                                     const void *pointer, size_t bytes)
{
    static const enum topic topics[] = {TOPIC_READ_MOSTLY, TOPIC_PREFERRED, TOPIC_ACCESSED_BY,
                                        TOPIC_PREFETCHED,  TOPIC_PREFERRED, TOPIC_PREFERRED,
                                        TOPIC_PREFETCHED,  TOPIC_PREFETCHED};
    struct allocation known;
    size_t count = attribute == cudaMemRangeAttributeAccessedBy ? MAX(data_bytes / sizeof(int), 1) : 1;
    REQUIRE(data && data_bytes == count * sizeof(int) && (unsigned)attribute - 1 < COUNT_OF(topics),
            InvalidValue);
    TRY(check_range(pointer, bytes));
    REQUIRE(memory_find(pointer, &known), InvalidValue);
    unsigned places = advice_common(&known, pointer, bytes, topics[attribute - 1]);
    int *values = data;
    if (attribute == cudaMemRangeAttributeReadMostly)
        RETURN_THROUGH(values, places != 0);
    if (attribute == cudaMemRangeAttributePreferredLocationType ||
        attribute == cudaMemRangeAttributeLastPrefetchLocationType)
        RETURN_THROUGH(values, !places                            ? cudaMemLocationTypeInvalid
                               : places == advice_place(THE_HOST) ? cudaMemLocationTypeHost
                                                                  : cudaMemLocationTypeDevice);
    for (size_t i = 0; i < count; i++)
        values[i] = take_place(&places);
    return STATUS_OK;
}

enum status api_MemRangeGetAttributes(void **data, size_t *data_bytes, enum cudaMemRangeAttribute *attributes,
                                      size_t count, const void *pointer, size_t bytes)
{
    REQUIRE(data && data_bytes && attributes, InvalidValue);
    for (size_t i = 0; i < count; i++)
        TRY(api_MemRangeGetAttribute(data[i], data_bytes[i], attributes[i], pointer, bytes));
    return STATUS_OK;
}

enum status api_StreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
            InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    REQUIRE(flags != cudaMemAttachSingle || found->kind != QUEUE_LEGACY, InvalidValue);
    struct allocation known;
    if (memory_find(pointer, &known))
        REQUIRE(pointer == known.start && (bytes == 0 || bytes == known.bytes), InvalidValue);
    return check_range(pointer, MAX(bytes, 1));
}

enum status api_FuncSetCacheConfig(const void *function, enum cudaFuncCache preference)
{
    REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual, InvalidValue);
    return check_function(function);
}

enum status api_FuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig banks)
{
    REQUIRE((unsigned)banks <= cudaSharedMemBankSizeEightByte, InvalidValue);
    return check_function(function);
}

enum status api_DeviceSetCacheConfig(enum cudaFuncCache preference)
{
    REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual, InvalidValue);
    return device_set(SETTING_CACHE_PREFERENCE, preference);
}

enum status api_DeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    RETURN_THROUGH(preference, device_setting(SETTING_CACHE_PREFERENCE));
}

/* Banks have been four bytes wide, whatever is asked, since capability 5.0. */
enum status api_DeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
    return (unsigned)banks <= cudaSharedMemBankSizeEightByte ? STATUS_OK : STATUS_InvalidValue;
}

enum status api_DeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    RETURN_THROUGH(banks, cudaSharedMemBankSizeFourByte);
}

enum status api_CtxResetPersistingL2Cache(void)
{
    return STATUS_OK;
}

enum status api_ProfilerStart(void)
{
    return STATUS_OK;
}

enum status api_ProfilerStop(void)
{
    return STATUS_OK;
}
