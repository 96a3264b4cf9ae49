/* The on-chip memories of Cambricon's architectures. */
#ifndef HEDDLE_COMMON_BANG_H
#define HEDDLE_COMMON_BANG_H

#include <neuware/bang/cores.h>

enum { BANG_DEFAULT_ARCHITECTURE = 372 };

/* A variable's section says which it is in. The last two have no limit; the very last is the intrinsics'. */
enum bang_space { BANG_NRAM, BANG_WRAM, BANG_SRAM, BANG_LDRAM, BANG_SPARE, BANG_SPACES };

static inline const char *bang_section(enum bang_space space)
{
    return (const char *const[]){"bang.nram", "bang.wram", "bang.sram", "bang.ldram", "bang.spare"}[space];
}

/* In KiB, or 0 if there is no limit. */
static inline int bang_capacity(enum bang_space space, unsigned architecture)
{
    switch (space) {
    case BANG_NRAM: return architecture == 372 ? 768 : 512;
    case BANG_WRAM: return architecture == 372 || architecture == 270 ? 1024 : 512;
    case BANG_SRAM: return architecture == 372 ? 4096 : 2048;
    default: return 0;
    }
}

#endif
