/* Each module registers its kernels and variables as a program's constructors
 * would, with the addresses of its own slots in place of stubs and shadows. */
#include "api/modules.h"

#include "common/log.h"
#include "runtime/graph/executable.h"
#include "runtime/module.h"
#include "runtime/observer.h"

#include <stdio.h>

enum { NO_CONTEXT = -1 }; /* which owns the libraries */

struct CUmod_st {
    struct handle handle;
    void *bytes;
    struct image image;
    struct module *module;
    void *slots[]; /* for each variable, its storage if it is managed; then one for each kernel */
};

static struct handles loaded = HANDLES_INITIALIZER;

static void *shadow_of(CUmodule module, size_t variable)
{
    return module->slots[variable] ? module->slots[variable] : &module->slots[variable];
}

static void *stub_of(CUmodule module, size_t kernel)
{
    return &module->slots[module->image.variable_count + kernel];
}

static enum status register_symbols(CUmodule module)
{
    enum { MANAGED_ALIGNMENT = 4096 };
    const struct image *image = &module->image;
    module->module = module_add(module->bytes, module);
    REQUIRE(module->module, MemoryAllocation);
    for (size_t i = 0; i < image->kernel_count; i++)
        module_add_function(module->module, stub_of(module, i), image->strings + image->kernels[i].name);
    for (size_t i = 0; i < image->variable_count; i++) {
        size_t bytes = roundup(image->variables[i].size + 1, MANAGED_ALIGNMENT);
        if (image->variables[i].space == IMAGE_MANAGED) {
            module->slots[i] = aligned_alloc(MANAGED_ALIGNMENT, bytes);
            REQUIRE(module->slots[i], MemoryAllocation);
            memset(module->slots[i], 0, bytes);
        }
        module_add_variable(module->module, shadow_of(module, i), image->strings + image->variables[i].name);
    }
    return module->handle.context == NO_CONTEXT ? module_make_library(module->module)
                                                : module_load(module->module);
}

/* An observer goes on using the names. */
static void discard(void *member)
{
    CUmodule module = member;
    if (module->module && module_is_held(module->module))
        graphs_outdate_recordings();
    module_discard(module->module);
    if (observer)
        return;
    for (size_t i = 0; i < module->image.variable_count; i++)
        free(module->slots[i]);
    free(module->bytes);
    free(module);
}

static enum status adopt(CUmodule *module, void *bytes, int context)
{
    struct image image;
    image_open(&image, bytes, SIZE_MAX);
    CUmodule made =
        calloc(1, sizeof *made + (image.variable_count + image.kernel_count) * sizeof *made->slots);
    if (!made) {
        free(bytes);
        return STATUS_MemoryAllocation;
    }
    made->handle.context = context;
    made->bytes = bytes;
    made->image = image;
    enum status status = register_symbols(made);
    if (!status && !handles_add(&loaded, &made->handle))
        status = STATUS_MemoryAllocation;
    if (status)
        discard(made);
    else
        *module = made;
    return status;
}

enum status modules_adopt(CUmodule *module, void *bytes)
{
    return adopt(module, bytes, context_current());
}

enum status modules_adopt_library(CUmodule *module, void *bytes)
{
    return adopt(module, bytes, NO_CONTEXT);
}

bool modules_is_library(CUmodule module)
{
    return handles_contain(&loaded, module) && module->handle.context == NO_CONTEXT;
}

enum status modules_unload_library(CUmodule module)
{
    TRY(device_check_caller());
    REQUIRE(modules_is_library(module) && handles_remove(&loaded, module), InvalidValue);
    module_wait(module->module);
    discard(module);
    return STATUS_OK;
}

enum status modules_unload(CUmodule module)
{
    REQUIRE(handles_contain(&loaded, module), InvalidResourceHandle);
    REQUIRE(module->handle.context != NO_CONTEXT, NotPermitted);
    IN_CONTEXT(module->handle.context);
    TRY(device_synchronise());
    REQUIRE(handles_remove(&loaded, module), InvalidResourceHandle);
    discard(module);
    return STATUS_OK;
}

void modules_end_context(void)
{
    handles_reset(&loaded, discard);
}

enum status modules_function(CUfunction *function, CUmodule module, const char *name)
{
    REQUIRE(handles_contain(&loaded, module), InvalidResourceHandle);
    REQUIRE(name && *name, InvalidValue);
    const struct image_kernel *kernel = image_find_kernel(&module->image, name);
    REQUIRE(kernel, SymbolNotFound);
    RETURN_THROUGH(function, stub_of(module, kernel - module->image.kernels));
}

enum status modules_count_functions(unsigned *count, CUmodule module)
{
    REQUIRE(handles_contain(&loaded, module), InvalidResourceHandle);
    RETURN_THROUGH(count, module->image.kernel_count);
}

enum status modules_list_functions(CUfunction *functions, unsigned count, CUmodule module)
{
    REQUIRE(handles_contain(&loaded, module), InvalidResourceHandle);
    REQUIRE(functions, InvalidValue);
    for (size_t i = 0; i < MIN(count, module->image.kernel_count); i++)
        functions[i] = stub_of(module, i);
    return STATUS_OK;
}

enum status modules_of_function(CUmodule *module, CUfunction function)
{
    REQUIRE(module, InvalidValue);
    TRY(module_find_owner((void **)module, function));
    if (!*module)
        log_always("%s: a kernel that is linked into the program has no module or library", caller.spelling);
    return *module ? STATUS_OK : STATUS_SymbolNotFound;
}

/* NVIDIA's compiler leaves the name of a static variable as it is, and clang mangles it. */
static const struct image_variable *find_variable(const struct image *image, const char *name)
{
    const struct image_variable *variable = image_find_variable(image, name);
    char *mangled = NULL;
    if (variable || asprintf(&mangled, "_ZL%zu%s", strlen(name), name) < 0)
        return variable;
    variable = image_find_variable(image, mangled);
    free(mangled);
    return variable;
}

enum status modules_variable(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name)
{
    REQUIRE(handles_contain(&loaded, module), InvalidResourceHandle);
    REQUIRE(name && *name && (address || bytes) && !image_find_kernel(&module->image, name), InvalidValue);
    const struct image_variable *variable = find_variable(&module->image, name);
    REQUIRE(variable, SymbolNotFound);
    void *found;
    size_t size;
    TRY(module_find_variable(&found, &size, shadow_of(module, variable - module->image.variables)));
    if (address)
        *address = (uintptr_t)found;
    if (bytes)
        *bytes = size;
    return STATUS_OK;
}
