#include "runtime/module.h"

#include "common/image_targets.h"
#include "common/log.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <link.h>

/* A module on one device, which may take the code for another architecture than the others do. */
struct instance {
    struct image image;
    struct module *module;
    struct program *program; /* while it is loaded */
    unsigned architecture;
    void *variables[];
};

struct module {
    struct image image;
    struct module *prev, *next;
    atomic_size_t references; /* one until it has been removed and unloaded, and one for each graph's node */
    const char *problem;      /* why the image cannot be used */
    struct symbol *symbols;
    struct instance *instances[MAX_DEVICES]; /* each from its first use */
    size_t next_variable;                    /* the one that is likely to be registered next */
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
    const struct image_variable *variable;  /* or null */
    struct function functions[MAX_DEVICES]; /* filled in on first use */
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct module *modules;
static struct module *retired; /* removed, but still loaded */
static atomic_size_t retired_count;
static _Atomic uint64_t removals;
static atomic_bool lost_some; /* for want of memory */
static struct symbol *symbols;
static atomic_uint architectures[IMAGE_BANG + 1];

/* Null unless it is loaded there. */
static struct instance *loaded_on(const struct module *module, int device)
{
    struct instance *instance = module->instances[device];
    return instance && instance->program ? instance : NULL;
}

struct module *module_add(const void *bytes)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        lost_some = true;
        return NULL;
    }
    module->problem = image_open(&module->image, bytes, SIZE_MAX);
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
    if (variable && variable->space == IMAGE_MANAGED && variable->data != IMAGE_ZERO_FILLED)
        memcpy(shadow, module->image.data + variable->data, variable->size);
}

static void untrack_variables(const struct instance *instance)
{
    struct allocation removed;
    for (size_t i = 0; i < instance->image.variable_count; i++)
        memory_untrack(instance->variables[i], MEMORY_KIND(VARIABLE), &removed);
}

static bool is_in_executable(const void *address)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    return dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name == '\0';
}

static bool is_loaded_anywhere(const struct module *module)
{
    for (int device = 0; device < MAX_DEVICES; device++)
        if (loaded_on(module, device))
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
    for (int device = 0; device < MAX_DEVICES; device++)
        free(module->instances[device]);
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

static void retire(struct module *module)
{
    module->removal = ++removals;
    DL_APPEND(retired, module);
    retired_count++;
}

/* This runs at dlclose and during exit, when kernels may be running, and must not wait for them. So a module
 * that was loaded stays until its devices are next known to be idle. The executable's own stay usable too,
 * for its destructors and its other threads. */
void module_remove(struct module *module)
{
    if (!module || is_in_executable(module->image.header))
        return;
    HOLD(&lock);
    DL_DELETE(modules, module);
    for (int device = 0; device < MAX_DEVICES; device++)
        if (loaded_on(module, device))
            untrack_variables(module->instances[device]);
    for (struct symbol *symbol = module->symbols; symbol; symbol = symbol->next)
        HASH_DEL(symbols, symbol); // NOLINT(clang-analyzer-core.NullDereference): each is in the table
    if (is_loaded_anywhere(module))
        retire(module);
    else
        release(module);
}

static void drop_program(struct module *module, int device)
{
    backend->unload(module->instances[device]->program);
    module->instances[device]->program = NULL;
    for (struct symbol *symbol = module->symbols; symbol; symbol = symbol->next)
        symbol->functions[device].program = NULL;
}

static void unload(struct module *module, int device)
{
    untrack_variables(module->instances[device]);
    drop_program(module, device);
}

/* The addresses of its managed variables may be another library's by now, so nothing is untracked. */
static void unload_retired(struct module *module)
{
    if (!loaded_on(module, device_current()))
        return;
    drop_program(module, device_current());
    if (is_loaded_anywhere(module))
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
    for (const struct module *module = retired; module; module = module->next) {
        const struct instance *instance = loaded_on(module, device_current());
        for (size_t i = 0; instance && i < instance->image.variable_count; i++)
            if (instance->image.variables[i].space == IMAGE_MANAGED)
                return true;
    }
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

static enum status add_instance(struct module *module)
{
    const struct image_target *target = module->problem ? NULL : choose_target(&module->image);
    struct image image = module->image;
    const char *problem = target ? image_open_target(&image, &module->image, target) : module->problem;
    if (problem) {
        log_always("cannot use this program's device code: %s", problem);
        return STATUS_InvalidKernelImage;
    }
    size_t count = image.variable_count;
    struct instance *made = calloc(1, sizeof *made + count * (sizeof(void *) + sizeof *image.variables));
    REQUIRE(made, MemoryAllocation);
    *made =
        (struct instance){image, module, NULL, target ? target->architecture : image.header->architecture};
    /* The image goes with its library, and unloading reads the table of variables. */
    made->image.variables = (const struct image_variable *)(made->variables + count);
    if (count > 0)
        memcpy(made->variables + count, image.variables, count * sizeof *image.variables);
    module->instances[device_current()] = made;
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

static enum status load(struct module *module)
{
    if (loaded_on(module, device_current()))
        return STATUS_OK;
    if (!module->instances[device_current()])
        TRY(add_instance(module));
    struct instance *instance = module->instances[device_current()];
    place_managed_variables(instance);
    unload_before_loading();
    void **variables = instance->variables;
    TRY(backend->load(&instance->program, &instance->image, variables));
    for (size_t i = 0; i < instance->image.variable_count; i++) {
        const struct image_variable *variable = &instance->image.variables[i];
        struct allocation allocation = {.start = variables[i],
                                        .bytes = variable->size,
                                        .kind = MEMORY_VARIABLE,
                                        .flags = variable->space};
        if (variable->size > 0 && memory_track(&allocation) == STATUS_MemoryAllocation) {
            unload(module, device_current());
            return STATUS_MemoryAllocation;
        }
    }
    return STATUS_OK;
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
    struct function *found = &symbol->functions[device_current()];
    if (!found->program) {
        struct module *module = symbol->module;
        TRY(load(module));
        const struct instance *instance = module->instances[device_current()];
        const struct image_kernel *kernel = image_find_kernel(&instance->image, symbol->name);
        REQUIRE(kernel, InvalidDeviceFunction);
        *found = (struct function){symbol->name, &instance->image, kernel, instance->program, -1, -1, stub};
    }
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
    TRY(load(module));
    const struct instance *instance = module->instances[device_current()];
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
    return load(module);
}

bool module_is_loaded(const struct module *module)
{
    HOLD(&lock);
    return loaded_on(module, device_current()) != NULL;
}

void module_discard(struct module *module)
{
    for (int device = 0; module && device < device_count(); device++) {
        ON_DEVICE(device);
        HOLD(&lock);
        if (loaded_on(module, device))
            unload(module, device);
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
        if (loaded_on(module, device_current()))
            unload(module, device_current());
}
