/* Sets of live objects, so that a stale or invented handle is an error and not a crash. */
#ifndef HEDDLE_HANDLES_H
#define HEDDLE_HANDLES_H

#include "runtime/support.h"

/* The first member of an object whose address programs hold. */
struct handle {
    const void *self;
    int context; /* that owns it */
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
/* Removes the members that the current context owns, and then passes each to `discard`. */
void handles_reset(struct handles *set, void (*discard)(void *member));
/* The set is locked meanwhile. */
void handles_visit(struct handles *set, void (*visit)(void *member));

#endif
