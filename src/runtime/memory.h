/* Every range of memory that the device knows, found by any address within it. */
#ifndef HEDDLE_MEMORY_H
#define HEDDLE_MEMORY_H

#include "runtime/sharing.h"

struct allocation {
    char *start;
    size_t bytes;
    enum memory_kind kind;
    unsigned flags;              /* the program's, or the enum image_space of a variable */
    struct pool *pool;           /* that owns it, or null */
    int context;                 /* that was current when it was tracked */
    const struct mipmap *mipmap; /* whose range it is, or null */
    unsigned number;             /* among those of its kind, from 1 */
    bool makes_copies_wait;      /* those that name no stream */
    uint32_t rights;             /* to a mapping: two bits for each device */
    struct backing *backing;     /* of a mapping */
};

enum allocation_flag {
    ALLOCATION_OF_GRAPH = 1 << 16,
    ALLOCATION_MAPPED = 1 << 17,   /* by the program, in a range that it has reserved */
    ALLOCATION_IMPORTED = 1 << 18, /* from another process */
    /* Such memory may have other addresses too, and is not the allocator's to free. */
    ALLOCATION_BORROWED = ALLOCATION_MAPPED | ALLOCATION_IMPORTED,
};

#define MEMORY_KIND(name) (1U << MEMORY_##name)

enum status memory_allocate(void **memory, enum memory_kind kind, size_t bytes, unsigned flags);
/* Lets devices reach the program's own memory. */
enum status memory_register(void *memory, size_t bytes, unsigned flags);
/* Waits for the device first. `kinds` is a set of MEMORY_KINDs; memory of any other is refused. */
enum status memory_free(void *memory, unsigned kinds);

/* These two change the record alone. The first fails if the range overlaps one that is known. */
enum status memory_track(const struct allocation *allocation);
bool memory_untrack(const void *start, unsigned kinds, struct allocation *removed);

enum status memory_make_copies_wait(const void *address, bool waits);
void memory_set_rights(const void *mapping, uint32_t rights);

bool memory_find(const void *address, struct allocation *found);
bool allocation_holds(const struct allocation *allocation, const void *address, size_t bytes);
/* Whether a copy may use the range, which can run on through mappings that adjoin. */
bool allocation_admits(const struct allocation *allocation, const void *address, size_t bytes, bool writes);
enum rights allocation_rights(const struct allocation *allocation, int device); /* to a mapping */
enum rights allocation_widest_rights(const struct allocation *allocation);
bool allocation_is_managed(const struct allocation *allocation);
bool allocation_is_reachable(const struct allocation *allocation); /* by the current context's kernels */
/* That whose work is waited for. Memory of a pool or a graph is the device's, and in no context. */
int allocation_context(const struct allocation *allocation);

/* The size of the largest range since the last reset. */
size_t memory_largest(void);
void memory_note_span(size_t bytes); /* of mappings that kernels may take for one range; it outlasts resets */
/* Releases what the current context owns, or all that the device has, but for variables and mappings. */
void memory_reset(bool whole_device);

#endif
