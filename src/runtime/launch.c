#include "runtime/launch.h"

#include "common/log.h"
#include "runtime/observer.h"

const struct limits *function_limits(const struct function *function)
{
    return device_limits(function->image->header->dialect);
}

int function_max_threads(const struct function *function)
{
    uint32_t bound = function->kernel->max_threads, limit = function_limits(function)->threads;
    return (int)(bound ? MIN(bound, limit) : limit);
}

int function_max_dynamic_shared_bytes(const struct function *function)
{
    int chosen = function->dynamic_shared_limit;
    if (chosen >= 0)
        return chosen;
    return MAX(0, function_limits(function)->shared_bytes - (int)function->kernel->shared_bytes);
}

static bool fits(const struct function *function, const struct shape *shape)
{
    const struct limits *limits = function_limits(function);
    for (int axis = 0; axis < 3; axis++)
        if (shape->grid[axis] - 1 >= (uint32_t)limits->grid[axis] ||
            shape->block[axis] - 1 >= (uint32_t)limits->block[axis])
            return false;
    uint64_t blocks;
    return shape->block[0] * shape->block[1] * shape->block[2] <= (uint32_t)function_max_threads(function) &&
           !__builtin_mul_overflow((uint64_t)shape->grid[0] * shape->grid[1], shape->grid[2], &blocks);
}

enum status launch(struct function *function, const struct shape *shape, void *const *arguments,
                   struct stream *stream)
{
    OBSERVE(launch, function, shape);
    /* CUDA gave up the more telling code in release 13. */
    if (!fits(function, shape))
        return function->image->header->dialect == IMAGE_MUSA ? STATUS_InvalidConfiguration
                                                              : STATUS_InvalidValue;
    REQUIRE(shape->shared_bytes <= (size_t)function_max_dynamic_shared_bytes(function), InvalidValue);
    REQUIRE(arguments || function->kernel->parameter_count == 0, InvalidValue);
    if (log_enabled(LOG_LAUNCH))
        log_always("launch %s<<<(%u, %u, %u), (%u, %u, %u), %zu>>>", function->name, shape->grid[0],
                   shape->grid[1], shape->grid[2], shape->block[0], shape->block[1], shape->block[2],
                   shape->shared_bytes);
    TRY(backend->launch(stream->queue, function->program, function->kernel, shape, arguments));
    return device_launches_block() ? stream_wait(stream, BLOCK) : STATUS_OK;
}
