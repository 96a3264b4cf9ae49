/* Calls that the vendors have removed and that programs still make, in terms of their successors. */
#include "api/api.h"

enum status api_ThreadSynchronize(void)
{
    return api_DeviceSynchronize();
}

enum status api_ThreadExit(void)
{
    return api_DeviceReset();
}

enum status api_ThreadSetLimit(enum cudaLimit limit, size_t value)
{
    return api_DeviceSetLimit(limit, value);
}

enum status api_ThreadGetLimit(size_t *value, enum cudaLimit limit)
{
    return api_DeviceGetLimit(value, limit);
}

enum status api_ThreadSetCacheConfig(enum cudaFuncCache preference)
{
    return api_DeviceSetCacheConfig(preference);
}

enum status api_ThreadGetCacheConfig(enum cudaFuncCache *preference)
{
    return api_DeviceGetCacheConfig(preference);
}

static struct cudaMemLocation location_of(int device)
{
    return (struct cudaMemLocation){
        device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

enum status api_MemPrefetchAsync_v1(const void *pointer, size_t bytes, int device, cudaStream_t stream)
{
    return api_MemPrefetchAsync(pointer, bytes, location_of(device), 0, stream);
}

enum status api_MemAdvise_v1(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice, int device)
{
    return api_MemAdvise(pointer, bytes, advice, location_of(device));
}
