/* Launching kernels, and asking about them. */
#include "api/api.h"
#include "common/abi.h"
#include "runtime/launch.h"

/* Declares `found`, the kernel that a host function stands for. */
#define FIND(stub)          \
    struct function *found; \
    TRY(module_find_function(&found, stub))

enum status api_LaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    FIND(function);
    struct stream *target;
    TRY(api_find_stream(&target, stream));
    struct shape shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
    return launch(found, &shape, arguments, target);
}

static size_t constant_bytes(const struct image *image)
{
    size_t bytes = 0;
    for (size_t i = 0; i < image->variable_count; i++)
        bytes += image->variables[i].space == IMAGE_CONSTANT ? image->variables[i].size : 0;
    return bytes;
}

enum status api_FuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function)
{
    REQUIRE(attributes, InvalidValue);
    FIND(function);
    const struct limits *limits = function_limits(found);
    struct footprint footprint;
    TRY(function_footprint(&footprint, found));
    int capability = limits->major * 10 + limits->minor;
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = found->kernel->shared_bytes,
        .constSizeBytes = constant_bytes(found->image),
        .maxThreadsPerBlock = footprint.max_threads,
        .localSizeBytes = footprint.local_bytes,
        .numRegs = footprint.registers,
        .ptxVersion = MIN(found->image->header->architecture, capability),
        .binaryVersion = capability,
        .maxDynamicSharedSizeBytes = function_max_dynamic_shared_bytes(found),
        .preferredShmemCarveout = found->carveout,
    };
    return STATUS_OK;
}

static int shared_bytes_left(const struct function *function)
{
    return function_limits(function)->shared_bytes_on_request - (int)function->kernel->shared_bytes;
}

enum status api_FuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
    FIND(function);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        REQUIRE(value >= 0 && value <= shared_bytes_left(found), InvalidValue);
        found->dynamic_shared_limit = value;
    } else {
        REQUIRE(attribute == cudaFuncAttributePreferredSharedMemoryCarveout, InvalidValue);
        REQUIRE(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
                InvalidValue);
        found->carveout = value;
    }
    return STATUS_OK;
}

enum status api_FuncGetName(const char **name, const void *function)
{
    FIND(function);
    RETURN_THROUGH(name, found->name);
}

/* Occupancy follows from the limits that the device reports, as programs check one against the other. */
static int blocks_by_threads(const struct function *function, int threads)
{
    const struct limits *limits = function_limits(function);
    if (threads > function_max_threads(function))
        return 0;
    return MIN(limits->processor_blocks, limits->processor_threads / roundup(threads, ABI_WARP_SIZE));
}

static int fixed_shared_bytes(const struct function *function)
{
    return function_limits(function)->processor_shared_bytes - shared_bytes_left(function);
}

enum status api_OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags)
{
    REQUIRE(threads > 0 && flags <= cudaOccupancyDisableCachingOverride, InvalidValue);
    FIND(function);
    if (shared_bytes > (size_t)function_max_dynamic_shared_bytes(found))
        RETURN_THROUGH(blocks, 0);
    REQUIRE(blocks, InvalidValue);
    if (backend->occupancy)
        return backend->occupancy(blocks, found->program, found->kernel, threads, shared_bytes);
    int each = MAX(1, fixed_shared_bytes(found) + (int)shared_bytes);
    RETURN_THROUGH(blocks, MIN(blocks_by_threads(found, threads),
                               function_limits(found)->processor_shared_bytes / each));
}

enum status api_OccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads,
                                                          size_t shared_bytes)
{
    return api_OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes,
                                                                  cudaOccupancyDefault);
}

enum status api_OccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *function, int blocks,
                                                      int threads)
{
    FIND(function);
    REQUIRE(blocks > 0 && threads > 0 && blocks <= blocks_by_threads(found, threads), InvalidValue);
    int share = function_limits(found)->processor_shared_bytes / blocks - fixed_shared_bytes(found);
    RETURN_THROUGH(shared_bytes, MAX(0, MIN(share, function_max_dynamic_shared_bytes(found))));
}
