#include "runtime/cpu/requests.h"

#include "common/log.h"
#include "runtime/cpu/children.h"
#include "runtime/cpu/program.h"
#include "runtime/launch.h"
#include "runtime/support.h"

#include <heddle/requests.h>
#include <limits.h>

enum {
    TAIL_STREAM = 3, /* lower numbers mean the block's own stream */
    FIRE_AND_FORGET = 4,
    FIRST_HANDLE = 256,
    NON_BLOCKING = 1,
    DISABLE_TIMING = 2,
    MAX_SYNC_DEPTH = 24,
    LEAST_PENDING_LIMIT = 1 << 20, /* children start later here than on a GPU, so more must be able to wait */
};

struct failure {
    UT_hash_handle hh;
    void *thread;
    enum status status;
};

static _Thread_local struct requester *running;
static _Atomic uint64_t next_number = FIRST_HANDLE;
static atomic_size_t pending;

void request_free(struct request *request)
{
    pending--;
    free(request);
}

void requester_open(struct requester *requester)
{
    running = requester;
}

struct request *requester_close(struct requester *requester)
{
    struct failure *failure = requester->failures, *next;
    HASH_CLEAR(hh, requester->failures);
    for (; failure; failure = next) {
        next = failure->hh.next;
        free(failure);
    }
    running = requester->outer;
    return requester->requests;
}

static struct failure *find_failure(uint64_t thread)
{
    void *key = (void *)thread;
    struct failure *failure = NULL;
    HASH_FIND_PTR(running->failures, &key, failure);
    return failure;
}

/* Keeps an error as the thread's last. */
static enum status finish(uint64_t thread, enum status status)
{
    struct failure *failure = status ? find_failure(thread) : NULL;
    if (status && !failure) {
        failure = malloc(sizeof *failure);
        if (!failure)
            return status;
        failure->thread = (void *)thread;
        HASH_ADD_PTR(running->failures, thread, failure);
    }
    if (failure)
        failure->status = status;
    return status;
}

static enum status last_error(uint64_t thread, bool clears)
{
    struct failure *failure = find_failure(thread);
    enum status status = failure ? failure->status : STATUS_OK;
    if (failure && clears)
        failure->status = STATUS_OK;
    return status;
}

/* Should two streams get one number, their work is merely ordered more than it need be. */
static uintptr_t stream_number(uint64_t thread, uintptr_t handle)
{
    uintptr_t grid = (uintptr_t)running->grid * UINT64_C(0x9e3779b97f4a7c15);
    if (handle < TAIL_STREAM)
        return grid + 1 + thread / ABI_MAX_THREADS;
    return handle == TAIL_STREAM ? grid : handle == FIRE_AND_FORGET ? next_number++ : handle;
}

static enum status add(const struct request *about, uint64_t thread, const void *arguments)
{
    size_t bytes = about->kernel ? about->kernel->parameter_bytes : 0;
    REQUIRE(pending < MAX(device_setting(SETTING_NESTED_LAUNCHES), LEAST_PENDING_LIMIT),
            LaunchPendingCountExceeded);
    struct request *request = malloc(sizeof *request + bytes);
    REQUIRE(request, MemoryAllocation);
    pending++;
    *request = *about;
    request->sequence = next_number++;
    request->position = running->position;
    request->stream = stream_number(thread, about->stream);
    if (bytes > 0)
        memcpy(request->arguments, arguments, bytes);
    DL_APPEND(running->requests, request);
    return STATUS_OK;
}

/* A kernel may have all the shared memory that the host could have allowed it. */
static enum status find_kernel(struct function *function, uint64_t address)
{
    static _Thread_local size_t last;
    struct program *program = running->grid->program;
    const struct image *image = program->image;
    for (size_t tried = 0; tried < image->kernel_count; tried++, last++) {
        const struct image_kernel *kernel = &image->kernels[last %= image->kernel_count];
        if (image_function_id(image->strings + kernel->name) != address)
            continue;
        *function = (struct function){.image = image, .kernel = kernel, .program = program};
        function->own.dynamic_shared_limit = function_shared_bytes_left(function);
        return STATUS_OK;
    }
    return STATUS_InvalidDeviceFunction;
}

/* A grid is pending until its children are done, so on a GPU the limit of pending launches ends a recursion
 * that has no end. A tail launch takes the place of its parent. */
static enum status find_depth(uint64_t *depth, const struct function *child, uintptr_t stream)
{
    static atomic_bool said;
    size_t limit = device_setting(SETTING_NESTED_LAUNCHES);
    *depth = running->depth + (stream != TAIL_STREAM);
    if (*depth <= limit)
        return STATUS_OK;
    if (!atomic_exchange(&said, true))
        log_always("a launch of %s is refused: launches nest more than %zu deep, which is "
                   "cudaLimitDevRuntimePendingLaunchCount",
                   child->image->strings + child->kernel->name, limit);
    return STATUS_LaunchPendingCountExceeded;
}

static enum status add_launch(uint64_t thread, uint64_t kernel, const void *arguments,
                              const struct launch_config *config, uintptr_t stream)
{
    struct function function;
    TRY(find_kernel(&function, kernel));
    REQUIRE(function_fits(&function, config) &&
                config->shared_bytes <= (size_t)function.own.dynamic_shared_limit,
            InvalidConfiguration);
    uint64_t depth;
    TRY(find_depth(&depth, &function, stream));
    return add(&(struct request){.kind = stream == TAIL_STREAM ? REQUEST_TAIL_LAUNCH : REQUEST_LAUNCH,
                                 .depth = depth,
                                 .stream = stream,
                                 .program = function.program,
                                 .kernel = function.kernel,
                                 .config = *config,
                                 .parent = running->grid->binding},
               thread, arguments);
}

int requests_launch(uint64_t thread, const void *kernel, const void *arguments, uint32_t grid_x,
                    uint32_t grid_y, uint32_t grid_z, uint32_t block_x, uint32_t block_y, uint32_t block_z,
                    uint32_t shared_bytes, void *stream)
{
    USE_LIBRARY;
    struct launch_config config = {
        .grid = {grid_x, grid_y, grid_z}, .block = {block_x, block_y, block_z}, .shared_bytes = shared_bytes};
    return finish(thread, add_launch(thread, (uintptr_t)kernel, arguments, &config, (uintptr_t)stream));
}

static enum status add_event(bool records, uint64_t thread, uintptr_t stream, uintptr_t event)
{
    REQUIRE(stream != TAIL_STREAM && stream != FIRE_AND_FORGET, InvalidValue);
    REQUIRE(event >= FIRST_HANDLE, InvalidValue);
    return add(&(struct request){.kind = records ? REQUEST_RECORD : REQUEST_FOLLOW,
                                 .stream = stream,
                                 .event = event},
               thread, NULL);
}

static enum status get_attribute(uint64_t *answer, int number, int device)
{
    const struct hardware *about = device_hardware();
    const struct limits *limits = device_limits(running->grid->program->image->header->dialect);
    REQUIRE(device == device_current(), InvalidDevice);
#define ATTRIBUTE(name, code, field, value) \
    if (number == (code))                   \
        return *answer = device_attribute(code, value), STATUS_OK;
#include <cuda/tables/attributes.def>
#undef ATTRIBUTE
    return STATUS_InvalidValue;
}

static enum status get_occupancy(uint64_t *answer, uint64_t kernel, int threads, size_t shared_bytes)
{
    struct function function;
    int blocks;
    REQUIRE(threads > 0, InvalidValue);
    TRY(find_kernel(&function, kernel));
    TRY(function_occupancy(&blocks, &function, threads, shared_bytes));
    *answer = blocks;
    return STATUS_OK;
}

static enum status answer_if(bool is_valid, uint64_t *answer, uint64_t value)
{
    *answer = value;
    return is_valid ? STATUS_OK : STATUS_InvalidValue;
}

static enum status serve(uint32_t kind, uint64_t *answer, uint64_t thread, uint64_t a, uint64_t b, uint64_t c)
{
    switch (kind) {
    case __HEDDLE_FAIL: return a;
    case __HEDDLE_CREATE_STREAM: return answer_if(a <= NON_BLOCKING, answer, next_number++);
    case __HEDDLE_CREATE_EVENT: return answer_if(a == DISABLE_TIMING, answer, next_number++);
    case __HEDDLE_DESTROY_STREAM:
    case __HEDDLE_DESTROY_EVENT: return answer_if(a >= FIRST_HANDLE, answer, 0);
    case __HEDDLE_RECORD_EVENT:
    case __HEDDLE_FOLLOW_EVENT: return add_event(kind == __HEDDLE_RECORD_EVENT, thread, a, b);
    case __HEDDLE_DEVICE_NUMBER: return answer_if(true, answer, device_current());
    case __HEDDLE_DEVICE_COUNT: return answer_if(true, answer, device_count());
    case __HEDDLE_GET_ATTRIBUTE: return get_attribute(answer, (int)a, (int)b);
    case __HEDDLE_GET_LIMIT: return answer_if(a < SETTING_FLAGS, answer, device_setting(a % SETTING_FLAGS));
    case __HEDDLE_OCCUPANCY: return get_occupancy(answer, a, (int)b, c);
    default: return STATUS_NotSupported;
    }
}

int requests_serve(uint32_t kind, uint64_t *answer, uint64_t thread, uint64_t a, uint64_t b, uint64_t c)
{
    USE_LIBRARY;
    if (kind == __HEDDLE_TAKE_ERROR || kind == __HEDDLE_PEEK_ERROR)
        return last_error(thread, kind == __HEDDLE_TAKE_ERROR);
    return finish(thread, serve(kind, answer, thread, a, b, c));
}

static enum status run_children(void)
{
    unsigned depth = 0;
    for (const struct requester *requester = running; requester; requester = requester->outer)
        REQUIRE(++depth <= MAX_SYNC_DEPTH, SyncDepthExceeded);
    children_run_at_once(running);
    return STATUS_OK;
}

int requests_await(uint64_t thread)
{
    enum status status = run_children();
    USE_LIBRARY;
    return finish(thread, status);
}

void requests_hasten(void)
{
    if (running && running->requests)
        run_children();
}
