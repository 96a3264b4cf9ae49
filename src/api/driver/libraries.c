/* Libraries and their kernels. A library is a module that no context owns, and a kernel is its function, so
 * whatever takes a function takes a kernel too. */
#include "api/driver/driver.h"

#include "api/kernels.h"
#include "common/log.h"
#include "runtime/launch.h"

/* The code is always copied, so a promise to preserve it changes nothing. */
static enum status check_options(const CUlibraryOption *options, unsigned count)
{
    REQUIRE(options || count == 0, InvalidValue);
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE) {
            log_always("%s: tables of universal functions and data are not supported", caller.spelling);
            return STATUS_NotSupported;
        }
        REQUIRE(options[i] == CU_LIBRARY_BINARY_IS_PRESERVED, InvalidValue);
    }
    return STATUS_OK;
}

static enum status adopt(CUlibrary *library, void *image)
{
    CUmodule module;
    TRY(code_complete(&image));
    TRY(modules_adopt_library(&module, image));
    *library = (CUlibrary)module;
    return STATUS_OK;
}

enum status libraries_load(CUlibrary *library, const void *code, const CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, const CUlibraryOption *options,
                           unsigned count)
{
    void *image;
    REQUIRE(library, InvalidValue);
    TRY(check_options(options, count));
    TRY(code_answer_options(jit_count, jit_options, jit_values));
    TRY(code_read(&image, code, SIZE_MAX));
    return adopt(library, image);
}

enum status libraries_load_file(CUlibrary *library, const char *path, const CUjit_option *jit_options,
                                void **jit_values, unsigned jit_count, const CUlibraryOption *options,
                                unsigned count)
{
    void *image;
    REQUIRE(library, InvalidValue);
    TRY(check_options(options, count));
    TRY(code_answer_options(jit_count, jit_options, jit_values));
    TRY(code_read_file(&image, path));
    return adopt(library, image);
}

enum status libraries_module(CUmodule *module, CUlibrary library)
{
    REQUIRE(modules_is_library((CUmodule)library), InvalidResourceHandle);
    RETURN_THROUGH(module, (CUmodule)library);
}

enum status libraries_kernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    CUmodule module;
    CUfunction function;
    TRY(libraries_module(&module, library));
    TRY(modules_function(&function, module, name));
    RETURN_THROUGH(kernel, (CUkernel)function);
}

enum status libraries_variable(CUdeviceptr *address, size_t *bytes, CUlibrary library, const char *name)
{
    CUmodule module;
    TRY(libraries_module(&module, library));
    return modules_variable(address, bytes, module, name);
}

static enum status find_function(struct function **function, CUkernel kernel)
{
    TRY(module_find_function(function, kernel));
    return (*function)->defaults ? STATUS_OK : STATUS_InvalidResourceHandle;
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
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        RETURN_THROUGH(value, function_default_dynamic_shared_bytes(found));
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        RETURN_THROUGH(value, found->defaults->carveout);
    return functions_attribute(value, attribute, (CUfunction)kernel);
}

enum status kernels_set_attribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device)
{
    FIND_ON(device, kernel);
    return api_set_attribute(found->defaults, found, (enum cudaFuncAttribute)attribute, value);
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
