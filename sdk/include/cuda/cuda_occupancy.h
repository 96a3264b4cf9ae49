/* The occupancy calculator: how many blocks fit a multiprocessor, from a description of the device and of the
 * kernel. It calls nothing, so it serves for devices that are not there, and in kernels. Valid as C and C++.
 */
#ifndef __cuda_occupancy_h__
#define __cuda_occupancy_h__

#include <limits.h>
#include <stddef.h>
#include <string.h>

#ifdef __HEDDLE__
#define __OCC_INLINE __attribute__((host, device)) inline
#else
#define __OCC_INLINE inline
#endif

typedef enum cudaOccError_enum {
    CUDA_OCC_SUCCESS,
    CUDA_OCC_ERROR_INVALID_INPUT,
    CUDA_OCC_ERROR_UNKNOWN_DEVICE
} cudaOccError;

typedef enum cudaOccPartitionedGCConfig_enum {
    PARTITIONED_GC_OFF,
    PARTITIONED_GC_ON,
    PARTITIONED_GC_ON_STRICT
} cudaOccPartitionedGCConfig;

typedef enum cudaOccFuncShmemConfig_enum {
    FUNC_SHMEM_LIMIT_DEFAULT,
    FUNC_SHMEM_LIMIT_OPTIN
} cudaOccFuncShmemConfig;

typedef enum cudaOccCacheConfig_enum {
    CACHE_PREFER_NONE,
    CACHE_PREFER_SHARED,
    CACHE_PREFER_L1,
    CACHE_PREFER_EQUAL
} cudaOccCacheConfig;

typedef enum cudaOccCarveoutConfig_enum {
    SHAREDMEM_CARVEOUT_DEFAULT = -1,
    SHAREDMEM_CARVEOUT_MAX_L1 = 0,
    SHAREDMEM_CARVEOUT_HALF = 50,
    SHAREDMEM_CARVEOUT_MAX_SHARED = 100
} cudaOccCarveoutConfig;

typedef enum cudaOccLimitingFactor_enum {
    OCC_LIMIT_WARPS = 1,
    OCC_LIMIT_REGISTERS = 2,
    OCC_LIMIT_SHARED_MEMORY = 4,
    OCC_LIMIT_BLOCKS = 8,
    OCC_LIMIT_BARRIERS = 16,
    OCC_LIMIT_VIRTUAL_RESOURCES = 32
} cudaOccLimitingFactor;

typedef struct cudaOccDeviceProp {
    int computeMajor, computeMinor, maxThreadsPerBlock, maxThreadsPerMultiprocessor;
    int regsPerBlock, regsPerMultiprocessor, warpSize;
    size_t sharedMemPerBlock, sharedMemPerMultiprocessor;
    int numSms;
    size_t sharedMemPerBlockOptin, reservedSharedMemPerBlock;
#ifdef __cplusplus
    __OCC_INLINE cudaOccDeviceProp()
    {
        __builtin_memset((void *)this, 0, sizeof *this);
    }
    template <class Properties> __OCC_INLINE cudaOccDeviceProp(const Properties &device)
    {
        computeMajor = device.major;
        computeMinor = device.minor;
        maxThreadsPerBlock = device.maxThreadsPerBlock;
        maxThreadsPerMultiprocessor = device.maxThreadsPerMultiProcessor;
        regsPerBlock = device.regsPerBlock;
        regsPerMultiprocessor = device.regsPerMultiprocessor;
        warpSize = device.warpSize;
        sharedMemPerBlock = device.sharedMemPerBlock;
        sharedMemPerMultiprocessor = device.sharedMemPerMultiprocessor;
        numSms = device.multiProcessorCount;
        sharedMemPerBlockOptin = device.sharedMemPerBlockOptin;
        reservedSharedMemPerBlock = device.reservedSharedMemPerBlock;
    }
#endif
} cudaOccDeviceProp;

typedef struct cudaOccFuncAttributes {
    int maxThreadsPerBlock, numRegs;
    size_t sharedSizeBytes;
    cudaOccPartitionedGCConfig partitionedGCConfig;
    cudaOccFuncShmemConfig shmemLimitConfig;
    size_t maxDynamicSharedSizeBytes;
    int numBlockBarriers, virtualResourceCount;
#ifdef __cplusplus
    __OCC_INLINE cudaOccFuncAttributes()
    {
        __builtin_memset((void *)this, 0, sizeof *this);
    }
    template <class Attributes> __OCC_INLINE cudaOccFuncAttributes(const Attributes &kernel)
    {
        *this = cudaOccFuncAttributes();
        maxThreadsPerBlock = kernel.maxThreadsPerBlock;
        numRegs = kernel.numRegs;
        sharedSizeBytes = kernel.sharedSizeBytes;
        shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        maxDynamicSharedSizeBytes = kernel.maxDynamicSharedSizeBytes;
        numBlockBarriers = 1;
    }
#endif
} cudaOccFuncAttributes;

typedef struct cudaOccDeviceState {
    cudaOccCacheConfig cacheConfig;
    int carveoutConfig;
#ifdef __cplusplus
    __OCC_INLINE cudaOccDeviceState()
        : cacheConfig(CACHE_PREFER_NONE), carveoutConfig(SHAREDMEM_CARVEOUT_DEFAULT)
    {
    }
#endif
} cudaOccDeviceState;

typedef struct cudaOccResult {
    int activeBlocksPerMultiprocessor;
    unsigned limitingFactors;
    int blockLimitRegs, blockLimitSharedMem, blockLimitWarps, blockLimitBlocks, blockLimitBarriers;
    int blockLimitVirtual, allocatedRegistersPerBlock;
    size_t allocatedSharedMemPerBlock;
    cudaOccPartitionedGCConfig partitionedGCConfig;
} cudaOccResult;

/* Programs use these five too. */
static __OCC_INLINE int __occMin(int a, int b)
{
    return a < b ? a : b;
}

static __OCC_INLINE int __occDivideRoundUp(int number, int unit)
{
    return (number + unit - 1) / unit;
}

static __OCC_INLINE int __occRoundUp(int number, int unit)
{
    return __occDivideRoundUp(number, unit) * unit;
}

static __OCC_INLINE cudaOccError cudaOccSMemAllocationGranularity(int *bytes, const cudaOccDeviceProp *device)
{
    *bytes = device->computeMajor < 8 ? 256 : 128;
    return CUDA_OCC_SUCCESS;
}

static __OCC_INLINE cudaOccError cudaOccMaxBlocksPerMultiprocessor(int *blocks,
                                                                   const cudaOccDeviceProp *device)
{
    int capability = 10 * device->computeMajor + device->computeMinor;
    if (capability == 89 || capability == 101 || capability >= 110)
        *blocks = 24;
    else
        *blocks = capability == 75 || (capability > 80 && capability < 89) ? 16 : 32;
    return CUDA_OCC_SUCCESS;
}

/* A warp's registers come in lots of 256, all from one quarter of the multiprocessor. */
static __OCC_INLINE void __heddle_limit_by_registers(cudaOccResult *result, const cudaOccDeviceProp *device,
                                                     int registers, int warps)
{
    int each = __occRoundUp(registers * device->warpSize, 256);
    result->allocatedRegistersPerBlock = each * warps;
    if (registers > 256 || each * __occRoundUp(warps, 4) > device->regsPerBlock)
        result->blockLimitRegs = 0;
    else
        result->blockLimitRegs = each ? device->regsPerMultiprocessor / 4 / each * 4 / warps : INT_MAX;
}

/* Shared memory is carved out of the cache, in one of a few sizes. This is the first that holds `bytes`. */
static __OCC_INLINE size_t __heddle_carve_out(const cudaOccDeviceProp *device, size_t bytes)
{
    size_t size = device->computeMajor == 7 && device->computeMinor == 5 ? 32 : bytes ? 8 : 0;
    while (size << 10 < bytes)
        size += size < 64 ? size : size == 64 ? 36 : 32;
    return size << 10 < device->sharedMemPerMultiprocessor ? size << 10 : device->sharedMemPerMultiprocessor;
}

static __OCC_INLINE size_t __heddle_preferred_shared_bytes(const cudaOccDeviceProp *device,
                                                           const cudaOccDeviceState *state)
{
    int percent = state->carveoutConfig;
    if (percent == SHAREDMEM_CARVEOUT_DEFAULT)
        percent = state->cacheConfig == CACHE_PREFER_L1      ? 0
                  : state->cacheConfig == CACHE_PREFER_EQUAL ? 50
                                                             : 100;
    return __heddle_carve_out(device, device->sharedMemPerMultiprocessor * (size_t)percent / 100);
}

static __OCC_INLINE size_t __heddle_most_dynamic_bytes(const cudaOccDeviceProp *device,
                                                       const cudaOccFuncAttributes *kernel)
{
    int opts_in = kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN;
    size_t all = opts_in ? device->sharedMemPerBlockOptin : device->sharedMemPerBlock;
    size_t left = all > kernel->sharedSizeBytes ? all - kernel->sharedSizeBytes : 0;
    return opts_in && kernel->maxDynamicSharedSizeBytes < left ? kernel->maxDynamicSharedSizeBytes : left;
}

static __OCC_INLINE void __heddle_limit_by_shared_memory(cudaOccResult *result,
                                                         const cudaOccDeviceProp *device,
                                                         const cudaOccFuncAttributes *kernel,
                                                         const cudaOccDeviceState *state,
                                                         size_t dynamic_bytes)
{
    int unit;
    size_t each = kernel->sharedSizeBytes + device->reservedSharedMemPerBlock + dynamic_bytes;
    size_t all = __heddle_preferred_shared_bytes(device, state);
    cudaOccSMemAllocationGranularity(&unit, device);
    result->allocatedSharedMemPerBlock = each = (each + (size_t)unit - 1) / (size_t)unit * (size_t)unit;
    if (dynamic_bytes > __heddle_most_dynamic_bytes(device, kernel))
        result->blockLimitSharedMem = 0;
    else if (each == 0)
        result->blockLimitSharedMem = INT_MAX;
    else
        result->blockLimitSharedMem = (int)((all < each ? __heddle_carve_out(device, each) : all) / each);
}

/* From Hopper on, the blocks of a multiprocessor share its barriers. */
static __OCC_INLINE int __heddle_limit_by_barriers(const cudaOccDeviceProp *device, int barriers, int blocks)
{
    return device->computeMajor < 9 || barriers <= 0 ? INT_MAX : (blocks == 32 ? 64 : blocks) / barriers;
}

static __OCC_INLINE void __heddle_choose_limit(cudaOccResult *result)
{
    /* In the order of cudaOccLimitingFactor. */
    const int limits[] = {result->blockLimitWarps, result->blockLimitRegs, result->blockLimitSharedMem,
                          result->blockLimitBlocks, result->blockLimitBarriers};
    int least = INT_MAX;
    for (int i = 0; i < 5; i++)
        least = __occMin(least, limits[i]);
    result->activeBlocksPerMultiprocessor = least;
    result->limitingFactors = 0;
    for (int i = 0; i < 5; i++)
        result->limitingFactors |= limits[i] == least ? 1u << i : 0;
}

static __OCC_INLINE int __heddle_describes_launch(const cudaOccDeviceProp *device,
                                                  const cudaOccFuncAttributes *kernel,
                                                  const cudaOccDeviceState *state)
{
    return device && kernel && state && device->maxThreadsPerBlock > 0 &&
           device->maxThreadsPerMultiprocessor > 0 && device->regsPerBlock > 0 &&
           device->regsPerMultiprocessor > 0 && device->warpSize > 0 && device->sharedMemPerBlock > 0 &&
           device->sharedMemPerMultiprocessor > 0 && device->numSms > 0 && kernel->maxThreadsPerBlock > 0 &&
           kernel->numRegs >= 0 && state->carveoutConfig >= -1 && state->carveoutConfig <= 100;
}

static __OCC_INLINE cudaOccError cudaOccMaxActiveBlocksPerMultiprocessor(cudaOccResult *result,
                                                                         const cudaOccDeviceProp *device,
                                                                         const cudaOccFuncAttributes *kernel,
                                                                         const cudaOccDeviceState *state,
                                                                         int threads, size_t dynamic_bytes)
{
    if (!result || threads <= 0 || !__heddle_describes_launch(device, kernel, state))
        return CUDA_OCC_ERROR_INVALID_INPUT;
    int warps = __occDivideRoundUp(threads, device->warpSize);
    result->blockLimitWarps = threads > device->maxThreadsPerBlock
                                  ? 0
                                  : device->maxThreadsPerMultiprocessor / device->warpSize / warps;
    __heddle_limit_by_registers(result, device, kernel->numRegs, warps);
    __heddle_limit_by_shared_memory(result, device, kernel, state, dynamic_bytes);
    cudaOccMaxBlocksPerMultiprocessor(&result->blockLimitBlocks, device);
    result->blockLimitBarriers =
        __heddle_limit_by_barriers(device, kernel->numBlockBarriers, result->blockLimitBlocks);
    result->blockLimitVirtual = INT_MAX;
    result->partitionedGCConfig = PARTITIONED_GC_OFF;
    __heddle_choose_limit(result);
    return CUDA_OCC_SUCCESS;
}

static __OCC_INLINE cudaOccError cudaOccAvailableDynamicSMemPerBlock(size_t *bytes,
                                                                     const cudaOccDeviceProp *device,
                                                                     const cudaOccFuncAttributes *kernel,
                                                                     const cudaOccDeviceState *state,
                                                                     int blocks, int threads)
{
    cudaOccResult result;
    if (!bytes || blocks <= 0 ||
        cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, kernel, state, threads, 0) ||
        result.activeBlocksPerMultiprocessor < blocks)
        return CUDA_OCC_ERROR_INVALID_INPUT;
    int unit;
    cudaOccSMemAllocationGranularity(&unit, device);
    size_t all =
        blocks == 1 ? device->sharedMemPerMultiprocessor : __heddle_preferred_shared_bytes(device, state);
    size_t share = all / (size_t)blocks / (size_t)unit * (size_t)unit;
    size_t fixed = kernel->sharedSizeBytes; /* NVIDIA's calculator leaves out the reserved part too */
    size_t left = share > fixed ? share - fixed : 0, most = __heddle_most_dynamic_bytes(device, kernel);
    *bytes = left < most ? left : most;
    return CUDA_OCC_SUCCESS;
}

/* The search for the best size of block goes down a warp at a time, and keeps the first of equals. */
struct __heddle_block_search {
    const cudaOccDeviceProp *device;
    const cudaOccFuncAttributes *kernel;
    const cudaOccDeviceState *state;
    int *grid, *block;
    int threads, most_active;
};

static __OCC_INLINE int __heddle_begin_search(struct __heddle_block_search *search)
{
    if (!search->grid || !search->block ||
        !__heddle_describes_launch(search->device, search->kernel, search->state))
        return 0;
    *search->grid = *search->block = 0;
    search->threads = __occMin(search->device->maxThreadsPerBlock, search->kernel->maxThreadsPerBlock);
    return 1;
}

static __OCC_INLINE void __heddle_try_block(struct __heddle_block_search *search, size_t dynamic_bytes)
{
    cudaOccResult result;
    int threads = search->threads, warp = search->device->warpSize;
    search->threads = (threads - 1) / warp * warp;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, search->device, search->kernel, search->state,
                                                threads, dynamic_bytes) ||
        result.activeBlocksPerMultiprocessor * threads <= search->most_active)
        return;
    search->most_active = result.activeBlocksPerMultiprocessor * threads;
    *search->grid = result.activeBlocksPerMultiprocessor * search->device->numSms;
    *search->block = threads;
}

static __OCC_INLINE cudaOccError cudaOccMaxPotentialOccupancyBlockSize(
    int *grid, int *block, const cudaOccDeviceProp *device, const cudaOccFuncAttributes *kernel,
    const cudaOccDeviceState *state, size_t (*bytes_for)(int), size_t dynamic_bytes)
{
    struct __heddle_block_search search = {device, kernel, state, grid, block, 0, 0};
    if (!__heddle_begin_search(&search))
        return CUDA_OCC_ERROR_INVALID_INPUT;
    while (search.threads > 0)
        __heddle_try_block(&search, bytes_for ? bytes_for(search.threads) : dynamic_bytes);
    return CUDA_OCC_SUCCESS;
}

#ifdef __cplusplus
static __OCC_INLINE cudaOccError cudaOccMaxPotentialOccupancyBlockSize(int *grid, int *block,
                                                                       const cudaOccDeviceProp *device,
                                                                       const cudaOccFuncAttributes *kernel,
                                                                       const cudaOccDeviceState *state,
                                                                       size_t dynamic_bytes = 0)
{
    return cudaOccMaxPotentialOccupancyBlockSize(grid, block, device, kernel, state, NULL, dynamic_bytes);
}

template <class BytesFor>
static __OCC_INLINE cudaOccError cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(
    int *grid, int *block, const cudaOccDeviceProp *device, const cudaOccFuncAttributes *kernel,
    const cudaOccDeviceState *state, BytesFor bytes_for)
{
    __heddle_block_search search = {device, kernel, state, grid, block, 0, 0};
    if (!__heddle_begin_search(&search))
        return CUDA_OCC_ERROR_INVALID_INPUT;
    while (search.threads > 0)
        __heddle_try_block(&search, bytes_for(search.threads));
    return CUDA_OCC_SUCCESS;
}
#endif

#endif
