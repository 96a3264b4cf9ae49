/* One kernel on its way to code for the CPU: what was asked for, what has been found out, and the outcome. */
#ifndef HEDDLE_COMPILER_COMPILATION_H
#define HEDDLE_COMPILER_COMPILATION_H

#include "common/abi.h"
#include "compiler/core/cfg.h"
#include "compiler/cpu/target/machine.h"
#include "compiler/passes/passes.h"

enum choice { CHOOSE_BEST, CHOOSE_VECTOR, CHOOSE_FIBER };

/* What the kernel does, wherever it matters to an executor. */
struct traits {
    bool barriers, warp_operations, volatile_accesses, atomics, fences, prints, waits;
};

struct compilation {
    struct unit unit;

    /* The request. */
    struct machine machine;
    struct abi_facts facts;
    enum choice choice;
    bool wants_probes, wants_counters, has_debugger;

    /* From the image. */
    unsigned architecture;
    uint32_t declared_shared_bytes;
    GPtrArray *variables;      /* their names */
    GArray *parameter_offsets; /* uint32_t */

    /* What the passes over one thread's code find, for the executors. */
    struct traits traits;
    bool is_debugged;      /* it was built with -G, and is kept fit for a debugger */
    bool runs_tasks;       /* it is BANG C */
    GHashTable *constants; /* the size of each __constant__ variable, by its name */
    uint64_t shared_bytes; /* where dynamic shared memory begins */

    /* The outcome. */
    struct abi_kernel result;    /* its numbers only */
    GHashTable *pointer_offsets; /* constants: where it follows pointers within struct arguments */
    char *obstacle;              /* why it cannot be vectorised */
    GString *report;
    GHashTable *reported;
};

/* Keeps the first reason that it is given. `where` is an instruction, or NULL. */
void compilation_decline(struct compilation *c, LLVMValueRef where, const char *what);

/* Adds a line about an instruction to the report, once for each source line. */
void compilation_remark(struct compilation *c, LLVMValueRef where, const char *what);

#endif
