/* A context is a name for a device: all those of one device share its memory, streams and sticky error. Each
 * thread has a stack of them, whose top selects the thread's device. */
#include "api/driver/driver.h"

#include <stdatomic.h>

enum { MAX_DEPTH = 64 };

struct CUctx_st {
    struct handle handle;
    unsigned flags;
    atomic_int references; /* to a primary one */
};

_Thread_local bool uses_runtime;
static struct CUctx_st primaries[MAX_DEVICES];
static struct handles created = HANDLES_INITIALIZER;
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local unsigned depth;

int contexts_device(CUcontext context)
{
    for (int device = 0; device < device_count(); device++)
        if (context == &primaries[device])
            return device;
    return handles_contain(&created, context) ? context->handle.device : -1;
}

/* The runtime API may have selected another device since. */
static CUcontext current(void)
{
    if (depth > 0 && contexts_device(stack[depth - 1]) == device_current())
        return stack[depth - 1];
    return uses_runtime ? &primaries[device_current()] : NULL;
}

enum status contexts_check(void)
{
    TRY(device_check());
    REQUIRE(current(), DeviceUninitialized);
    return STATUS_OK;
}

enum status contexts_retain(CUcontext *context, CUdevice device)
{
    REQUIRE(context, InvalidValue);
    TRY(api_check_device(device));
    primaries[device].references++;
    RETURN_THROUGH(context, &primaries[device]);
}

enum status contexts_release(CUdevice device)
{
    TRY(api_check_device(device));
    REQUIRE(primaries[device].references > 0, DeviceUninitialized);
    primaries[device].references--;
    return STATUS_OK;
}

enum status contexts_reset(CUdevice device)
{
    TRY(api_check_device(device));
    ON_DEVICE(device);
    return api_DeviceReset();
}

enum status contexts_push(CUcontext context)
{
    int device = contexts_device(context);
    REQUIRE(device >= 0, DeviceUninitialized);
    REQUIRE(depth < MAX_DEPTH, MemoryAllocation);
    stack[depth++] = context;
    return api_SetDevice(device);
}

enum status contexts_pop(CUcontext *context)
{
    CUcontext top = current();
    REQUIRE(top || depth > 0, DeviceUninitialized);
    if (context)
        *context = top;
    uses_runtime &= depth > 0;
    depth -= depth > 0;
    int device = depth > 0 ? contexts_device(stack[depth - 1]) : -1;
    return device >= 0 ? api_SetDevice(device) : STATUS_OK;
}

enum status contexts_set(CUcontext context)
{
    REQUIRE(!context || contexts_device(context) >= 0, DeviceUninitialized);
    if (depth > 0)
        TRY(contexts_pop(NULL));
    return context ? contexts_push(context) : STATUS_OK;
}

enum status contexts_get(CUcontext *context)
{
    RETURN_THROUGH(context, current());
}

enum status contexts_flags(unsigned *flags)
{
    if (current() == &primaries[device_current()])
        return api_GetDeviceFlags(flags);
    RETURN_THROUGH(flags, current()->flags);
}

enum status contexts_create(CUcontext *context, const CUctxCreateParams *options, unsigned flags,
                            CUdevice device)
{
    REQUIRE(context && flags <= CU_CTX_FLAGS_MASK, InvalidValue);
    REQUIRE(!options || (options->numExecAffinityParams == 0 && !options->cigParams), NotSupported);
    REQUIRE(depth < MAX_DEPTH, MemoryAllocation);
    TRY(api_SetDevice(device));
    CUcontext made = calloc(1, sizeof *made);
    if (!made || !handles_add(&created, &made->handle)) {
        free(made);
        return STATUS_MemoryAllocation;
    }
    made->handle.device = device;
    made->flags = flags;
    return contexts_push(*context = made);
}

/* Its work finishes first. A fault in that is not this call's to report. */
enum status contexts_destroy(CUcontext context)
{
    REQUIRE(context, InvalidValue);
    REQUIRE(handles_contain(&created, context), DeviceUninitialized);
    {
        ON_DEVICE(context->handle.device);
        device_synchronise();
    }
    if (depth > 0 && stack[depth - 1] == context)
        TRY(contexts_pop(NULL));
    if (handles_remove(&created, context))
        free(context);
    return STATUS_OK;
}
