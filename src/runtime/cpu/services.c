#include "runtime/cpu/services.h"

#include "runtime/clock.h"
#include "runtime/cpu/cores.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/format.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/host_pointers.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/requests.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/sm.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <stdalign.h>

/* What a kernel's malloc returns is `memory`. */
struct chunk {
    UT_hash_handle hh;
    void *address; /* of `memory` */
    size_t bytes;
    int context;
    alignas(16) char memory[];
};

static pthread_mutex_t heap_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct chunk *chunks;
static size_t heap_bytes[MAX_CONTEXTS];

static void *allocate(uint64_t bytes)
{
    USE_LIBRARY;
    HOLD(&heap_lock);
    size_t limit = device_setting(SETTING_HEAP_BYTES), *used = &heap_bytes[context_current()];
    struct chunk *chunk = bytes <= limit - MIN(*used, limit) ? malloc(sizeof *chunk + bytes) : NULL;
    if (!chunk)
        return NULL;
    *chunk = (struct chunk){.address = chunk->memory, .bytes = bytes, .context = context_current()};
    HASH_ADD_PTR(chunks, address, chunk);
    if (!chunk->hh.tbl) {
        free(chunk);
        return NULL;
    }
    *used += bytes;
    return chunk->memory;
}

static void discard(struct chunk *chunk)
{
    HASH_DEL(chunks, chunk); // NOLINT(clang-analyzer-core.NullDereference): it is in the table
    heap_bytes[chunk->context] -= chunk->bytes;
    free(chunk);
}

static bool try_release(void *memory)
{
    USE_LIBRARY;
    HOLD(&heap_lock);
    struct chunk *chunk = NULL;
    HASH_FIND_PTR(chunks, &memory, chunk);
    if (!chunk)
        return false;
    discard(chunk);
    return true;
}

static void release(void *memory)
{
    if (!memory || try_release(memory))
        return;
    output_add(CHANNEL_ERROR, "heddle: a kernel freed %p, which is not in use on the device's heap\n",
               memory);
    runner_abandon(STATUS_LaunchFailure);
}

bool services_heap_holds(const void *address)
{
    HOLD(&heap_lock);
    const struct chunk *chunk = NULL;
    HASH_FIND_PTR(chunks, &address, chunk);
    if (chunk)
        return true;
    for (chunk = chunks; chunk && (uintptr_t)address - (uintptr_t)chunk->memory > chunk->bytes;)
        chunk = chunk->hh.next;
    return chunk;
}

void services_reset(void)
{
    HOLD(&heap_lock);
    struct chunk *chunk, *next;
    HASH_ITER (hh, chunks, chunk, next)
        if (chunk->context == context_current())
            discard(chunk);
}

/* Ticks at the rate that the device reports. */
static uint64_t read_clock(void)
{
    return (unsigned __int128)clock_nanoseconds() * host.clock_khz / 1000000;
}

static uint64_t read_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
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
    switch (kind) {
    case ABI_FAULT_BAD_CALL: runner_abandon(STATUS_InvalidPc);
    case ABI_FAULT_BAD_ADDRESS: runner_abandon(STATUS_IllegalAddress);
    case ABI_FAULT_MISALIGNED: runner_abandon(STATUS_MisalignedAddress);
    case ABI_FAULT_WARP_DEADLOCK:
        output_add(CHANNEL_ERROR,
                   "heddle: deadlock: lanes wait for each other in warp operations whose masks differ\n");
        runner_abandon(STATUS_LaunchFailure);
    default: runner_abandon(STATUS_LaunchFailure);
    }
}

const struct abi_services services = {
    .print = format_print,
    .allocate = allocate,
    .release = release,
    .clock = read_clock,
    .nanoseconds = read_time,
    .elapsed = clock_nanoseconds,
    .fail_assertion = fail_assertion,
    .fault = fault,
    .check_address = host_pointers_check,
    .is_cooperative = sm_is_cooperative,
    .grid_workspace = sm_workspace,
    .grid_arrive = sm_arrive,
    .grid_wait = sm_wait,
    .launch = requests_launch,
    .request = requests_serve,
    .await_children = requests_await,
    .barrier = fiber_barrier,
    .permute = fiber_permute,
    .ballot = fiber_ballot,
    .converge = fiber_converge,
    .pause = fiber_pause,
    .yield = stalls_yield,
    .sync_cores = cores_sync,
    .claim_copy = cores_claim_copy,
    .fail_task = cores_fail,
};
