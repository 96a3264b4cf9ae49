#include "runtime/module.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <link.h>

/* A module in one context. It stays when that ends, as graphs may point to its functions. */
struct instance {
    struct instance *next;
    int context;
    struct program *program; /* or null */
    void **variables;
    struct function functions[]; /* one for each kernel, filled in on first use */
};

struct module {
    struct image image;
    struct module *prev, *next;
    atomic_size_t references; /* one until it has been removed and unloaded, and one for each graph's node */
    const char *problem;      /* why the image cannot be used */
    struct symbol *symbols;
    void **shadows; /* of its managed variables, and null for the others */
    struct instance *instances;
    bool has_managed;
    bool is_bound;            /* to its only instance */
    size_t next_variable;     /* the one that is likely to be registered next */
    _Atomic uint64_t removal; /* once it is retired, a number from after its last use was submitted */
};

/* What an address in the host's program stands for. */
struct symbol {
    UT_hash_handle hh;
    const void *host;
    struct symbol *next;
    struct module *module;
    const char *name;
    bool is_function;
    const struct image_variable *variable; /* or null */
    const struct image_kernel *kernel;     /* found on first use */
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct module *modules;
static struct module *retired; /* removed, but still loaded; each has a copy of its image's variables */
static atomic_size_t retired_count;
static _Atomic uint64_t removals;
static atomic_bool is_exiting;
static atomic_bool lost_some; /* for want of memory */
static struct symbol *symbols;
static atomic_uint architectures[IMAGE_BANG + 1];

static struct instance *instance_here(const struct module *module)
{
    struct instance *instance;
    LL_SEARCH_SCALAR(module->instances, instance, context, context_current());
    return instance;
}

static struct instance *loaded_here(const struct module *module)
{
    struct instance *instance = instance_here(module);
    return instance && instance->program ? instance : NULL;
}

struct module *module_add(const void *bytes)
{
    struct module *module = calloc(1, sizeof *module);
    if (module) {
        module->problem = image_open(&module->image, bytes, SIZE_MAX);
        module->shadows = calloc(module->problem ? 1 : module->image.variable_count + 1, sizeof(void *));
    }
    if (!module || !module->shadows) {
        lost_some = true;
        free(module);
        return NULL;
    }
    module->references = 1;
    HOLD(&lock);
    DL_APPEND(modules, module);
    const struct image_header *header = module->image.header;
    if (!module->problem && header->dialect < COUNT_OF(architectures))
        architectures[header->dialect] = MAX(architectures[header->dialect], header->architecture);
    return module;
}

static void add_symbol(struct symbol model)
{
    struct symbol *symbol = malloc(sizeof *symbol);
    if (symbol) {
        *symbol = model;
        HASH_ADD_PTR(symbols, host, symbol);
    }
    if (symbol && symbol->hh.tbl) {
        LL_PREPEND(symbol->module->symbols, symbol);
    } else {
        lost_some = true;
        free(symbol);
    }
}

void module_add_function(struct module *module, const void *stub, const char *name)
{
    HOLD(&lock);
    if (module)
        add_symbol((struct symbol){.host = stub, .module = module, .name = name, .is_function = true});
}

/* They mostly come in the image's order, so the search goes on from the last. */
static const struct image_variable *match_variable(struct module *module, const char *name)
{
    const struct image *image = &module->image;
    for (size_t tried = 0; !module->problem && tried < image->variable_count; tried++) {
        const struct image_variable *variable =
            &image->variables[module->next_variable++ % image->variable_count];
        if (strcmp(image->strings + variable->name, name) == 0)
            return variable;
    }
    return NULL;
}

/* A managed variable is the host's shadow itself, which the program may read before it makes any call. */
void module_add_variable(struct module *module, void *shadow, const char *name)
{
    HOLD(&lock);
    if (!module)
        return;
    const struct image_variable *variable = match_variable(module, name);
    add_symbol((struct symbol){.host = shadow, .module = module, .name = name, .variable = variable});
    if (!variable || variable->space != IMAGE_MANAGED)
        return;
    module->has_managed = true;
    module->shadows[variable - module->image.variables] = shadow;
    if (variable->data != IMAGE_ZERO_FILLED)
        memcpy(shadow, module->image.data + variable->data, variable->size);
}

static void untrack_variables(const struct module *module, const struct instance *instance, bool managed_too)
{
    struct allocation removed;
    for (size_t i = 0; i < module->image.variable_count; i++)
        if (managed_too || !module->shadows[i])
            memory_untrack(instance->variables[i], MEMORY_KIND(VARIABLE), &removed);
}

static bool is_in_executable(const void *address)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    return dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name == '\0';
}

static bool is_loaded(const struct module *module, const struct instance *apart_from)
{
    for (const struct instance *instance = module->instances; instance; instance = instance->next)
        if (instance != apart_from && instance->program)
            return true;
    return false;
}

static void release(struct module *module)
{
    if (--module->references > 0)
        return;
    struct symbol *symbol, *next;
    LL_FOREACH_SAFE (module->symbols, symbol, next)
        free(symbol);
    for (struct instance *instance = module->instances, *after; instance; instance = after) {
        after = instance->next;
        free(instance);
    }
    free(module->shadows);
    free(module);
}

void function_retain(const struct function *function)
{
    ((struct module *)function->image)->references++;
}

void function_release(const struct function *function)
{
    struct module *module = (struct module *)function->image;
    if (module->removal)
        module->removal = ++removals;
    release(module);
}

/* The image goes with its library, and unloading reads the table of variables. */
static void retire(struct module *module)
{
    size_t bytes = module->image.variable_count * sizeof *module->image.variables;
    void *copy = malloc(bytes + 1);
    if (!copy)
        return;
    module->image.variables = bytes ? memcpy(copy, module->image.variables, bytes) : copy;
    module->removal = ++removals;
    DL_APPEND(retired, module);
    retired_count++;
}

static void note_exit(void)
{
    is_exiting = true;
}

/* Managed variables lie in the library, so dlclose cannot leave them to running kernels. */
static void wait_for_users(const struct module *module)
{
    for (const struct instance *instance = module->instances; instance; instance = instance->next) {
        IN_CONTEXT(instance->context);
        if (instance->program && device_open() == STATUS_OK)
            backend->wait(NULL, BLOCK);
    }
}

/* This runs at dlclose and during exit, when kernels may be running, and seldom waits for them. So a module
 * that was loaded stays until its contexts are next known to be idle. The executable's own stay usable too,
 * for its destructors and its other threads. */
void module_remove(struct module *module)
{
    if (!module || is_in_executable(module->image.header))
        return;
    if (module->has_managed && !is_exiting)
        wait_for_users(module);
    HOLD(&lock);
    DL_DELETE(modules, module);
    for (const struct instance *instance = module->instances; instance; instance = instance->next)
        if (instance->program)
            untrack_variables(module, instance, true);
    for (struct symbol *symbol = module->symbols; symbol; symbol = symbol->next)
        HASH_DEL(symbols, symbol); // NOLINT(clang-analyzer-core.NullDereference): each is in the table
    if (is_loaded(module, NULL))
        retire(module);
    else
        release(module);
}

static void drop_program(const struct module *module, struct instance *instance)
{
    backend->unload(instance->program);
    instance->program = NULL;
    for (size_t i = 0; i < module->image.kernel_count; i++)
        instance->functions[i].program = NULL;
}

static void unload(const struct module *module)
{
    struct instance *instance = loaded_here(module);
    if (!instance)
        return;
    untrack_variables(module, instance, !is_loaded(module, instance));
    drop_program(module, instance);
}

/* The addresses of its managed variables may be another library's by now, so nothing is untracked. */
static void unload_retired(struct module *module)
{
    struct instance *instance = loaded_here(module);
    if (!instance)
        return;
    drop_program(module, instance);
    if (is_loaded(module, NULL))
        return;
    DL_DELETE(retired, module);
    retired_count--;
    free((void *)module->image.variables);
    release(module);
}

static void unload_unused(uint64_t last_removal)
{
    struct module *module, *next;
    DL_FOREACH_SAFE (retired, module, next)
        if (module->references == 1 && module->removal <= last_removal)
            unload_retired(module);
}

static bool has_retired_managed_variable(void)
{
    for (const struct module *module = retired; module; module = module->next)
        if (module->has_managed && loaded_here(module))
            return true;
    return false;
}

/* Only the CPU can be polled as a whole, and an observer would take that for the program's doing. A card is
 * waited for if it has pinned a closed library's pages, as the next library may have the same addresses. */
static void unload_before_loading(void)
{
    uint64_t last_removal = removals;
    bool must_wait = backend->pin && has_retired_managed_variable();
    if (!must_wait && (!retired || backend != &cpu_backend))
        return;
    enum status status = backend->wait(NULL, must_wait ? BLOCK : POLL);
    if (status != STATUS_NotReady && status != STATUS_NotPermitted)
        unload_unused(last_removal);
}

static struct instance *add_instance(struct module *module)
{
    const struct image *image = &module->image;
    struct instance *instance = calloc(1, sizeof *instance + image->kernel_count * sizeof(struct function) +
                                              image->variable_count * sizeof(void *));
    /* At exit, this runs before the handler that removes the module, which was registered earlier. */
    if (module->has_managed && !module->instances && !module->is_bound)
        atexit(note_exit);
    if (instance) {
        instance->context = context_current();
        instance->variables = (void **)(instance->functions + image->kernel_count);
        LL_PREPEND(module->instances, instance);
    }
    return instance;
}

static bool is_on_device_of(const struct instance *instance, int context)
{
    return instance->program && context_device(instance->context) == context_device(context);
}

static void copy_attributes(struct function *to, const struct function *from)
{
    to->dynamic_shared_limit = from->dynamic_shared_limit;
    to->carveout = from->carveout;
}

static void inherit_attributes(const struct module *module, struct instance *heir)
{
    static const struct function unset = {.dynamic_shared_limit = -1, .carveout = -1};
    const struct instance *other = module->instances;
    while (other && !is_on_device_of(other, heir->context))
        other = other->next;
    for (size_t i = 0; i < module->image.kernel_count; i++)
        copy_attributes(&heir->functions[i], other ? &other->functions[i] : &unset);
}

void function_share_attributes(const struct function *function)
{
    const struct module *module = (const struct module *)function->image;
    HOLD(&lock);
    for (struct instance *instance = module->instances; instance; instance = instance->next)
        if (is_on_device_of(instance, function->context))
            copy_attributes(&instance->functions[function->kernel - module->image.kernels], function);
}

static enum status track_variables(const struct module *module, const struct instance *instance)
{
    for (size_t i = 0; i < module->image.variable_count; i++) {
        const struct image_variable *variable = &module->image.variables[i];
        struct allocation allocation = {.start = instance->variables[i],
                                        .bytes = variable->size,
                                        .kind = MEMORY_VARIABLE,
                                        .flags = variable->space};
        REQUIRE(variable->size == 0 || memory_track(&allocation) != STATUS_MemoryAllocation,
                MemoryAllocation);
    }
    return STATUS_OK;
}

static enum status load(struct instance **loaded, struct module *module)
{
    struct instance *instance = *loaded = module->is_bound ? module->instances : instance_here(module);
    if (instance && instance->program)
        return STATUS_OK;
    if (module->problem) {
        log_always("cannot use this program's device code: %s", module->problem);
        return STATUS_InvalidKernelImage;
    }
    instance = *loaded = instance ? instance : add_instance(module);
    REQUIRE(instance, MemoryAllocation);
    unload_before_loading();
    inherit_attributes(module, instance);
    memcpy(instance->variables, module->shadows, module->image.variable_count * sizeof(void *));
    TRY(backend->load(&instance->program, &module->image, instance->variables));
    enum status status = track_variables(module, instance);
    if (status)
        unload(module);
    return status;
}

static struct symbol *find(const void *host, bool is_function)
{
    struct symbol *symbol = NULL;
    HASH_FIND_PTR(symbols, &host, symbol);
    return symbol && symbol->is_function == is_function ? symbol : NULL;
}

enum status module_find_function(struct function **function, const void *stub)
{
    REQUIRE(stub, InvalidDeviceFunction);
    HOLD(&lock);
    struct symbol *symbol = find(stub, true);
    REQUIRE(symbol || !lost_some, MemoryAllocation);
    REQUIRE(symbol, InvalidResourceHandle);
    const struct image *image = &symbol->module->image;
    struct instance *instance;
    TRY(load(&instance, symbol->module));
    if (!symbol->kernel)
        symbol->kernel = image_find_kernel(image, symbol->name);
    REQUIRE(symbol->kernel, InvalidDeviceFunction);
    struct function *found = &instance->functions[symbol->kernel - image->kernels];
    if (!found->program)
        *found = (struct function){
            symbol->name,    image, symbol->kernel,   instance->program, found->dynamic_shared_limit,
            found->carveout, stub,  instance->context};
    *function = found;
    return STATUS_OK;
}

enum status module_find_variable(void **address, size_t *bytes, const void *shadow)
{
    HOLD(&lock);
    const struct symbol *symbol = find(shadow, false);
    REQUIRE(symbol || !lost_some, MemoryAllocation);
    REQUIRE(symbol, InvalidSymbol);
    struct module *module = symbol->module;
    struct instance *instance;
    TRY(load(&instance, module));
    const struct image_variable *variable = symbol->variable;
    REQUIRE(variable, InvalidSymbol);
    *address = instance->variables[variable - module->image.variables];
    *bytes = variable->size;
    return STATUS_OK;
}

unsigned modules_architecture(enum image_dialect dialect)
{
    return architectures[dialect];
}

bool modules_have_ptx(void)
{
    HOLD(&lock);
    for (const struct module *module = modules; module; module = module->next)
        if (!module->problem && module->image.kernel_count > 0 && module->image.ptx_size == 0)
            return false;
    return true;
}

enum status module_load(struct module *module)
{
    HOLD(&lock);
    module->is_bound = true;
    return load(&(struct instance *){0}, module);
}

void module_discard(struct module *module)
{
    if (module) {
        HOLD(&lock);
        unload(module);
    }
    module_remove(module);
}

uint64_t modules_removals(void)
{
    return removals;
}

void modules_settle(uint64_t last_removal)
{
    if (retired_count == 0)
        return;
    HOLD(&lock);
    unload_unused(last_removal);
}

void modules_reset(void)
{
    HOLD(&lock);
    struct module *module, *next;
    DL_FOREACH_SAFE (retired, module, next)
        unload_retired(module);
    for (module = modules; module; module = module->next)
        unload(module);
}
