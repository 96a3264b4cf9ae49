#include "api/contexts.h"

#include "api/arrays.h"
#include "api/modules.h"
#include "common/log.h"
#include "runtime/graph/executable.h"
#include "runtime/peers.h"
#include "runtime/thread_storage.h"

#include <stdatomic.h>

enum { MAX_DEPTH = 64 };

struct CUctx_st {
    atomic_bool is_active;
    atomic_bool runtime_has_one; /* of the references */
    int references;              /* to a primary one */
    atomic_uint endings;
};

/* Programs push one context again and again, and never pop it. */
struct level {
    CUcontext context;
    unsigned times;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for starting and ending them */
static struct CUctx_st contexts[MAX_CONTEXTS];           /* by number, so the primary ones come first */
static _Thread_local struct level *stack;                /* of MAX_DEPTH, once the thread has had a context */
static _Thread_local unsigned depth;

CUcontext contexts_current(void)
{
    return stack && depth > 0 ? stack[depth - 1].context : NULL;
}

static int number_of(CUcontext context)
{
    return (int)(context - contexts);
}

static bool is_created(CUcontext context)
{
    return number_of(context) >= MAX_DEVICES;
}

bool contexts_is_created(void)
{
    return contexts_current() && is_created(contexts_current());
}

CUcontext contexts_handle(int number)
{
    return &contexts[number];
}

bool contexts_is_active(int number)
{
    return contexts[number].is_active;
}

uint64_t contexts_id(int number)
{
    return (uint64_t)contexts[number].endings * MAX_CONTEXTS + number + 1;
}

int contexts_number(CUcontext context)
{
    size_t offset = (uintptr_t)context - (uintptr_t)contexts;
    if (offset >= sizeof contexts || offset % sizeof *contexts != 0)
        return -1;
    bool exists = is_created(context) ? context->is_active : number_of(context) < device_count();
    return exists ? number_of(context) : -1;
}

static void enter(CUcontext context)
{
    context_select(context ? number_of(context) : device_current());
}

/* A thread that is ending may have lost its stack, and still make calls. */
static enum status make_room(void)
{
    if (!stack)
        depth = 0;
    return depth < MAX_DEPTH && thread_storage_provide(&stack, MAX_DEPTH * sizeof *stack)
               ? STATUS_OK
               : STATUS_MemoryAllocation;
}

static enum status push(CUcontext context)
{
    if (context != contexts_current()) {
        TRY(make_room());
        stack[depth++] = (struct level){context, 0};
    }
    stack[depth - 1].times++;
    enter(context);
    return STATUS_OK;
}

static void pop(void)
{
    if (contexts_current() && --stack[depth - 1].times == 0)
        depth--;
    enter(contexts_current());
}

static void start_for_runtime(CUcontext primary)
{
    if (primary->is_active && primary->runtime_has_one)
        return;
    HOLD(&lock);
    primary->references += !primary->runtime_has_one;
    primary->runtime_has_one = true;
    primary->is_active = true;
}

enum status contexts_use_primary(int device)
{
    start_for_runtime(&contexts[device]);
    pop();
    return push(&contexts[device]);
}

enum status contexts_check(void)
{
    REQUIRE(contexts_current(), DeviceUninitialized);
    REQUIRE(contexts_current()->is_active, ContextIsDestroyed);
    return device_check();
}

enum status contexts_check_or_start(void)
{
    TRY(device_check());
    CUcontext context = contexts_current();
    if (!context)
        return contexts_use_primary(device_current());
    if (!is_created(context))
        start_for_runtime(context);
    return context->is_active ? STATUS_OK : STATUS_DeviceUninitialized;
}

/* Host functions may need the lock, so the waiting is done without it. */
enum status contexts_wait(int device)
{
    TRY(device_check_caller());
    for (int i = 0; i < CONTEXTS_EACH; i++) {
        IN_CONTEXT(i * MAX_DEVICES + device);
        if (contexts[context_current()].is_active)
            backend->wait(NULL, BLOCK);
    }
    return STATUS_OK;
}

/* Returns the first such context of a device from this one on, or null. */
static CUcontext find(int number, bool is_active)
{
    while (number < MAX_CONTEXTS && contexts[number].is_active != is_active)
        number += MAX_DEVICES;
    return number < MAX_CONTEXTS ? &contexts[number] : NULL;
}

static void end(CUcontext context)
{
    IN_CONTEXT(number_of(context));
    backend->wait(NULL, BLOCK); /* for what another thread has submitted meanwhile */
    context->is_active = false;
    context->endings++;
    modules_end_context();
    bool is_last = !find(device_current(), true);
    graphs_reset(is_last);
    context_end(is_last);
    api_forget_references();
}

enum status contexts_retain(CUcontext *context, CUdevice device)
{
    REQUIRE(context, InvalidValue);
    TRY(api_check_device(device));
    HOLD(&lock);
    contexts[device].references++;
    contexts[device].is_active = true;
    RETURN_THROUGH(context, &contexts[device]);
}

static enum status drop_reference(CUcontext primary, bool *was_last)
{
    HOLD(&lock);
    REQUIRE(primary->references > 0, DeviceUninitialized);
    *was_last = --primary->references == 0;
    if (*was_last)
        primary->runtime_has_one = false;
    return STATUS_OK;
}

enum status contexts_release(CUdevice device)
{
    bool was_last;
    TRY(api_check_device(device));
    TRY(drop_reference(&contexts[device], &was_last));
    if (!was_last)
        return STATUS_OK;
    TRY(contexts_wait(device));
    HOLD(&lock);
    if (contexts[device].references == 0)
        end(&contexts[device]);
    return STATUS_OK;
}

enum status contexts_reset(CUdevice device)
{
    TRY(api_check_device(device));
    TRY(contexts_wait(device));
    HOLD(&lock);
    end(&contexts[device]);
    return STATUS_OK;
}

enum status contexts_push(CUcontext context)
{
    REQUIRE(context, InvalidValue);
    REQUIRE(contexts_number(context) >= 0, DeviceUninitialized);
    return push(context);
}

enum status contexts_pop(CUcontext *context)
{
    if (context)
        *context = contexts_current();
    REQUIRE(contexts_current(), DeviceUninitialized);
    pop();
    return STATUS_OK;
}

enum status contexts_set(CUcontext context)
{
    REQUIRE(!context || contexts_number(context) >= 0, DeviceUninitialized);
    pop();
    return context ? push(context) : STATUS_OK;
}

enum status contexts_check_flags(unsigned flags)
{
    unsigned schedule = flags & CU_CTX_SCHED_MASK;
    return flags <= CU_CTX_FLAGS_MASK && (schedule & (schedule - 1)) == 0 ? STATUS_OK : STATUS_InvalidValue;
}

unsigned contexts_flags(void)
{
    return device_setting(SETTING_FLAGS) | (contexts_is_created() ? 0 : CU_CTX_MAP_HOST);
}

enum status contexts_link(int peer, unsigned flags, bool enable)
{
    REQUIRE(flags == 0, InvalidValue);
    if (context_device(peer) == device_current())
        return enable ? STATUS_PeerAccessUnsupported : STATUS_PeerAccessNotEnabled;
    return peers_link(peer, enable);
}

static enum status begin(CUcontext context, unsigned flags)
{
    IN_CONTEXT(number_of(context));
    TRY(device_check());
    TRY(context_begin(flags));
    context->is_active = true;
    return STATUS_OK;
}

enum status contexts_create(CUcontext *context, const CUctxCreateParams *options, unsigned flags,
                            CUdevice device)
{
    REQUIRE(context, InvalidValue);
    TRY(contexts_check_flags(flags));
    REQUIRE(!options || (options->numExecAffinityParams == 0 && !options->cigParams), NotSupported);
    TRY(make_room());
    TRY(api_check_device(device));
    HOLD(&lock);
    CUcontext made = find(MAX_DEVICES + device, false);
    if (!made) {
        log_always("%s: a device can have at most %d contexts at a time", caller.spelling, CONTEXTS_EACH);
        return STATUS_MemoryAllocation;
    }
    TRY(begin(made, flags));
    return push(*context = made);
}

enum status contexts_destroy(CUcontext context)
{
    REQUIRE(context, InvalidValue);
    REQUIRE(contexts_number(context) >= MAX_DEVICES, DeviceUninitialized);
    TRY(contexts_wait(context_device(number_of(context))));
    HOLD(&lock);
    REQUIRE(context->is_active, DeviceUninitialized);
    end(context);
    if (context == contexts_current())
        pop();
    return STATUS_OK;
}
