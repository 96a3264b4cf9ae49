#include "runtime/cpu/services.h"

#include "runtime/cpu/cores.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/format.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/runner.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <sched.h>
#include <stdalign.h>

/* What a kernel's malloc returns is `memory`. */
struct chunk {
    struct chunk *prev, *next;
    size_t bytes;
    uintptr_t seal; /* the complement of the chunk's address, while it is in use */
    alignas(16) char memory[];
};

static pthread_mutex_t heap_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct chunk *chunks;
static size_t heap_bytes;

static void *allocate(uint64_t bytes)
{
    USE_LIBRARY;
    HOLD(&heap_lock);
    size_t limit = device_setting(SETTING_HEAP_BYTES);
    struct chunk *chunk = bytes <= limit - MIN(heap_bytes, limit) ? malloc(sizeof *chunk + bytes) : NULL;
    if (!chunk)
        return NULL;
    *chunk = (struct chunk){.bytes = bytes, .seal = ~(uintptr_t)chunk};
    DL_APPEND(chunks, chunk);
    heap_bytes += bytes;
    return chunk->memory;
}

static void discard(struct chunk *chunk)
{
    DL_DELETE(chunks, chunk);
    heap_bytes -= chunk->bytes;
    explicit_bzero(&chunk->seal, sizeof chunk->seal);
    free(chunk);
}

static void release(void *memory)
{
    if (!memory)
        return;
    struct chunk *chunk = (struct chunk *)memory - 1;
    if (chunk->seal != ~(uintptr_t)chunk) {
        output_add(CHANNEL_ERROR, "heddle: a kernel freed %p, which is not in use on the device's heap\n",
                   memory);
        runner_abandon(STATUS_LaunchFailure);
    }
    USE_LIBRARY;
    HOLD(&heap_lock);
    discard(chunk);
}

void services_reset(void)
{
    HOLD(&heap_lock);
    while (chunks)
        discard(chunks);
}

/* Ticks at the rate that the device reports. */
static uint64_t read_clock(void)
{
    return (unsigned __int128)host_nanoseconds() * host.clock_khz / 1000000;
}

/* The threads of a block sleep one after another here, and a GPU may cut a sleep short, so none lasts. Code
 * sleeps when it waits for another thread, which this lets run. */
static void yield(uint32_t nanoseconds)
{
    (void)nanoseconds;
    sched_yield();
}

static void fail_assertion(const char *expression, const char *file, uint32_t line, const char *function,
                           uint32_t block_x, uint32_t block_y, uint32_t block_z, uint32_t thread_x,
                           uint32_t thread_y, uint32_t thread_z)
{
    output_add(CHANNEL_ERROR, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
               file, line, function, block_x, block_y, block_z, thread_x, thread_y, thread_z, expression);
    runner_abandon(STATUS_Assert);
}

static void fault(uint32_t kind)
{
    runner_abandon(kind == ABI_FAULT_BAD_CALL ? STATUS_InvalidPc : STATUS_LaunchFailure);
}

const struct abi_services services = {
    .print = format_print,
    .allocate = allocate,
    .release = release,
    .clock = read_clock,
    .sleep = yield,
    .fail_assertion = fail_assertion,
    .fault = fault,
    .barrier = fiber_barrier,
    .permute = fiber_permute,
    .ballot = fiber_ballot,
    .converge = fiber_converge,
    .pause = fiber_pause,
    .sync_cores = cores_sync,
    .claim_copy = cores_claim_copy,
    .fail_task = cores_fail,
};
