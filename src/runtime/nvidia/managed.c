/* The driver pins memory once for all cards, but in the name of one context, and the pin ends with that
 * context. So when one gives up a variable that it pinned, another that uses it must pin it again. */
#include "runtime/nvidia/managed.h"

#include "runtime/device.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/storage.h"
#include "runtime/support.h"

/* A context that uses a variable, and the place where its kernels look for the address. */
struct user {
    struct user *next;
    int context;
    void *holder;
};

struct shared {
    UT_hash_handle hh;
    void *variable;
    size_t bytes;
    bool is_pinned;
    int pinner;
    struct user *users;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shared *table;

static struct shared *find(void *variable)
{
    struct shared *shared = NULL;
    HASH_FIND_PTR(table, &variable, shared);
    return shared;
}

static enum status map(struct shared *shared, const struct user *user)
{
    IN_CONTEXT(user->context);
    TRY(card_enter(user->context));
    if (!shared->is_pinned) {
        TRY(storage_pin(shared->variable, shared->bytes, 0));
        shared->is_pinned = true;
        shared->pinner = user->context;
    }
    void *mapped;
    TRY(driver.MemHostGetDevicePointer(&mapped, shared->variable, 0));
    TRY(driver.MemcpyHtoD(user->holder, &mapped, sizeof mapped));
    return driver.StreamSynchronize(NULL);
}

/* It fails while a context with a fault holds the old pin, and is tried again after the reset. */
static void map_again(struct shared *shared)
{
    for (const struct user *user = shared->users; user; user = user->next)
        map(shared, user);
}

static void unpin(struct shared *shared)
{
    for (const struct user *user = shared->users; user; user = user->next)
        if (!card_enter(user->context))
            driver.CtxSynchronize();
    storage_unpin(shared->variable);
    shared->is_pinned = false;
}

static struct shared *add(void *variable, size_t bytes)
{
    struct shared *shared = malloc(sizeof *shared);
    if (!shared)
        return NULL;
    *shared = (struct shared){.variable = variable, .bytes = bytes};
    HASH_ADD_PTR(table, variable, shared);
    if (shared->hh.tbl)
        return shared;
    free(shared);
    return NULL;
}

enum status managed_share(void *variable, size_t bytes, void *holder)
{
    HOLD(&lock);
    struct shared *shared = find(variable);
    shared = shared ? shared : add(variable, bytes);
    struct user *user = shared ? malloc(sizeof *user) : NULL;
    REQUIRE(user, MemoryAllocation);
    *user = (struct user){shared->users, context_current(), holder};
    shared->users = user;
    return map(shared, user);
}

void managed_withdraw(void *variable)
{
    HOLD(&lock);
    struct shared *shared = find(variable);
    if (!shared)
        return;
    struct user *user;
    LL_SEARCH_SCALAR(shared->users, user, context, context_current());
    if (user)
        LL_DELETE(shared->users, user);
    free(user);
    if (shared->is_pinned && shared->pinner == context_current()) {
        unpin(shared);
        map_again(shared);
    }
    if (!shared->users) {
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
