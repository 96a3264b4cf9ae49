/* Libraries and their kernels, in both APIs. A library is a module that no context owns, and a kernel is its
 * function, so whatever takes a function takes a kernel too. */
#include "api/driver/driver.h"

#include "api/driver/files.h"
#include "api/kernels.h"
#include "common/log.h"
#include "runtime/launch.h"
#include "runtime/memory.h"

/* The code is always copied, so a promise to preserve it changes nothing. */
static enum status check_options(const enum cudaLibraryOption *options, unsigned count)
{
    REQUIRE(options || count == 0, InvalidValue);
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == cudaLibraryHostUniversalFunctionAndDataTable) {
            log_always("%s: tables of universal functions and data are not supported", caller.spelling);
            return STATUS_NotSupported;
        }
        REQUIRE(options[i] == cudaLibraryBinaryIsPreserved, InvalidValue);
    }
    return STATUS_OK;
}

static enum status load(CUlibrary *library, const void *code, size_t limit, const enum cudaJitOption *options,
                        void **values, unsigned count)
{
    void *image = NULL;
    REQUIRE(library, InvalidValue);
    TRY(code_read_logged(&image, code, limit, count, (const CUjit_option *)options, values));
    return modules_adopt_library((CUmodule *)library, image);
}

enum status api_LibraryLoadData(CUlibrary *library, const void *code, enum cudaJitOption *jit_options,
                                void **jit_values, unsigned jit_count, enum cudaLibraryOption *options,
                                void **values, unsigned count)
{
    (void)values;
    TRY(check_options(options, count));
    return load(library, code, SIZE_MAX, jit_options, jit_values, jit_count);
}

enum status api_LibraryLoadFromFile(CUlibrary *library, const char *path, enum cudaJitOption *jit_options,
                                    void **jit_values, unsigned jit_count, enum cudaLibraryOption *options,
                                    void **values, unsigned count)
{
    (void)values;
    REQUIRE(library && path, InvalidValue);
    TRY(check_options(options, count));
    struct bytes file = file_read(path);
    AUTO_FREE char *code = file.start;
    REQUIRE(code, FileNotFound);
    return load(library, code, file.count, jit_options, jit_values, jit_count);
}

enum status api_LibraryUnload(CUlibrary library)
{
    return modules_unload_library((CUmodule)library);
}

enum status libraries_module(CUmodule *module, CUlibrary library)
{
    REQUIRE(modules_is_library((CUmodule)library), InvalidResourceHandle);
    RETURN_THROUGH(module, (CUmodule)library);
}

/* Declares `module`. */
#define FIND_LIBRARY(library) \
    CUmodule module;          \
    TRY(libraries_module(&module, library))

enum status api_LibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    FIND_LIBRARY(library);
    return modules_function((CUfunction *)kernel, module, name);
}

enum status api_LibraryGetKernelCount(unsigned *count, CUlibrary library)
{
    FIND_LIBRARY(library);
    return modules_count_functions(count, module);
}

enum status api_LibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary library)
{
    FIND_LIBRARY(library);
    return modules_list_functions((CUfunction *)kernels, count, module);
}

enum status api_LibraryGetGlobal(void **pointer, size_t *bytes, CUlibrary library, const char *name)
{
    FIND_LIBRARY(library);
    return modules_variable((CUdeviceptr *)pointer, bytes, module, name);
}

enum status api_LibraryGetManaged(void **pointer, size_t *bytes, CUlibrary library, const char *name)
{
    void *address;
    struct allocation found;
    TRY(api_LibraryGetGlobal(&address, NULL, library, name));
    REQUIRE(memory_find(address, &found) && allocation_is_managed(&found), SymbolNotFound);
    return api_LibraryGetGlobal(pointer, bytes, library, name);
}

/* The program's own kernels are a library's too. */
enum status api_GetKernel(CUkernel *kernel, const void *function)
{
    REQUIRE(module_has_kernel(function), InvalidDeviceFunction);
    RETURN_THROUGH(kernel, (CUkernel)function);
}

enum status api_GetFuncBySymbol(CUfunction *handle, const void *function)
{
    REQUIRE(module_has_kernel(function), InvalidDeviceFunction);
    return kernels_function(handle, (CUkernel)function);
}

static enum status find_function(struct function **function, CUkernel kernel)
{
    TRY(module_find_function(function, kernel));
    return module_has_kernel(kernel) ? STATUS_OK : STATUS_InvalidResourceHandle;
}

enum status kernels_function(CUfunction *function, CUkernel kernel)
{
    TRY(find_function(&(struct function *){0}, kernel));
    RETURN_THROUGH(function, (CUfunction)kernel);
}

/* Declares `found`, the kernel's function in a context of the device, which is current from here on. */
#define FIND_ON(device, kernel)     \
    TRY(api_check_device(device));  \
    IN_CONTEXT(context_on(device)); \
    struct function *found;         \
    TRY(find_function(&found, kernel))

/* What was set for the function overrides these in a launch, but does not show here. */
enum status kernels_attribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device)
{
    FIND_ON(device, kernel);
    if (found->defaults && attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        RETURN_THROUGH(value, function_default_dynamic_shared_bytes(found));
    if (found->defaults && attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        RETURN_THROUGH(value, found->defaults->carveout);
    return functions_attribute(value, attribute, (CUfunction)kernel);
}

enum status api_KernelSetAttributeForDevice(CUkernel kernel, enum cudaFuncAttribute attribute, int value,
                                            int device)
{
    FIND_ON(device, kernel);
    return found->defaults ? api_set_attribute(found->defaults, found, attribute, value)
                           : api_FuncSetAttribute(kernel, attribute, value);
}

enum status kernels_set_cache(CUkernel kernel, CUfunc_cache preference, CUdevice device)
{
    FIND_ON(device, kernel);
    return api_FuncSetCacheConfig(kernel, (enum cudaFuncCache)preference);
}

enum status kernels_library(CUlibrary *library, CUkernel kernel)
{
    REQUIRE(module_has_kernel(kernel), InvalidResourceHandle);
    return modules_of_function((CUmodule *)library, (CUfunction)kernel);
}

/* Declares `image` and `found`, without loading anything. */
#define DESCRIBE(kernel)              \
    REQUIRE(kernel, InvalidValue);    \
    const struct image *image;        \
    const struct image_kernel *found; \
    TRY(module_find_kernel(&image, &found, kernel))

enum status kernels_name(const char **name, CUkernel kernel)
{
    DESCRIBE(kernel);
    RETURN_THROUGH(name, image->strings + found->name);
}

enum status kernels_parameter(CUkernel kernel, size_t index, size_t *offset, size_t *bytes)
{
    DESCRIBE(kernel);
    return api_find_parameter(offset, bytes, image, found, index);
}
