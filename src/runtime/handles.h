/* Sets of live objects, so that a stale or invented handle is an error and not a crash. */
#ifndef HEDDLE_HANDLES_H
#define HEDDLE_HANDLES_H

#include "runtime/support.h"

/* The first member of an object whose address programs hold. */
struct handle {
    const void *self;
    int device;
    const void *context; /* that owns it */
    UT_hash_handle hh;
};

struct handles {
    pthread_mutex_t lock;
    struct handle *table;
};

#define HANDLES_INITIALIZER {PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, NULL}

bool handles_add(struct handles *set, struct handle *handle);
bool handles_contain(struct handles *set, const void *address);
bool handles_remove(struct handles *set, const void *address);
/* Removes and returns any member that the thread's context on that device owns, or returns NULL. */
void *handles_take(struct handles *set, int device);

#endif
