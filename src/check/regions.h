/* The memory that kernels may use, and what is known of each of its bytes.
 *
 * The program's pointers lead into an arena whose addresses are never used twice and lie far apart, so a
 * stale or wild pointer is recognised. The bytes are elsewhere, `shift` away. That leaves the arena's pages
 * free to be closed to the host. */
#ifndef HEDDLE_CHECK_REGIONS_H
#define HEDDLE_CHECK_REGIONS_H

#include "check/history.h"

/* It begins as enum memory_kind does. */
enum region_kind {
    REGION_DEVICE,
    REGION_MANAGED,
    REGION_PINNED,
    REGION_REGISTERED,
    REGION_VARIABLE,
    REGION_HEAP,
    REGION_SHARED,  /* or SRAM */
    REGION_ON_CHIP, /* of one BANG core; it has no cells */
    REGION_PRIVATE, /* a local array, or a kernel's read-only data; it has no cells */
};

_Static_assert(REGION_VARIABLE == (unsigned)MEMORY_VARIABLE, "the kinds of memory have changed");

enum { ACCESS_WRITES = 1, ACCESS_STRONG = 2 /* atomic or volatile */ };

struct access {
    uint32_t epoch; /* 0 for none */
    uint32_t kind : 2, thread : 10, site : 20;
};

/* The last write to a word, and two of the reads and atomic operations since then. */
struct cell {
    struct access write, others[2];
    uint32_t safe_epoch; /* an epoch in which it is safe to read, and one more read would tell nothing new */
};

enum {
    WORD = 4,
    WORD_DEFINED = 0xf, /* a bit for each byte */
    WORD_SPLIT = 0x10,  /* its bytes have cells of their own */
};

struct extent {
    size_t begin, end;
};

struct region {
    char *start;
    size_t bytes;
    ptrdiff_t shift;
    struct cell *cells, *byte_cells;
    uint8_t *states;  /* of its words */
    uint32_t *taints; /* in shared memory, of undefined words that a computation stored; or null */
    enum region_kind kind;
    int context;
    const struct pool *pool; /* that it came from, or null */
    bool is_freed;
    bool is_borrowed;               /* mapped or imported, so peers have no say in who reaches it */
    bool is_guarded;                /* the host may use it, but only when the device does not */
    struct watch *watch;            /* on its pages, if it is guarded */
    struct extent touched[2];       /* read and written by the running operation, if it is guarded */
    const char *name, *space;       /* the second is for on-chip memory */
    size_t lane_bytes, lane_stride; /* in WRAM, it has only a part of each lane */
    const struct origin *allocated, *freed;
};

bool regions_open(void);
char *arena_reserve(size_t bytes);
bool arena_holds(const void *address);

struct region *region_add(enum region_kind kind, char *start, size_t bytes, char *storage);
void region_remove(struct region *region);
struct region *region_at(size_t index);             /* NULL past the last */
struct region *region_find(const void *address);    /* that it is in, or just past */
struct region *region_nearest(const void *address); /* in the arena */

void region_reset_cells(struct region *region, bool is_defined);
void region_drop_cells(struct region *region);
void region_split_word(struct region *region, size_t word);
void region_define(struct region *region, size_t offset, size_t bytes, bool is_defined);
bool region_any_defined(const struct region *region, size_t offset, size_t bytes);
/* Either end may be null, for memory that is always defined. */
void region_copy_definedness(struct region *to, size_t to_offset, const struct region *from,
                             size_t from_offset, size_t bytes);

static inline bool region_holds(const struct region *region, const void *address, size_t bytes)
{
    size_t offset = (uintptr_t)address - (uintptr_t)region->start;
    return offset <= region->bytes && bytes <= region->bytes - offset;
}

struct phrase region_describe(const struct region *region);
/* Says how an access that the region does not hold lies to it. */
struct phrase region_describe_overrun(const struct region *region, const char *address, size_t bytes);
/* Makes it the finding's subject, and points to where it was freed and allocated. */
void region_explain(const struct region *region, struct journal_finding *finding);

#endif
