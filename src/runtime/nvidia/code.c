#include "runtime/nvidia/code.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/linker.h"
#include "runtime/nvidia/managed.h"
#include "runtime/nvidia/queues.h"
#include "runtime/support.h"

#include <stdatomic.h>
#include <stdio.h>

enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_BYTES = 6 };
enum { MAX_THREADS = 0, LOCAL_BYTES = 3, REGISTERS = 4, MAX_DYNAMIC_SHARED_BYTES = 8 };

struct entry {
    struct card_function *_Atomic function;  /* found on first use */
    struct card_function *_Atomic coarsened; /* or null */
    atomic_size_t shared_bytes; /* the most dynamic shared memory that the driver was asked for */
};

struct program {
    const struct image *image;
    struct card_module *module;
    int context;
    void **variables;
    struct entry entries[]; /* one for each kernel */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static enum status compile(struct program *program)
{
    const struct image *image = program->image;
    if (!image->ptx_size) {
        log_always("this program's device code cannot run on a GPU: %s; set HEDDLE_DEVICE=cpu",
                   image->ptx_problem_size ? image->ptx_problem : "it has no PTX");
        return STATUS_NoKernelImageForDevice;
    }
    char messages[2048] = "";
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES};
    void *values[] = {messages, (void *)sizeof messages};
    enum status status =
        linker_is_needed(image)
            ? linker_load(&program->module, image, COUNT_OF(options), options, values)
            : driver.ModuleLoadDataEx(&program->module, image->ptx, COUNT_OF(options), options, values);
    if (status && *messages)
        log_always("the NVIDIA driver cannot compile this program's device code for the %s:\n%s",
                   device_hardware()->name, messages);
    return status;
}

static bool is_foreign(const struct program *program)
{
    return program->image->header->flags & IMAGE_FOREIGN_PTX;
}

static char *spell(const struct program *program, const char *name)
{
    return is_foreign(program) ? strdup(name) : image_ptx_name(name);
}

static enum status find_symbol(void **address, const struct program *program, size_t index)
{
    AUTO_FREE char *name = spell(program, program->image->strings + program->image->variables[index].name);
    REQUIRE(name, MemoryAllocation);
    return driver.ModuleGetGlobal(address, NULL, program->module, name);
}

static enum status share_variable(const struct program *program, size_t index)
{
    void *holder;
    TRY(find_symbol(&holder, program, index));
    return managed_share(program->variables[index], program->image->variables[index].size, holder);
}

static enum status place_variable(const struct program *program, size_t index)
{
    const struct image_variable *variable = &program->image->variables[index];
    if (variable->size == 0)
        return STATUS_OK;
    if (variable->space == IMAGE_MANAGED)
        return share_variable(program, index);
    enum status status = find_symbol(&program->variables[index], program, index);
    /* The driver does not name a variable that is declared within a function. */
    return status == STATUS_SymbolNotFound && is_foreign(program) ? STATUS_OK : status;
}

static uint64_t initial_word(const struct image *image, const struct image_relocation *relocation)
{
    const struct image_variable *variable = &image->variables[relocation->variable];
    uint64_t word = 0;
    if (variable->data != IMAGE_ZERO_FILLED)
        memcpy(&word, image->data + variable->data + relocation->offset, sizeof word);
    return word;
}

/* A variable's relocations lie together. The PTX may have left it empty, so the first one fills it. */
static enum status relocate(const struct program *program, const struct image_relocation *relocation)
{
    const struct image *image = program->image;
    const struct image_variable *variable = &image->variables[relocation->variable];
    char *start = program->variables[relocation->variable];
    uint64_t initial = initial_word(image, relocation);
    uint64_t word = initial + (uintptr_t)program->variables[relocation->target];
    if (variable->space == IMAGE_MANAGED) {
        if (memcmp(start + relocation->offset, &initial, sizeof initial) ==
            0) /* or the host has written it */
            memcpy(start + relocation->offset, &word, sizeof word);
        return STATUS_OK;
    }
    bool is_first = relocation == image->relocations || relocation[-1].variable != relocation->variable;
    if (is_first && variable->data != IMAGE_ZERO_FILLED)
        TRY(driver.MemcpyHtoD(start, image->data + variable->data, variable->size));
    return driver.MemcpyHtoD(start + relocation->offset, &word, sizeof word);
}

static enum status prepare(struct program *program)
{
    TRY(card_enter(program->context));
    TRY(compile(program));
    for (size_t i = 0; i < program->image->variable_count; i++)
        TRY(place_variable(program, i));
    for (size_t i = 0; i < program->image->relocation_count && !is_foreign(program); i++)
        TRY(relocate(program, &program->image->relocations[i]));
    /* A small copy may still be on its way, and the first launch may be in any stream. */
    return program->image->variable_count > 0 ? driver.StreamSynchronize(NULL) : STATUS_OK;
}

enum status code_load(struct program **program, const struct image *image, void **variables)
{
    struct program *made = calloc(1, sizeof *made + image->kernel_count * sizeof *made->entries);
    REQUIRE(made, MemoryAllocation);
    made->image = image;
    made->context = context_current();
    made->variables = variables;
    enum status status = prepare(made);
    if (status)
        code_unload(made);
    else
        *program = made;
    return status;
}

void code_unload(struct program *program)
{
    for (size_t i = 0; i < program->image->variable_count; i++)
        if (program->image->variables[i].space == IMAGE_MANAGED)
            managed_withdraw(program->variables[i]);
        else
            program->variables[i] = NULL;
    if (program->module && !card_enter(program->context))
        driver.ModuleUnload(program->module);
    free(program);
}

static struct card_function *find_coarsened(const struct program *program, const char *kernel)
{
    char *name = NULL;
    struct card_function *coarsened = NULL;
    if (asprintf(&name, "%s" IMAGE_COARSENED_SUFFIX, kernel) < 0)
        return NULL;
    enum status status = driver.ModuleGetFunction(&coarsened, program->module, name);
    free(name);
    return status ? NULL : coarsened;
}

static enum status look_up(struct entry *entry, const struct program *program,
                           const struct image_kernel *kernel)
{
    const char *name = program->image->strings + kernel->name;
    if (kernel->shared_bytes > IMAGE_PTX_SHARED_BYTES) {
        log_always("%s has %u bytes of static shared memory, and the limit of the %s is %d; make it dynamic",
                   name, kernel->shared_bytes, device_hardware()->name, IMAGE_PTX_SHARED_BYTES);
        return STATUS_InvalidConfiguration;
    }
    AUTO_FREE char *spelled = spell(program, name);
    REQUIRE(spelled, MemoryAllocation);
    struct card_function *function;
    TRY(card_enter(program->context));
    TRY(driver.ModuleGetFunction(&function, program->module, spelled));
    entry->coarsened = find_coarsened(program, spelled);
    entry->function = function;
    return STATUS_OK;
}

static enum status allow_shared_memory(struct entry *entry, size_t bytes)
{
    HOLD(&lock);
    if (bytes > entry->shared_bytes) {
        TRY(driver.FuncSetAttribute(entry->function, MAX_DYNAMIC_SHARED_BYTES, (int)bytes));
        entry->shared_bytes = bytes;
    }
    return STATUS_OK;
}

/* The core has checked that the kernel may have `shared_bytes`. */
static enum status find(struct card_function **function, struct program *program,
                        const struct image_kernel *kernel, size_t shared_bytes)
{
    struct entry *entry = &program->entries[kernel - program->image->kernels];
    if (!entry->function)
        TRY(look_up(entry, program, kernel));
    *function = entry->function;
    return shared_bytes > entry->shared_bytes ? allow_shared_memory(entry, shared_bytes) : STATUS_OK;
}

static enum status start(struct card_function *function, const struct launch_config *config,
                         struct card_stream *stream, void *const *arguments)
{
    if (config->is_cooperative)
        return driver.LaunchCooperativeKernel(function, config->grid[0], config->grid[1], config->grid[2],
                                              config->block[0], config->block[1], config->block[2],
                                              config->shared_bytes, stream, arguments);
    return driver.LaunchKernel(function, config->grid[0], config->grid[1], config->grid[2], config->block[0],
                               config->block[1], config->block[2], config->shared_bytes, stream, arguments,
                               NULL);
}

/* The coarsened kernel pays once the grid would fill the card many times over. Returns the axis to coarsen
 * along, or -1. */
static int axis_to_coarsen(const struct launch_config *config)
{
    enum { LEAST_BLOCKS_EACH = 128, LEAST_SIDE = 32 };
    uint64_t blocks = (uint64_t)config->grid[0] * config->grid[1] * config->grid[2];
    if (config->shared_bytes > 0 || blocks / LEAST_BLOCKS_EACH < (uint64_t)device_hardware()->processors)
        return -1;
    int axis = 2;
    while (axis >= 0 && config->grid[axis] < LEAST_SIDE)
        axis--;
    return axis;
}

static enum status start_coarsened(struct card_function *coarsened, struct launch_config config, int axis,
                                   struct card_stream *stream, void *const *arguments, size_t count)
{
    struct launch_config smaller = config;
    smaller.grid[axis] = howmany(config.grid[axis], IMAGE_COARSENED_BLOCKS);
    void *all[count + 4]; /* a kernel with a coarsened variant has few */
    for (size_t i = 0; i < count + 3; i++)
        all[i] = i < count ? arguments[i] : &config.grid[i - count];
    all[count + 3] = &axis;
    return start(coarsened, &smaller, stream, all);
}

enum status code_launch(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                        const struct launch_config *config, void *const *arguments)
{
    struct card_function *function;
    struct card_stream *stream;
    TRY(queue_enter(&stream, queue));
    TRY(find(&function, program, kernel, config->shared_bytes));
    struct card_function *coarsened = program->entries[kernel - program->image->kernels].coarsened;
    int axis = coarsened && !config->is_cooperative ? axis_to_coarsen(config) : -1;
    return axis < 0 ? start(function, config, stream, arguments)
                    : start_coarsened(coarsened, *config, axis, stream, arguments, kernel->parameter_count);
}

enum status code_measure(struct footprint *footprint, struct program *program,
                         const struct image_kernel *kernel)
{
    struct card_function *function;
    TRY(find(&function, program, kernel, 0));
    TRY(driver.FuncGetAttribute(&footprint->registers, REGISTERS, function));
    TRY(driver.FuncGetAttribute(&footprint->local_bytes, LOCAL_BYTES, function));
    return driver.FuncGetAttribute(&footprint->max_threads, MAX_THREADS, function);
}

enum status code_occupancy(int *blocks, struct program *program, const struct image_kernel *kernel,
                           int threads, size_t shared_bytes)
{
    struct card_function *function;
    TRY(card_enter(program->context));
    TRY(find(&function, program, kernel, shared_bytes));
    return driver.OccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}
