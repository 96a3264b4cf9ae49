/* Launching a module's kernels, and asking about them. */
#include "api/driver/driver.h"

#include "common/abi.h"
#include "common/log.h"
#include "runtime/launch.h"

static enum status find_buffer(char **buffer, size_t *bytes, void **extra)
{
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        REQUIRE(extra[1], InvalidValue);
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            *buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            *bytes = *(size_t *)extra[1];
        else
            return STATUS_InvalidValue;
    }
    return STATUS_OK;
}

/* A card takes fewer bytes than the parameters have, and not one more: not even the padding of a struct. */
static enum status check_size(const struct function *function, size_t bytes)
{
    const struct image_kernel *kernel = function->kernel;
    const struct image_parameter *end =
        function->image->parameters + kernel->first_parameter + kernel->parameter_count;
    size_t limit = kernel->parameter_count > 0 ? end[-1].offset + end[-1].size : bytes;
    if (bytes <= limit)
        return STATUS_OK;
    log_always("%s is given %zu bytes of arguments, and its parameters end after %zu", function->name, bytes,
               limit);
    return STATUS_LaunchOutOfResources;
}

enum status functions_unpack(void ***arguments, CUfunction function, void **extra)
{
    struct function *found;
    char *buffer = NULL;
    size_t bytes = 0;
    TRY(module_find_function(&found, function));
    TRY(find_buffer(&buffer, &bytes, extra));
    const struct image_kernel *kernel = found->kernel;
    REQUIRE(kernel->parameter_count == 0 || (buffer && bytes > 0), InvalidValue);
    TRY(check_size(found, bytes));
    void **each = *arguments =
        calloc(1, (kernel->parameter_count + 1) * sizeof *each + kernel->parameter_bytes);
    REQUIRE(each, MemoryAllocation);
    char *packed = (char *)(each + kernel->parameter_count + 1);
    if (buffer)
        memcpy(packed, buffer, MIN(bytes, kernel->parameter_bytes));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        each[i] = packed + found->image->parameters[kernel->first_parameter + i].offset;
    return STATUS_OK;
}

static enum status launch_packed(const cudaLaunchConfig_t *config, CUfunction function, void **extra)
{
    struct stream *target;
    TRY(api_find_stream(&target, config->stream));
    IN_CONTEXT(target->handle.context);
    AUTO_FREE void **arguments = NULL;
    TRY(functions_unpack(&arguments, function, extra));
    return api_LaunchKernelExC(config, function, arguments);
}

/* The attributes of the two APIs have the same numbers and layouts. */
enum status functions_launch(const CUlaunchConfig *config, CUfunction function, void **arguments,
                             void **extra)
{
    REQUIRE(config && !(arguments && extra), InvalidValue);
    cudaLaunchConfig_t same = {.gridDim = {config->gridDimX, config->gridDimY, config->gridDimZ},
                               .blockDim = {config->blockDimX, config->blockDimY, config->blockDimZ},
                               .dynamicSmemBytes = config->sharedMemBytes,
                               .stream = config->hStream,
                               .attrs = (cudaLaunchAttribute *)config->attrs,
                               .numAttrs = config->numAttrs};
    return extra ? launch_packed(&same, function, extra) : api_LaunchKernelExC(&same, function, arguments);
}

enum status functions_attribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    struct cudaFuncAttributes all;
    TRY(api_FuncGetAttributes(&all, function));
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {all.maxThreadsPerBlock,
                                               (int)all.sharedSizeBytes,
                                               (int)all.constSizeBytes,
                                               (int)all.localSizeBytes,
                                               all.numRegs,
                                               all.ptxVersion,
                                               all.binaryVersion,
                                               all.cacheModeCA,
                                               all.maxDynamicSharedSizeBytes,
                                               all.preferredShmemCarveout};
    REQUIRE((size_t)attribute < COUNT_OF(values), InvalidValue);
    RETURN_THROUGH(value, values[attribute]);
}

/* The largest block among those that give the most resident threads. */
enum status functions_best_block(int *blocks, int *threads, CUfunction function,
                                 CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int most_threads,
                                 unsigned flags)
{
    int limit;
    REQUIRE(blocks && threads && most_threads >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE,
            InvalidValue);
    TRY(functions_attribute(&limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    limit = most_threads ? MIN(limit, most_threads) : limit;
    *blocks = *threads = 0;
    for (int size = limit; size > 0; size = (size - 1) / ABI_WARP_SIZE * ABI_WARP_SIZE) {
        int each;
        TRY(api_OccupancyMaxActiveBlocksPerMultiprocessor(
            &each, function, size, shared_bytes_for ? shared_bytes_for(size) : shared_bytes));
        if (each * size > *blocks * *threads) {
            *blocks = each;
            *threads = size;
        }
    }
    *blocks *= device_hardware()->processors;
    return STATUS_OK;
}

/* Finding a function loads its module. Its code depends on the launch, so that is left until then. */
enum status functions_load(CUfunctionLoadingState *state, CUfunction function)
{
    TRY(module_find_function(&(struct function *){0}, function));
    RETURN_THROUGH(state, CU_FUNCTION_LOADING_STATE_LOADED);
}

enum status functions_loading_mode(CUmoduleLoadingMode *mode)
{
    RETURN_THROUGH(mode, CU_MODULE_LAZY_LOADING);
}
