/* The calls that clang writes into programs, in every dialect: to register device code, and for <<<...>>>. */
#include "api/api.h"
#include "runtime/module.h"
#include "runtime/observer.h"

// NOLINTBEGIN(misc-use-internal-linkage): no header declares what only generated code calls

struct image_wrapper {
    int magic, version;
    const void *image;
};

/* These form a stack, as working out a launch's arguments may launch other kernels. */
struct configuration {
    struct configuration *outer;
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
};

static _Thread_local struct configuration *configurations;

EXPORT struct module *__cudaRegisterFatBinary(const struct image_wrapper *wrapper)
{
    return module_add(wrapper->image, NULL);
}

EXPORT void __cudaRegisterFatBinaryEnd(struct module *module)
{
    (void)module;
}

EXPORT void __cudaUnregisterFatBinary(struct module *module)
{
    module_remove(module);
}

/* Clang passes more arguments to these four, which say nothing that the image does not. */
EXPORT int __cudaRegisterFunction(struct module *module, const void *stub, const char *name)
{
    module_add_function(module, stub, name);
    return 0;
}

EXPORT void __cudaRegisterVar(struct module *module, void *shadow, const char *name)
{
    module_add_variable(module, shadow, name);
}

EXPORT void __cudaRegisterTexture(struct module *module, void *shadow, const char *name)
{
    module_add_variable(module, shadow, name);
}

EXPORT void __cudaRegisterSurface(struct module *module, void *shadow, const char *name)
{
    module_add_variable(module, shadow, name);
}

/* Unless it returns 0, the launch is left out. */
EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
{
    OBSERVE(configure);
    struct configuration *configuration = malloc(sizeof *configuration);
    if (!configuration)
        return api_finish(STATUS_MemoryAllocation);
    *configuration = (struct configuration){configurations, grid, block, shared_bytes, stream};
    configurations = configuration;
    return 0;
}

EXPORT unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes,
                                                 cudaStream_t stream)
{
    return __cudaPushCallConfiguration(grid, block, shared_bytes, stream ? stream : cudaStreamPerThread);
}

/* Clang ignores the result. A kernel called with no configuration gets an empty one, so its launch fails. */
EXPORT unsigned __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                           cudaStream_t *stream)
{
    struct configuration top = configurations ? *configurations : (struct configuration){0};
    free(configurations);
    configurations = top.outer;
    *grid = top.grid;
    *block = top.block;
    *shared_bytes = top.shared_bytes;
    *stream = top.stream;
    return 0;
}

// NOLINTEND(misc-use-internal-linkage)
