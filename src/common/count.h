/* What a kernel compiled with --counters tells its observer. It uses the table of sites of probe.h, with a
 * `kind` for each. The first site is the kernel itself. */
#ifndef HEDDLE_COUNT_H
#define HEDDLE_COUNT_H

#include <stdint.h>

enum count_kind {
    COUNT_KERNEL, /* `object` is its symbol, and `bytes` its static shared memory */

    /* A warp reports at these, with an address for each lane. Each moves `bytes`. */
    COUNT_GLOBAL_LOAD,
    COUNT_GLOBAL_STORE,
    COUNT_GLOBAL_ATOMIC,
    COUNT_SHARED_LOAD,
    COUNT_SHARED_STORE,
    COUNT_SHARED_ATOMIC,

    /* And at the end of straight code. At a branch, the lanes that take it are flagged. The `weight`
     * is its instructions. */
    COUNT_JUMP,
    COUNT_BRANCH,

    /* Nothing reports at these. The code that ends at the site `dominator` does `weight` of them. */
    COUNT_INSTRUCTION,
    COUNT_INTEGER,
    COUNT_FLOAT,
    COUNT_DOUBLE,
    COUNT_MATHS,
    COUNT_LOCAL,
    COUNT_CONSTANT,
    COUNT_BARRIER,

    /* BANG C, where a core reports as a warp of one. `object` names the intrinsic or the variable. */
    COUNT_INTRINSIC, /* with its elements */
    COUNT_COPY,      /* the call; a site of the next kind follows for each direction */
    COUNT_DIRECTION,
    COUNT_PIECE,   /* of the core's latest copy, with bytes * COUNT_DIRECTIONS + direction */
    COUNT_ON_CHIP, /* a variable of `bytes`, in a `space` that holds `weight` */
};

enum { COUNT_DIRECTIONS = 24 };
enum { COUNT_IS_PARTIAL = 1 }; /* a flag of the kernel: it uses textures or wmma, which go uncounted */

/* An access counts for the lanes that are both running and flagged. */
struct counters {
    /* From vector code. `values` has one for each lane, or is null if the site takes none. */
    void (*warp)(uint32_t site, uint32_t running, uint32_t flagged, const uint64_t *values);
    /* From fibers. The lanes that are running call it in rising order, and no other comes between them. */
    void (*lane)(uint32_t site, uint32_t running, uint32_t lane, uint32_t is_flagged, uint64_t value);
};

#endif
