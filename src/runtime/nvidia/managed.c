/* The driver pins memory once for all cards, but in the name of one context, and the pin ends with that
 * context. So when a card gives up a variable that it pinned, another that uses it must pin it again. */
#include "runtime/nvidia/managed.h"

#include "runtime/device.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/storage.h"
#include "runtime/support.h"

struct shared {
    UT_hash_handle hh;
    void *variable;
    size_t bytes;
    bool is_pinned;
    int pinner;
    void *holders[MAX_DEVICES]; /* null for a card that does not use it */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shared *table;

static struct shared *find(void *variable)
{
    struct shared *shared = NULL;
    HASH_FIND_PTR(table, &variable, shared);
    return shared;
}

static bool is_used(const struct shared *shared)
{
    for (int device = 0; device < device_count(); device++)
        if (shared->holders[device])
            return true;
    return false;
}

static enum status map(struct shared *shared, int device)
{
    ON_DEVICE(device);
    TRY(card_enter(device));
    if (!shared->is_pinned) {
        TRY(storage_pin(shared->variable, shared->bytes, 0));
        shared->is_pinned = true;
        shared->pinner = device;
    }
    void *mapped;
    TRY(driver.MemHostGetDevicePointer(&mapped, shared->variable, 0));
    TRY(driver.MemcpyHtoD(shared->holders[device], &mapped, sizeof mapped));
    return driver.StreamSynchronize(NULL);
}

/* It fails while a context with a fault holds the old pin, and is tried again after the reset. */
static void map_again(struct shared *shared)
{
    for (int device = 0; device < device_count(); device++)
        if (shared->holders[device])
            map(shared, device);
}

static void unpin(struct shared *shared)
{
    for (int device = 0; device < device_count(); device++)
        if (shared->holders[device] && !card_enter(device))
            driver.CtxSynchronize();
    storage_unpin(shared->variable);
    shared->is_pinned = false;
}

enum status managed_share(void *variable, size_t bytes, void *holder)
{
    HOLD(&lock);
    struct shared *shared = find(variable);
    if (!shared) {
        shared = malloc(sizeof *shared);
        REQUIRE(shared, MemoryAllocation);
        *shared = (struct shared){.variable = variable, .bytes = bytes};
        HASH_ADD_PTR(table, variable, shared);
        if (!shared->hh.tbl) {
            free(shared);
            return STATUS_MemoryAllocation;
        }
    }
    shared->holders[device_current()] = holder;
    return map(shared, device_current());
}

void managed_withdraw(void *variable)
{
    HOLD(&lock);
    struct shared *shared = find(variable);
    if (!shared)
        return;
    shared->holders[device_current()] = NULL;
    if (shared->is_pinned && shared->pinner == device_current()) {
        unpin(shared);
        map_again(shared);
    }
    if (!is_used(shared)) {
        HASH_DEL(table, shared);
        free(shared);
    }
}

void managed_restore(void)
{
    HOLD(&lock);
    for (struct shared *shared = table; shared; shared = shared->hh.next)
        if (!shared->is_pinned)
            map_again(shared);
}
