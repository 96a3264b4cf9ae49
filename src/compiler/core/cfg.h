/* A snapshot of a function's control flow: block order, dominators and natural loops. Any change to the
 * branches makes it stale. */
#ifndef HEDDLE_COMPILER_CFG_H
#define HEDDLE_COMPILER_CFG_H

#include "compiler/core/ir.h"

struct cfg_block {
    LLVMBasicBlockRef llvm;
    unsigned number; /* in reverse postorder */
    GPtrArray *predecessors, *successors;
    struct cfg_block *dominator;
    struct cfg_block *loop;  /* the header of the innermost loop around it; a header is its own */
    struct cfg_block *outer; /* for a header: that of the next loop out */
};

struct cfg {
    GPtrArray *blocks; /* the reachable ones, in reverse postorder */
    GHashTable *by_llvm;
};

/* Where the order is free, the blocks in the set `late` (which may be NULL) come after their siblings. */
struct cfg *cfg_new(LLVMValueRef function, GHashTable *late);
void cfg_free(struct cfg *cfg);
typedef struct cfg Cfg;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cfg, cfg_free)

struct cfg_block *cfg_at(const struct cfg *cfg, unsigned number);
struct cfg_block *cfg_find(const struct cfg *cfg, LLVMBasicBlockRef block); /* NULL if it is unreachable */
bool cfg_dominates(const struct cfg_block *a, const struct cfg_block *b);
bool cfg_in_loop(const struct cfg_block *block, const struct cfg_block *header);
bool cfg_loop_defines(const struct cfg *cfg, const struct cfg_block *header, LLVMValueRef value);

/* The set of LLVM blocks from which `target` can be reached, itself included, with or without going round a
 * loop. Adds to `found`, and does not search past what is there already. */
void cfg_find_ancestors(const struct cfg_block *target, bool round_loops, GHashTable *found);

/* Overrules the source's pragma. Once means that the loop stays as it is. */
enum { CFG_FULLY = 0 };
void cfg_ask_to_unroll(const struct cfg_block *header, unsigned times);

#define EACH_INSTRUCTION_IN_LOOP(instruction, cfg, header)              \
    for (unsigned n_ = (header)->number; n_ < (cfg)->blocks->len; n_++) \
        if (cfg_in_loop(cfg_at(cfg, n_), header))                       \
            EACH_INSTRUCTION (instruction, cfg_at(cfg, n_)->llvm)

#endif
