/* Launching kernels, and asking about them. */
#include "api/kernels.h"

#include "api/arrays.h"
#include "common/log.h"
#include "runtime/graph/dispatch.h"

/* Declares `found`, the kernel that a host function stands for. */
#define FIND(stub)          \
    struct function *found; \
    TRY(module_find_function(&found, stub))

static enum status launch_stub(const void *function, const struct launch_config *config, void **arguments,
                               cudaStream_t stream)
{
    struct stream *target;
    TRY(api_find_stream(&target, stream));
    /* A stream brings its context. Only the driver API lets that be another device's. */
    REQUIRE(context_device(target->handle.context) == device_current() || caller.is_driver,
            InvalidResourceHandle);
    IN_CONTEXT(target->handle.context);
    FIND(function);
    TRY(api_refresh_references());
    return dispatch_launch(found, config, arguments, target);
}

enum status api_LaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    struct launch_config config = {
        {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, false};
    return launch_stub(function, &config, arguments, stream);
}

enum status api_LaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
{
    struct launch_config config = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, true};
    return launch_stub(function, &config, arguments, stream);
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
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = found->kernel->shared_bytes,
        .constSizeBytes = constant_bytes(found->image),
        .maxThreadsPerBlock = footprint.max_threads,
        .localSizeBytes = footprint.local_bytes,
        .numRegs = footprint.registers,
        .ptxVersion = (int)function_architecture(found), /* CUB seeks it in __CUDA_ARCH_LIST__ */
        .binaryVersion = limits->major * 10 + limits->minor,
        .maxDynamicSharedSizeBytes = function_max_dynamic_shared_bytes(found),
        .preferredShmemCarveout = function_carveout(found),
    };
    return STATUS_OK;
}

enum status api_set_attribute(struct attributes *attributes, const struct function *function,
                              enum cudaFuncAttribute attribute, int value)
{
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        REQUIRE(value >= 0 && value <= function_shared_bytes_left(function), InvalidValue);
        attributes->dynamic_shared_limit = value;
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        REQUIRE(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
                InvalidValue);
        attributes->carveout = value;
    } else if (attribute >= cudaFuncAttributeRequiredClusterWidth &&
               attribute <= cudaFuncAttributeRequiredClusterDepth && value > 1) {
        log_always("clusters of blocks are not supported");
        return STATUS_InvalidClusterSize;
    } else { /* the rest only matter to a launch with clusters, which is refused */
        REQUIRE(attribute > cudaFuncAttributeClusterDimMustBeSet && attribute < cudaFuncAttributeMax &&
                    value >= 0,
                InvalidValue);
    }
    return STATUS_OK;
}

enum status api_FuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
    FIND(function);
    TRY(api_set_attribute(&found->own, found, attribute, value));
    function_share_attributes(found);
    return STATUS_OK;
}

enum status api_find_parameter(size_t *offset, size_t *bytes, const struct image *image,
                               const struct image_kernel *kernel, size_t index)
{
    REQUIRE(index < kernel->parameter_count, InvalidValue);
    const struct image_parameter *parameter = &image->parameters[kernel->first_parameter + index];
    if (bytes)
        *bytes = parameter->size;
    RETURN_THROUGH(offset, parameter->offset);
}

enum status api_FuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *bytes)
{
    FIND(function);
    return api_find_parameter(offset, bytes, found->image, found->kernel, index);
}

enum status api_FuncGetName(const char **name, const void *function)
{
    FIND(function);
    RETURN_THROUGH(name, found->name);
}

enum status api_OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags)
{
    REQUIRE(threads > 0 && flags <= cudaOccupancyDisableCachingOverride, InvalidValue);
    FIND(function);
    REQUIRE(blocks, InvalidValue);
    return function_occupancy(blocks, found, threads, shared_bytes);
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
    REQUIRE(blocks > 0 && threads > 0 && blocks <= function_blocks_by_threads(found, threads), InvalidValue);
    int share = function_limits(found)->processor_shared_bytes / blocks - function_fixed_shared_bytes(found);
    RETURN_THROUGH(shared_bytes, MAX(0, MIN(share, function_max_dynamic_shared_bytes(found))));
}
