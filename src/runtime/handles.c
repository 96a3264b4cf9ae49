#include "runtime/handles.h"

#include "runtime/device.h"

static struct handle *find(const struct handles *set, const void *address)
{
    struct handle *handle = NULL;
    HASH_FIND_PTR(set->table, &address, handle);
    return handle;
}

static const void *context_on(int device)
{
    return device == device_current() ? device_context() : NULL;
}

static struct handle *take(struct handles *set, struct handle *handle)
{
    if (handle)
        HASH_DEL(set->table, handle);
    return handle;
}

bool handles_add(struct handles *set, struct handle *handle)
{
    HOLD(&set->lock);
    handle->self = handle;
    handle->context = context_on(handle->device);
    HASH_ADD_PTR(set->table, self, handle);
    return handle->hh.tbl;
}

bool handles_contain(struct handles *set, const void *address)
{
    HOLD(&set->lock);
    return find(set, address);
}

bool handles_remove(struct handles *set, const void *address)
{
    HOLD(&set->lock);
    return take(set, find(set, address));
}

void *handles_take(struct handles *set, int device)
{
    HOLD(&set->lock);
    struct handle *handle = set->table;
    while (handle && (handle->device != device || handle->context != context_on(device)))
        handle = handle->hh.next;
    return take(set, handle);
}
