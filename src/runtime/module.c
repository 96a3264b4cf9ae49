#include "runtime/module.h"

#include "common/image_targets.h"
#include "common/log.h"
#include "runtime/device.h"
#include "runtime/instance.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <link.h>

struct module {
    struct image image;
    struct module *prev, *next;
    void *owner;
    atomic_size_t references; /* one until it has been removed and unloaded, and one for each graph's node */
    const char *problem;      /* why the image cannot be used */
    struct symbol *symbols;
    struct instance *instances;
    bool has_managed;
    bool is_bound;                              /* to its only instance */
    struct attributes (*defaults)[MAX_DEVICES]; /* for each kernel, if it is a library */
    size_t next_variable;                       /* the one that is likely to be registered next */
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
    struct function *function;             /* that was last found, in any context */
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct module *modules;
static struct module *retired; /* removed, but still loaded */
static atomic_size_t retired_count;
static _Atomic uint64_t removals;
static atomic_bool is_exiting;
static atomic_bool lost_some; /* for want of memory */
static struct symbol *symbols;
static atomic_uint architectures[IMAGE_BANG + 1];

static struct instance *loaded_here(const struct module *module)
{
    struct instance *instance = instances_find(module->instances);
    return instance && instance->program ? instance : NULL;
}

struct module *module_add(const void *bytes, void *owner)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        lost_some = true;
        return NULL;
    }
    module->problem = image_open(&module->image, bytes, SIZE_MAX);
    module->references = 1;
    module->owner = owner;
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
    if (variable->data != IMAGE_ZERO_FILLED)
        memcpy(shadow, module->image.data + variable->data, variable->size);
}

static bool is_in_executable(const void *address)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    return dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name == '\0';
}

static void release(struct module *module)
{
    if (--module->references > 0)
        return;
    struct symbol *symbol, *next;
    LL_FOREACH_SAFE (module->symbols, symbol, next)
        free(symbol);
    struct instance *instance, *after;
    LL_FOREACH_SAFE (module->instances, instance, after)
        free(instance);
    free(module->defaults);
    free(module);
}

static const struct instance *instance_of(const struct function *function)
{
    return (const struct instance *)function->image;
}

unsigned function_architecture(const struct function *function)
{
    return instance_of(function)->architecture;
}

void function_share_attributes(const struct function *function)
{
    HOLD(&lock);
    instances_share_attributes(instance_of(function)->module->instances, function);
}

void function_retain(const struct function *function)
{
    instance_of(function)->module->references++;
}

void function_release(const struct function *function)
{
    struct module *module = instance_of(function)->module;
    if (module->removal)
        module->removal = ++removals;
    release(module);
}

bool module_is_held(const struct module *module)
{
    return module->references > 1;
}

static void retire(struct module *module)
{
    module->removal = ++removals;
    DL_APPEND(retired, module);
    retired_count++;
}

static void note_exit(void)
{
    is_exiting = true;
}

void module_wait(const struct module *module)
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
    /* Managed variables lie in the library, so dlclose cannot leave them to running kernels. */
    if (module->has_managed && !is_exiting)
        module_wait(module);
    HOLD(&lock);
    DL_DELETE(modules, module);
    for (const struct instance *instance = module->instances; instance; instance = instance->next)
        if (instance->program)
            instance_untrack(instance, true);
    for (struct symbol *symbol = module->symbols; symbol; symbol = symbol->next)
        HASH_DEL(symbols, symbol); // NOLINT(clang-analyzer-core.NullDereference): each is in the table
    if (instances_are_loaded(module->instances, NULL))
        retire(module);
    else
        release(module);
}

static void unload(const struct module *module)
{
    struct instance *instance = loaded_here(module);
    if (!instance)
        return;
    instance_untrack(instance, !instances_are_loaded(module->instances, instance));
    instance_unload(instance);
}

/* The addresses of its managed variables may be another library's by now, so nothing is untracked. */
static void unload_retired(struct module *module)
{
    struct instance *instance = loaded_here(module);
    if (!instance)
        return;
    instance_unload(instance);
    if (instances_are_loaded(module->instances, NULL))
        return;
    DL_DELETE(retired, module);
    retired_count--;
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

/* One file's lack counts for all, as a library such as CUB asks one kernel what all were compiled for. */
static bool is_left_out(const struct image_target *target)
{
    for (const struct module *module = modules; module; module = module->next)
        for (size_t i = 0; !module->problem && i < module->image.target_count; i++)
            if (module->image.targets[i].code == IMAGE_NO_CODE &&
                image_target_rank(&module->image.targets[i]) == image_target_rank(target))
                return true;
    return false;
}

/* Null for the image's own. */
static const struct image_target *choose_target(const struct image *image)
{
    const struct limits *card = device_hardware()->limits;
    for (size_t i = image->target_count; card && i-- > 0;)
        if (image_target_suits(&image->targets[i], 10 * card->major + card->minor) &&
            !is_left_out(&image->targets[i]))
            return &image->targets[i];
    return NULL;
}

/* Whether the instance has the variable, and where in its table. */
static bool find_slot(size_t *slot, const struct instance *instance, const struct symbol *symbol)
{
    bool is_own = instance->image.header == symbol->module->image.header;
    const struct image *image = is_own ? &symbol->module->image : &instance->image;
    const struct image_variable *variable =
        is_own ? symbol->variable : image_find_variable(image, symbol->name);
    if (variable)
        *slot = variable - image->variables;
    return variable != NULL;
}

static enum status add_instance(struct instance **added, struct module *module)
{
    const struct image_target *target = module->problem ? NULL : choose_target(&module->image);
    struct image image = module->image;
    const char *problem = target ? image_open_target(&image, &module->image, target) : module->problem;
    if (problem) {
        log_always("cannot use this program's device code: %s", problem);
        return STATUS_InvalidKernelImage;
    }
    *added = instance_create(module, &image);
    REQUIRE(*added, MemoryAllocation);
    (*added)->architecture = target ? target->architecture : image.header->architecture;
    /* At exit, this runs before the handler that removes the module, which was registered earlier. */
    if (module->has_managed && !module->instances && !module->is_bound && !module->defaults)
        atexit(note_exit);
    LL_PREPEND(module->instances, *added);
    return STATUS_OK;
}

static void place_managed_variables(struct instance *instance)
{
    size_t slot;
    for (const struct symbol *symbol = instance->module->symbols; symbol; symbol = symbol->next)
        if (symbol->variable && symbol->variable->space == IMAGE_MANAGED &&
            find_slot(&slot, instance, symbol))
            instance->variables[slot] = (void *)symbol->host;
}

static enum status load(struct instance **instance, struct module *module)
{
    *instance = module->is_bound ? module->instances : instances_find(module->instances);
    if (!*instance)
        TRY(add_instance(instance, module));
    if ((*instance)->program)
        return STATUS_OK;
    place_managed_variables(*instance);
    unload_before_loading();
    return instance_load(*instance, module->instances);
}

static struct symbol *find(const void *host, bool is_function)
{
    struct symbol *symbol = NULL;
    HASH_FIND_PTR(symbols, &host, symbol);
    return symbol && symbol->is_function == is_function ? symbol : NULL;
}

/* Its number is most likely the same in every context. */
static const struct image_kernel *kernel_in(const struct instance *instance, const struct symbol *symbol)
{
    const struct function *last = symbol->function;
    size_t number = last ? (size_t)(last->kernel - last->image->kernels) : SIZE_MAX;
    if (number < instance->image.kernel_count && instance->functions[number].stub == symbol->host)
        return &instance->image.kernels[number];
    return image_find_kernel(&instance->image, symbol->name);
}

static struct attributes *defaults_of(const struct symbol *symbol)
{
    const struct module *module = symbol->module;
    if (!module->defaults)
        return NULL;
    size_t number = image_find_kernel(&module->image, symbol->name) - module->image.kernels;
    return &module->defaults[number][device_current()];
}

static enum status look_up(struct symbol *symbol)
{
    struct instance *instance;
    TRY(load(&instance, symbol->module));
    const struct image_kernel *kernel = kernel_in(instance, symbol);
    REQUIRE(kernel, InvalidDeviceFunction);
    struct function *found = symbol->function = &instance->functions[kernel - instance->image.kernels];
    if (!found->program)
        *found = (struct function){symbol->name,
                                   &instance->image,
                                   kernel,
                                   instance->program,
                                   {found->own.dynamic_shared_limit, found->own.carveout},
                                   defaults_of(symbol),
                                   symbol->host,
                                   instance->context};
    return STATUS_OK;
}

enum status module_find_function(struct function **function, const void *stub)
{
    REQUIRE(stub, InvalidDeviceFunction);
    HOLD(&lock);
    struct symbol *symbol = find(stub, true);
    REQUIRE(symbol || !lost_some, MemoryAllocation);
    REQUIRE(symbol, InvalidResourceHandle);
    const struct function *last = symbol->function;
    if (!last || !last->program || last->context != context_current())
        TRY(look_up(symbol));
    *function = symbol->function;
    return STATUS_OK;
}

enum status module_find_owner(void **owner, const void *stub)
{
    HOLD(&lock);
    const struct symbol *symbol = find(stub, true);
    REQUIRE(symbol, InvalidResourceHandle);
    *owner = symbol->module->owner;
    return STATUS_OK;
}

bool module_has_kernel(const void *stub)
{
    HOLD(&lock);
    const struct symbol *symbol = find(stub, true);
    return symbol && !symbol->module->is_bound;
}

enum status module_find_kernel(const struct image **image, const struct image_kernel **kernel,
                               const void *stub)
{
    HOLD(&lock);
    const struct symbol *symbol = find(stub, true);
    REQUIRE(symbol || !lost_some, MemoryAllocation);
    REQUIRE(symbol && !symbol->module->is_bound, InvalidResourceHandle);
    REQUIRE(!symbol->module->problem, NoKernelImageForDevice);
    *image = &symbol->module->image;
    *kernel = image_find_kernel(*image, symbol->name);
    return *kernel ? STATUS_OK : STATUS_InvalidDeviceFunction;
}

enum status module_find_variable(void **address, size_t *bytes, const void *shadow)
{
    HOLD(&lock);
    const struct symbol *symbol = find(shadow, false);
    REQUIRE(symbol || !lost_some, MemoryAllocation);
    REQUIRE(symbol, InvalidSymbol);
    struct instance *instance;
    TRY(load(&instance, symbol->module));
    size_t slot;
    REQUIRE(find_slot(&slot, instance, symbol), InvalidSymbol);
    *address = instance->variables[slot];
    *bytes = instance->image.variables[slot].size;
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

enum status module_make_library(struct module *module)
{
    HOLD(&lock);
    module->defaults = calloc(module->image.kernel_count + 1, sizeof *module->defaults);
    REQUIRE(module->defaults, MemoryAllocation);
    for (size_t i = 0; i < module->image.kernel_count; i++)
        for (int device = 0; device < MAX_DEVICES; device++)
            module->defaults[i][device] = (struct attributes){-1, -1};
    return STATUS_OK;
}

static void unload_everywhere(const struct module *module)
{
    HOLD(&lock);
    for (const struct instance *instance = module->instances; instance; instance = instance->next) {
        IN_CONTEXT(instance->context);
        unload(module);
    }
}

void module_discard(struct module *module)
{
    if (module)
        unload_everywhere(module);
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
