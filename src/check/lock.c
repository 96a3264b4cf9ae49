#include "check/lock.h"

#include "runtime/support.h"

#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t moved = PTHREAD_COND_INITIALIZER;
static atomic_uint next_ticket, serving;
static _Thread_local bool is_holder;

bool checker_lock_take(void)
{
    if (is_holder)
        return false;
    HOLD(&lock);
    for (unsigned ticket = next_ticket++; serving != ticket;)
        pthread_cond_wait(&moved, &lock);
    return is_holder = true;
}

void checker_lock_release(const bool *taken)
{
    if (!*taken)
        return;
    HOLD(&lock);
    is_holder = false;
    serving++;
    pthread_cond_broadcast(&moved);
}

bool checker_lock_yield(void)
{
    if (next_ticket == serving + 1)
        return false;
    checker_lock_release(&(bool){true});
    return checker_lock_take();
}
