/* The processor that code is made for. Nothing else in the compiler names an instruction set. */
#ifndef HEDDLE_COMPILER_MACHINE_H
#define HEDDLE_COMPILER_MACHINE_H

#include "compiler/core/ir.h"

#include <llvm-c/TargetMachine.h>

enum { CACHE_LINE = 64 };

struct architecture {
    const char *triple;
    const char *tuning; /* features that LLVM is always given */
    const char *drain;  /* the intrinsic for machine_drain_stores, unless ordinary fences do that */
    bool orders_zeros;  /* its minimum and maximum are a GPU's */
};

struct machine {
    LLVMTargetMachineRef llvm;
    const struct architecture *architecture;
    const char *name;    /* of the instruction set, for people */
    const char *permute; /* the intrinsic for machine_permute, if there is one */
    const char *sleef;   /* SLEEF's name for it */
    unsigned lanes;      /* of 32 bits, in one register */
    unsigned registers;  /* vector registers */
    bool fuses;          /* it has a fused multiply-add */
    bool has_masks;      /* masks have registers of their own, and masked stores are cheap */
};

/* `level` is a name such as x86-64-v3 or armv8-a, or NULL for the processor that this runs on. */
bool machine_open(struct machine *machine, const char *level);

/* Makes the module and its functions this machine's. */
void machine_adopt(const struct machine *machine, LLVMModuleRef module);

/* Lane i of the result is the lane of `values` that the low bits of sources[i] name. Both hold 32-bit
 * integers. */
LLVMValueRef machine_permute(const struct machine *machine, LLVMBuilderRef builder, LLVMValueRef values,
                             LLVMValueRef sources);

/* 1 / sqrt(x) to 14 bits, for a float or a register of them; NULL if the machine has no such thing. */
LLVMValueRef machine_estimate_reciprocal_root(const struct machine *machine, LLVMBuilderRef builder,
                                              LLVMValueRef x);

/* Waits until streaming stores are visible to other cores. */
void machine_drain_stores(const struct machine *machine, LLVMBuilderRef builder);
void machine_keep_order(void); /* of instructions, from now on: LLVM is not to schedule them */

#endif
