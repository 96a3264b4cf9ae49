/* What the passes that make PTX share. They run in a process of their own, which a failure simply ends. */
#ifndef HEDDLE_COMPILER_NVPTX_PASSES_H
#define HEDDLE_COMPILER_NVPTX_PASSES_H

#include "common/image.h"
#include "compiler/passes/passes.h"

struct ptx_target {
    struct unit unit;
    const struct image *image;
    int architecture; /* of the oldest card that must load it */
    bool is_specific; /* and no later card can */
    int version;      /* of PTX: 78 for 7.8 */
    bool flushes;     /* some function takes subnormal floats for zero */
};

/* It is made of NVVM IR alone. Such PTX keeps what it exports and what it leaves undefined. */
static inline bool nvptx_is_relocatable(const struct ptx_target *t)
{
    return t->image->header->flags & IMAGE_RELOCATABLE;
}

G_GNUC_PRINTF(1, 2) G_NORETURN void nvptx_fail(const char *format, ...);

/* A string attribute of a function, or NULL. */
const char *nvptx_setting(LLVMValueRef function, const char *name);

void nvptx_open_target(struct ptx_target *t); /* target.c */

/* The passes, in their order. */
void nvptx_export_symbols(struct ptx_target *t);          /* symbols.c */
void nvptx_apply_scopes(struct ptx_target *t);            /* scopes.c */
void nvptx_lower_operations(struct ptx_target *t);        /* operations.c */
void nvptx_lower_matrices(struct ptx_target *t);          /* matrices.c */
void nvptx_link_library(struct ptx_target *t);            /* library.c */
void nvptx_prepare_flushing(struct ptx_target *t);        /* flushing.c */
void nvptx_optimise(struct ptx_target *t);                /* optimise.c */
void nvptx_place_matrices(struct ptx_target *t);          /* matrices.c */
void nvptx_peephole(struct ptx_target *t);                /* peephole.c */
void nvptx_coarsen_blocks(struct ptx_target *t);          /* coarsen.c */
void nvptx_flush_signs(struct ptx_target *t);             /* flushing.c */
void nvptx_drop_shift_nsw(struct ptx_target *t);          /* errata.c */
void nvptx_freeze_wrapping_indices(struct ptx_target *t); /* errata.c */
void nvptx_raise_target(struct ptx_target *t);            /* target.c */

/* These take over the finished text. */
char *nvptx_avoid_errata(char *text);                        /* errata.c */
char *nvptx_bypass_caches(LLVMModuleRef module, char *text); /* caches.c */

#endif
