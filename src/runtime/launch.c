#include "runtime/launch.h"

#include "common/log.h"
#include "runtime/observer.h"

static bool is_musa(const struct function *function)
{
    return function->image->header->dialect == IMAGE_MUSA;
}

const struct limits *function_limits(const struct function *function)
{
    return device_limits(function->image->header->dialect);
}

int function_max_threads(const struct function *function)
{
    uint32_t bound = function->kernel->max_threads, limit = function_limits(function)->threads;
    return (int)(bound ? MIN(bound, limit) : limit);
}

int function_default_dynamic_shared_bytes(const struct function *function)
{
    int chosen = function->defaults ? function->defaults->dynamic_shared_limit : -1;
    if (chosen >= 0)
        return chosen;
    /* MUSA's programs need not ask. */
    const struct limits *limits = function_limits(function);
    int most = is_musa(function) ? limits->shared_bytes_on_request : limits->shared_bytes;
    return MAX(0, most - (int)function->kernel->shared_bytes);
}

int function_max_dynamic_shared_bytes(const struct function *function)
{
    int chosen = function->own.dynamic_shared_limit;
    return chosen >= 0 ? chosen : function_default_dynamic_shared_bytes(function);
}

int function_carveout(const struct function *function)
{
    int chosen = function->own.carveout;
    return chosen < 0 && function->defaults ? function->defaults->carveout : chosen;
}

enum status function_footprint(struct footprint *footprint, const struct function *function)
{
    enum { NOMINAL_REGISTERS = 32 }; /* the most that never limits occupancy */
    *footprint = (struct footprint){NOMINAL_REGISTERS, 0, function_max_threads(function)};
    return backend->measure ? backend->measure(footprint, function->program, function->kernel) : STATUS_OK;
}

int function_shared_bytes_left(const struct function *function)
{
    return function_limits(function)->shared_bytes_on_request - (int)function->kernel->shared_bytes;
}

int function_fixed_shared_bytes(const struct function *function)
{
    return function_limits(function)->processor_shared_bytes - function_shared_bytes_left(function);
}

int function_blocks_by_threads(const struct function *function, int threads)
{
    const struct limits *limits = function_limits(function);
    if (threads > function_max_threads(function))
        return 0;
    return MIN(limits->processor_blocks, limits->processor_threads / roundup(threads, ABI_WARP_SIZE));
}

/* On the CPU it follows from the limits that the device reports, as programs check one against the other. */
enum status function_occupancy(int *blocks, const struct function *function, int threads, size_t shared_bytes)
{
    *blocks = 0;
    if (shared_bytes > (size_t)function_max_dynamic_shared_bytes(function))
        return STATUS_OK;
    if (backend->occupancy)
        return backend->occupancy(blocks, function->program, function->kernel, threads, shared_bytes);
    int each = MAX(1, function_fixed_shared_bytes(function) + (int)shared_bytes);
    *blocks = MIN(function_blocks_by_threads(function, threads),
                  function_limits(function)->processor_shared_bytes / each);
    return STATUS_OK;
}

static bool exceeds(const struct function *function, const char *what, size_t asked, size_t limit)
{
    if (asked > limit)
        log_always("%s is launched with %zu %s, and its limit on the %s is %zu", function->name, asked, what,
                   device_hardware()->name, limit);
    return asked > limit;
}

/* A MUSA program that is right for its own card may ask too much of another vendor's, so it is told what. */
static enum status refuse(const struct function *function, const struct launch_config *config,
                          enum status status)
{
    static const char *const blocks[] = {"blocks in x", "blocks in y", "blocks in z"};
    static const char *const threads[] = {"threads in x", "threads in y", "threads in z"};
    const struct limits *limits = device_hardware()->limits;
    struct footprint footprint;
    if (!is_musa(function) || !limits)
        return status;
    TRY(function_footprint(&footprint, function));
    for (int axis = 0; axis < 3; axis++)
        if (exceeds(function, blocks[axis], config->grid[axis], limits->grid[axis]) ||
            exceeds(function, threads[axis], config->block[axis], limits->block[axis]))
            return STATUS_InvalidConfiguration;
    if (exceeds(function, "threads per block", (size_t)config->block[0] * config->block[1] * config->block[2],
                footprint.max_threads) ||
        exceeds(function, "bytes of dynamic shared memory", config->shared_bytes,
                function_max_dynamic_shared_bytes(function)))
        return STATUS_InvalidConfiguration;
    return status;
}

bool function_fits(const struct function *function, const struct launch_config *config)
{
    const struct limits *limits = function_limits(function);
    for (int axis = 0; axis < 3; axis++)
        if (config->grid[axis] - 1 >= (uint32_t)limits->grid[axis] ||
            config->block[axis] - 1 >= (uint32_t)limits->block[axis])
            return false;
    uint64_t blocks;
    return image_allows_block(function->image, function->kernel, config->block) &&
           config->block[0] * config->block[1] * config->block[2] <=
               (uint32_t)function_max_threads(function) &&
           !__builtin_mul_overflow((uint64_t)config->grid[0] * config->grid[1], config->grid[2], &blocks);
}

static enum status check_residence(const struct function *function, const struct launch_config *config)
{
    int each;
    TRY(function_occupancy(&each, function, (int)(config->block[0] * config->block[1] * config->block[2]),
                           config->shared_bytes));
    REQUIRE((uint64_t)config->grid[0] * config->grid[1] * config->grid[2] <=
                (uint64_t)each * device_hardware()->processors,
            CooperativeLaunchTooLarge);
    return STATUS_OK;
}

enum status launch_check(const struct function *function, const struct launch_config *config,
                         void *const *arguments)
{
    /* CUDA gave up the more telling code in release 13. */
    if (!function_fits(function, config))
        return refuse(function, config,
                      is_musa(function) ? STATUS_InvalidConfiguration : STATUS_InvalidValue);
    if (config->shared_bytes > (size_t)function_max_dynamic_shared_bytes(function))
        return refuse(function, config, STATUS_InvalidValue);
    REQUIRE(arguments || function->kernel->parameter_count == 0, InvalidValue);
    if (config->is_cooperative)
        TRY(check_residence(function, config));
    return STATUS_OK;
}

static enum status submit(const struct function *function, const struct launch_config *config,
                          void *const *arguments, struct queue *queue)
{
    if (log_enabled(LOG_LAUNCH))
        log_always("launch %s<<<(%u, %u, %u), (%u, %u, %u), %zu>>>", function->name, config->grid[0],
                   config->grid[1], config->grid[2], config->block[0], config->block[1], config->block[2],
                   config->shared_bytes);
    enum status status = backend->launch(queue, function->program, function->kernel, config, arguments);
    return status == STATUS_LaunchOutOfResources ? refuse(function, config, status) : status;
}

enum status launch_again(const struct function *function, const struct launch_config *config,
                         void *const *arguments, struct queue *queue)
{
    if (!function->program) { /* its context has ended since */
        REQUIRE(context_exists(function->context), ContextIsDestroyed);
        TRY(module_find_function(&(struct function *){0}, function->stub));
        REQUIRE(function->program, InvalidResourceHandle); /* or a later module has its stub's address */
    }
    OBSERVE(configure);
    OBSERVE(launch, function, config);
    return submit(function, config, arguments, queue);
}

enum status launch(struct function *function, const struct launch_config *config, void *const *arguments,
                   struct stream *stream)
{
    TRY(launch_check(function, config, arguments));
    TRY(submit(function, config, arguments, stream->queue));
    return device_launches_block() ? stream_wait(stream, BLOCK) : STATUS_OK;
}
