/* What a kernel compiled with --probes tells its observer. Each probe names a site, which is an index into
 * the kernel's table, and a thread, counted within its block.
 *
 * An address comes with its base: the pointer that it was derived from, which says what object was meant.
 *
 * A taint follows a value that nothing defined, from the site that produced it to where it matters. It is 0
 * for a sound value. */
#ifndef HEDDLE_PROBE_H
#define HEDDLE_PROBE_H

#include <stdint.h>

enum {
    TAINTED = 1 << 0,
    TAINT_COMPUTED = 1 << 1, /* it is no longer a mere copy */
    TAINT_SITE_SHIFT = 2,
    PROBE_MAX_SITES = 1 << 20,
};

enum site_flag {
    SITE_READS = 1 << 0,
    SITE_WRITES = 1 << 1,
    SITE_ATOMIC = 1 << 2,
    SITE_VOLATILE = 1 << 3,
    SITE_GUESS = 1 << 4,    /* a plain read that an atomic operation then confirms */
    SITE_OBSERVES = 1 << 5, /* the program looks at what it read */
    SITE_SHUFFLE = 1 << 6,
    SITE_BLOCK_SCOPE = 1 << 7,
    SITE_MEETS = 1 << 8, /* a warp operation */
};

struct probe_site {
    uint32_t file, function, object; /* offsets into the table's strings; the object may be "" */
    uint32_t line, column;
    uint32_t bytes, alignment, flags;
    uint32_t
        space; /* for an on-chip variable: an enum bang_space; in WRAM, `alignment` is the lanes' stride */
    uint32_t dominator;    /* for a barrier: the last that every path to it passes, or else itself */
    uint32_t kind, weight; /* for counters: see count.h */
};

struct probe_table {
    uint32_t site_count;
    struct probe_site sites[]; /* the strings follow */
};

static inline const char *probe_string(const struct probe_table *table, uint32_t offset)
{
    return (const char *)(table->sites + table->site_count) + offset;
}

struct probe_loaded {
    void *address;
    uint64_t taint;
};

/* A probe that returns an address says where the access must really go. */
struct probes {
    struct probe_loaded (*load)(uint32_t site, uint32_t thread, char *address, char *base);
    void *(*store)(uint32_t site, uint32_t thread, char *address, char *base, uint64_t value, uint32_t taint);
    /* These two come before and after an atomic or volatile access, as other lanes may run in between. The
     * second returns the taint of what was read. */
    void *(*locate)(uint32_t site, uint32_t thread, char *address, char *base);
    uint32_t (*accessed)(uint32_t site, uint32_t thread, char *address, char *base, uint32_t changed,
                         uint32_t taint);
    /* For a local or read-only object. */
    void *(*bound)(uint32_t site, uint32_t thread, char *address, char *base, uint64_t size, uint64_t bytes);
    /* These two do the work themselves. A copy reads at `site` and writes at the next. */
    void (*copy)(uint32_t site, uint32_t thread, char *to, char *to_base, char *from, char *from_base,
                 uint64_t bytes);
    void (*fill)(uint32_t site, uint32_t thread, char *to, char *base, uint32_t value, uint64_t bytes);
    void (*use)(uint32_t taint, uint32_t thread);

    /* Each thread starts by declaring the shared variables. A site of no bytes is the dynamic one. */
    void (*declare)(uint32_t site, char *address);
    void *(*allocate)(uint32_t site, uint32_t thread, uint64_t bytes);
    void (*release)(uint32_t site, uint32_t thread, char *memory);

    /* The first two wait for the other threads. */
    void (*barrier)(uint32_t site, uint32_t thread);
    void (*meet)(uint32_t site, uint32_t thread, uint32_t mask);
    void (*fence)(uint32_t site, uint32_t thread);
    /* At a branch that may lead around the barrier of this site, and on to more work. */
    void (*detour)(uint32_t site, uint32_t thread, uint32_t is_taken);

    /* For BANG C. `arrive` and `depart` surround a barrier, and `begin_copy` precedes `copy`. */
    void (*declare_on_chip)(uint32_t site, uint32_t thread, char *address, uint64_t cluster_bytes);
    void (*arrive)(uint32_t site, uint32_t thread, uint32_t whom);
    void (*depart)(uint32_t thread);
    void (*begin_copy)(uint32_t site, uint32_t thread, char *to, char *from, uint64_t bytes,
                       uint32_t direction, uint32_t is_asynchronous);
    void (*drain)(uint32_t thread, uint32_t pipelines);
};

#endif
