/* Calls that tune a GPU and cannot change a result. Each is checked, and kept if it can be read back. */
#include "api/api.h"
#include "runtime/memory.h"
#include "runtime/module.h"

/* The device can reach the host's ordinary memory, so hints may name that too. */
static enum status check_range(const void *pointer, size_t bytes)
{
    struct allocation known;
    REQUIRE(pointer && bytes, InvalidValue);
    if (memory_find(pointer, &known))
        REQUIRE(allocation_is_managed(&known) && allocation_holds(&known, pointer, bytes), InvalidValue);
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

static enum status check_stream(cudaStream_t stream)
{
    return api_find_stream(&(struct stream *){0}, stream);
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
    if (!backend->prefetch || !can_migrate(pointer))
        return STATUS_OK;
    return backend->prefetch(found->queue, pointer, bytes, place_of(location));
}

enum status api_MemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy, InvalidValue);
    bool has_place = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if (has_place)
        TRY(check_location(location));
    TRY(check_range(pointer, bytes));
    if (!backend->advise || !can_migrate(pointer))
        return STATUS_OK;
    return backend->advise(pointer, bytes, advice, has_place ? place_of(location) : THE_HOST);
}

enum status api_StreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
            InvalidValue);
    TRY(check_stream(stream));
    return check_range(pointer, MAX(bytes, 1));
}

enum status api_StreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    REQUIRE(value && (attribute == cudaStreamAttributeAccessPolicyWindow ||
                      attribute == cudaStreamAttributeSynchronizationPolicy),
            InvalidValue);
    return check_stream(stream);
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
