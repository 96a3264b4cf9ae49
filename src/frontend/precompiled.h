/* Keeps the prelude precompiled in the cache, once for each set of flags: parsing it is most of a small
 * build. */
#ifndef HEDDLE_FRONTEND_PRECOMPILED_H
#define HEDDLE_FRONTEND_PRECOMPILED_H

#include "frontend/job.h"

struct precompiled {
    char *path;    /* NULL if there is none to be had */
    char *partial; /* where `process` writes it */
    GPid process;
};

/* Looks for the header that suits `command`, and starts to make it if it is missing. */
struct precompiled precompiled_start(const struct job *job, const Words *command);

/* Adds the flags that include the prelude, precompiled if that went well. */
void precompiled_finish(struct precompiled *header, Words *command);

/* Removes a header that clang has refused, as it does once the system's headers change. */
void precompiled_discard(const struct precompiled *header);

/* For preamble.c, which shares the folder. A key covers the words, clang and the SDK. */
bool precompiled_is_possible(const struct job *job);
char *precompiled_key(const Words *command);
bool precompiled_keep(const char *made, const char *path);

#endif
