/* Finds the loops in which a thread may be waiting for another. */
#ifndef HEDDLE_COMPILER_POLLS_H
#define HEDDLE_COMPILER_POLLS_H

#include "compiler/cpu/scalar/scalar.h"

struct wait {
    LLVMValueRef poll; /* on which an exit may depend; NULL if the loop is proved not to wait */
    bool spins;        /* a hint: it does little but ask the same question again */
    bool is_endless;   /* nothing but the answer ends it: no count, and no clock */
    bool is_global;    /* the answer may come from outside the block */
};

/* Whether its result can be news of another thread, or of the time. */
bool is_poll(LLVMValueRef instruction);
bool is_counting_atomic(
    LLVMValueRef access); /* an atomic that counts, and so changes memory at every iteration */
bool module_polls(LLVMModuleRef module);

/* Needs: module_polls(). */
struct wait examine_loop(const struct compilation *c, const struct cfg *cfg, const struct cfg_block *header);

/* An access's address as the program gave it, before any probe. */
LLVMValueRef unprobed_address(LLVMValueRef access);

#endif
