#include "api/contexts.h"

#include "api/arrays.h"
#include "api/driver/driver.h"

#include <stdatomic.h>

enum { MAX_DEPTH = 64 };

/* None is ever freed, as the stack of another thread may still hold it. */
struct CUctx_st {
    struct handle handle;
    CUcontext next_unused;
    atomic_bool is_created, is_active;
    unsigned flags;
    int references;              /* to a primary one */
    atomic_bool runtime_has_one; /* of them */
};

/* Programs push one context again and again, and never pop it. */
struct level {
    CUcontext context;
    unsigned times;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for starting and ending them */
static struct CUctx_st primaries[MAX_DEVICES];
static struct handles created = HANDLES_INITIALIZER;
static CUcontext unused;
static unsigned created_counts[MAX_DEVICES];
static _Thread_local struct level stack[MAX_DEPTH];
static _Thread_local unsigned depth;

CUcontext contexts_current(void)
{
    return depth > 0 ? stack[depth - 1].context : NULL;
}

bool contexts_is_created(void)
{
    return depth > 0 && contexts_current()->is_created;
}

CUcontext contexts_owner(int device, const void *context)
{
    return context ? (CUcontext)context : &primaries[device];
}

int contexts_device(CUcontext context)
{
    for (int device = 0; device < device_count(); device++)
        if (context == &primaries[device])
            return device;
    return handles_contain(&created, context) ? context->handle.device : -1;
}

static void enter(CUcontext context)
{
    if (!context)
        device_enter(device_current(), NULL);
    else if (context->is_created)
        device_enter(context->handle.device, context);
    else
        device_enter((int)(context - primaries), NULL);
}

static enum status push(CUcontext context)
{
    if (context != contexts_current()) {
        REQUIRE(depth < MAX_DEPTH, MemoryAllocation);
        stack[depth++] = (struct level){context, 0};
    }
    stack[depth - 1].times++;
    enter(context);
    return STATUS_OK;
}

static void pop(void)
{
    if (depth > 0 && --stack[depth - 1].times == 0)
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
    start_for_runtime(&primaries[device]);
    pop();
    return push(&primaries[device]);
}

enum status contexts_check(void)
{
    REQUIRE(depth > 0, DeviceUninitialized);
    REQUIRE(contexts_current()->is_active, ContextIsDestroyed);
    return device_check();
}

enum status contexts_check_or_start(void)
{
    TRY(device_check());
    CUcontext context = contexts_current();
    if (!context)
        return contexts_use_primary(device_current());
    if (!context->is_created)
        start_for_runtime(context);
    return context->is_active ? STATUS_OK : STATUS_DeviceUninitialized;
}

/* A fault in its work is not for this to report. The device's last context takes all that they shared. */
static void end(CUcontext context)
{
    ON_DEVICE(device_current());
    enter(context);
    int device = device_current();
    context->is_active = false;
    created_counts[device] -= context->is_created;
    modules_end_context();
    if (created_counts[device] > 0 || primaries[device].is_active)
        device_clear_context();
    else
        device_reset();
    api_forget_references();
    enter(contexts_current());
}

/* Host functions may need the lock, so the waiting is done without it. */
static enum status wait_for(int device)
{
    ON_DEVICE(device);
    return backend->wait(NULL, BLOCK) == STATUS_NotPermitted ? STATUS_NotPermitted : STATUS_OK;
}

enum status contexts_retain(CUcontext *context, CUdevice device)
{
    REQUIRE(context, InvalidValue);
    TRY(api_check_device(device));
    HOLD(&lock);
    primaries[device].references++;
    primaries[device].is_active = true;
    RETURN_THROUGH(context, &primaries[device]);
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
    TRY(drop_reference(&primaries[device], &was_last));
    if (!was_last)
        return STATUS_OK;
    TRY(wait_for(device));
    HOLD(&lock);
    if (primaries[device].references == 0)
        end(&primaries[device]);
    return STATUS_OK;
}

enum status contexts_reset(CUdevice device)
{
    TRY(api_check_device(device));
    TRY(wait_for(device));
    HOLD(&lock);
    end(&primaries[device]);
    return STATUS_OK;
}

enum status contexts_push(CUcontext context)
{
    REQUIRE(context, InvalidValue);
    REQUIRE(contexts_device(context) >= 0, DeviceUninitialized);
    return push(context);
}

enum status contexts_pop(CUcontext *context)
{
    if (context)
        *context = contexts_current();
    REQUIRE(depth > 0, DeviceUninitialized);
    pop();
    return STATUS_OK;
}

enum status contexts_set(CUcontext context)
{
    REQUIRE(!context || contexts_device(context) >= 0, DeviceUninitialized);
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
    return contexts_is_created() ? contexts_current()->flags
                                 : device_setting(SETTING_FLAGS) | CU_CTX_MAP_HOST;
}

enum status contexts_create(CUcontext *context, const CUctxCreateParams *options, unsigned flags,
                            CUdevice device)
{
    REQUIRE(context, InvalidValue);
    TRY(contexts_check_flags(flags));
    REQUIRE(!options || (options->numExecAffinityParams == 0 && !options->cigParams), NotSupported);
    REQUIRE(depth < MAX_DEPTH, MemoryAllocation);
    TRY(api_check_device(device));
    HOLD(&lock);
    unused = unused ? unused : calloc(1, sizeof *unused);
    CUcontext made = unused;
    REQUIRE(made, MemoryAllocation);
    made->handle.device = device;
    REQUIRE(handles_add(&created, &made->handle), MemoryAllocation);
    unused = made->next_unused;
    made->flags = flags;
    made->is_created = made->is_active = true;
    created_counts[device]++;
    return push(*context = made);
}

enum status contexts_destroy(CUcontext context)
{
    REQUIRE(context, InvalidValue);
    REQUIRE(handles_contain(&created, context), DeviceUninitialized);
    TRY(wait_for(context->handle.device));
    HOLD(&lock);
    REQUIRE(handles_remove(&created, context), DeviceUninitialized);
    end(context);
    if (context == contexts_current())
        pop();
    context->next_unused = unused;
    unused = context;
    return STATUS_OK;
}
