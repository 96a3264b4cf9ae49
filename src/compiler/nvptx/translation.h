/* What the passes that make PTX share. They run in a process of their own, which a failure simply ends. */
#ifndef HEDDLE_COMPILER_PTX_TRANSLATION_H
#define HEDDLE_COMPILER_PTX_TRANSLATION_H

#include "common/image.h"
#include "compiler/core/ir.h"

#include <llvm-c/TargetMachine.h>

enum { SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4 };

struct translation {
    LLVMModuleRef module;
    const struct image *image;
    LLVMTargetMachineRef machine;
    int architecture; /* of the oldest card that must load it */
    bool is_specific; /* and no later card can */
    int version;      /* of PTX: 78 for 7.8 */
    bool flushes;     /* some function takes subnormal floats for zero */
};

G_GNUC_PRINTF(1, 2) G_NORETURN void translation_fail(const char *format, ...);
void translation_optimise(struct translation *t, const char *passes);

static inline bool translation_is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv && !LLVMIsDeclaration(function);
}

/* A string attribute of a function, or NULL. */
const char *translation_setting(LLVMValueRef function, const char *name);

void ptx_open_target(struct translation *t); /* target.c */

/* The passes, in their order. */
void ptx_export_symbols(struct translation *t);   /* symbols.c */
void ptx_apply_scopes(struct translation *t);     /* scopes.c */
void ptx_lower_operations(struct translation *t); /* operations.c */
void ptx_lower_matrices(struct translation *t);   /* matrices.c */
void ptx_link_library(struct translation *t);     /* library.c */
void ptx_prepare_flushing(struct translation *t); /* flushing.c */
void ptx_optimise(struct translation *t);         /* optimise.c */
void ptx_place_matrices(struct translation *t);   /* matrices.c */
void ptx_polish(struct translation *t);           /* polish.c */
void ptx_merge_blocks(struct translation *t);     /* merge.c */
void ptx_settle_flushing(struct translation *t);  /* flushing.c */
void ptx_mend_shifts(struct translation *t);      /* errata.c */
void ptx_hide_wraps(struct translation *t);
void ptx_raise_target(struct translation *t); /* target.c */

/* These take over the finished text. */
char *ptx_avoid_errata(char *text);                        /* errata.c */
char *ptx_bypass_caches(LLVMModuleRef module, char *text); /* caches.c */

#endif
