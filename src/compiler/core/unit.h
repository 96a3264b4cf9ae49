/* A module on its way through a pipeline, and the one runner of passes. Every stage's state holds a unit.
 *
 * A pipeline is a function that lists its passes, each with just the state that it needs:
 *
 *     PASS(unit, "builtins", expand_builtins(unit));
 *     PASS(unit, "contract", contract_multiply_adds(unit, machine->fuses));
 *
 * After each, the runner verifies the module and the invariants that earlier passes have declared. With
 * HEDDLE_LOG=passes it prints the time, and with HEDDLE_LOG=ir the module. */
#ifndef HEDDLE_COMPILER_UNIT_H
#define HEDDLE_COMPILER_UNIT_H

#include "compiler/core/ir.h"

#include <llvm-c/TargetMachine.h>

enum { MAX_INVARIANTS = 32 };

typedef bool instruction_test(LLVMValueRef instruction);

struct unit {
    LLVMModuleRef module;
    LLVMValueRef kernel; /* the one that is being compiled, or NULL if all are */
    LLVMTargetMachineRef machine;
    bool has_flushes; /* of subnormal floats, so LLVM must assume no mode of the processor: see floats.h */
    char *error;      /* why it cannot be compiled. No pass runs after that */

    /* The runner's own. */
    const char *only_pass; /* for tests: the name of the one pass to run, until it has */
    bool runs_one_pass;
    const char *current_pass;
    gint64 started;
    struct invariant {
        instruction_test *is_forbidden;
        const char *what, *pass;
    } invariants[MAX_INVARIANTS];
    unsigned invariant_count;
};

/* Keeps the first reason that it is given. */
void unit_fail(struct unit *unit, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Goes on with a copy of `module`, which is the unit's own or an earlier copy of it. */
void unit_clone(struct unit *unit, LLVMModuleRef module);

/* Runs LLVM's own passes, spelt as for `opt -passes`. */
void unit_optimise(struct unit *unit, const char *passes);

/* For a pass to declare what it guarantees: from its end on, there is no such instruction. It may say so at
 * any point of its work. `what` is a noun, such as "inline assembly". A later pass that may bring them back
 * must permit them. */
void unit_forbid(struct unit *unit, instruction_test *test, const char *what);
void unit_permit(struct unit *unit, instruction_test *test);

#define PASS(unit, name, call) (pass_begin(unit, name) ? (void)(call), pass_end(unit) : (void)0)
bool pass_begin(struct unit *unit, const char *name);
void pass_end(struct unit *unit);

/* The runner calls it. But for a unit of all kernels, which may be very large, it does so only in tests and
 * with HEDDLE_LOG=passes; such a pipeline calls it once, at its end. */
void unit_verify(struct unit *unit);

/* Runs the passes in `names`, such as "inline,classify", by going through `pipeline` once for each. */
void unit_run_named_passes(struct unit *unit, const char *names, void (*pipeline)(void *state), void *state);

/* For steps that are no passes, such as the making of machine code. */
void log_time_since(gint64 start, const char *name);

#endif
