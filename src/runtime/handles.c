#include "runtime/handles.h"

#include "runtime/device.h"

static struct handle *find(const struct handles *set, const void *address)
{
    struct handle *handle = NULL;
    HASH_FIND_PTR(set->table, &address, handle);
    return handle;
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

/* Returns a list, which is linked by `hh.next`. */
static struct handle *take_owned(struct handles *set)
{
    HOLD(&set->lock);
    struct handle *taken = NULL, *handle, *next;
    HASH_ITER (hh, set->table, handle, next)
        if (handle->context == context_current()) {
            take(set, handle)->hh.next = taken;
            taken = handle;
        }
    return taken;
}

void handles_reset(struct handles *set, void (*discard)(void *member))
{
    for (struct handle *handle = take_owned(set), *next; handle; handle = next) {
        next = handle->hh.next;
        discard(handle);
    }
}

void handles_visit(struct handles *set, void (*visit)(void *member))
{
    HOLD(&set->lock);
    for (struct handle *handle = set->table; handle; handle = handle->hh.next)
        visit(handle);
}
