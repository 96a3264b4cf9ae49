/* Times the program's calls of the API, by name. */
#include "profile/counting.h"
#include "runtime/clock.h"
#include "runtime/support.h"

#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local const char *current;
static _Thread_local uint64_t began;

void calls_enter(const char *name)
{
    current = name;
    began = clock_nanoseconds();
}

static struct ledger_call *find_call(const char *name)
{
    for (struct ledger_call *call = ledger->calls; call < ledger->calls + MAX_CALLS; call++) {
        if (!call->count)
            snprintf(call->name, sizeof call->name, "%s", name);
        if (strncmp(call->name, name, sizeof call->name - 1) == 0)
            return call;
    }
    return NULL;
}

void calls_leave(void)
{
    uint64_t time = clock_nanoseconds() - began;
    HOLD(&lock);
    struct ledger_call *call = current ? find_call(current) : NULL;
    current = NULL;
    if (!call)
        return;
    call->least = call->count ? MIN(call->least, time) : time;
    call->most = MAX(call->most, time);
    call->total += time;
    call->count++;
}
