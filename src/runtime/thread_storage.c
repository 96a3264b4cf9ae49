#include "runtime/thread_storage.h"

#include "runtime/support.h"

struct block {
    struct block *next;
    void **slot;
    max_align_t data[];
};

static pthread_key_t key; /* for each thread's list */
static bool has_key;

static void release(void *list)
{
    struct block *block, *next;
    LL_FOREACH_SAFE (list, block, next) {
        *block->slot = NULL;
        free(block);
    }
}

static void make_key(void)
{
    has_key = pthread_key_create(&key, release) == 0;
}

bool thread_storage_provide(void *slot, size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void **pointer = slot;
    if (*pointer)
        return true;
    pthread_once(&once, make_key);
    struct block *block = has_key ? calloc(1, sizeof *block + bytes) : NULL;
    if (block)
        *block = (struct block){pthread_getspecific(key), pointer};
    if (block && pthread_setspecific(key, block) == 0)
        *pointer = block->data;
    else
        free(block);
    return *pointer;
}
