/* The calls that NVIDIA's compiler writes into programs, beyond those that clang does. With them a library
 * that it built can load and use all but its own device code. */
#include "api/api.h"
#include "common/log.h"
#include "runtime/module.h"

// NOLINTBEGIN(misc-use-internal-linkage): no header declares what only generated code calls

cudaError_t cudaLaunchKernel_ptsz(const void *function, dim3 grid, dim3 block, void **arguments,
                                  size_t shared_bytes, cudaStream_t stream);

/* A kernel is its stub. What is wrong with one is left for its launch to say. */
EXPORT cudaError_t __cudaGetKernel(const void **kernel, const void *stub)
{
    *kernel = stub;
    return cudaSuccess;
}

EXPORT cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

EXPORT cudaError_t __cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                           size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernel_ptsz(kernel, grid, block, arguments, shared_bytes, stream);
}

/* The host reaches such a variable through a pointer. That stays null, as its first value is in the device
 * code. */
EXPORT void __cudaRegisterManagedVar(struct module *module, void **pointer, const char *name)
{
    module_add_variable(module, pointer, name);
}

/* This comes before the host's use of one. */
EXPORT char __cudaInitModule(struct module *module)
{
    (void)module;
    log_always(
        "this program uses a __managed__ variable of code that NVIDIA's compiler built, and will crash; build that code from source with Heddle's nvcc");
    return false;
}

/* Only device code has a use for what these two register. */
EXPORT void __cudaRegisterHostVar(void)
{
}

EXPORT void __cudaRegisterUnifiedTable(void)
{
}

/* Heddle's own headers have it inline. */
EXPORT struct cudaChannelFormatDesc heddle_describe_channels(int x, int y, int z, int w,
                                                             enum cudaChannelFormatKind kind)
{
    return cudaCreateChannelDesc(x, y, z, w, kind);
}

/* For the functions of NVIDIA's runtime that libcudart.so.13 has only so that its callers load. */
EXPORT cudaError_t heddle_refuse(const char *name)
{
    caller = (struct caller){.dialect = IMAGE_CUDA, .spelling = name};
    log_always("%s is not supported", name);
    return api_finish(STATUS_NotSupported);
}

// NOLINTEND(misc-use-internal-linkage)
