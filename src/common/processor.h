/* All that Heddle's own code must know of the processor that it runs on. A port adds a file to processor/,
 * and a row to the compiler's table in machine.c. */
#ifndef HEDDLE_PROCESSOR_H
#define HEDDLE_PROCESSOR_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* One turn of a loop that waits for another core. */
static inline void processor_relax(void);

/* Whatever the host has chosen, kernels round to nearest and never trap. The mode is set on the kernel's own
 * stack, and a context switch may or may not undo that, so its caller saves and restores its own. */
static inline void processor_set_float_mode(bool flush_denormals);
static inline uint64_t processor_save_float_mode(void);
static inline void processor_restore_float_mode(uint64_t saved);

/* For the handler of a memory fault: the instruction, and what it tried. */
static inline void *processor_fault_instruction(const ucontext_t *context);
static inline bool processor_fault_writes(const ucontext_t *context);
static inline bool processor_fault_is_atomic(const ucontext_t *context);

/* Asks for SIGTRAP after each instruction, or no longer. Returns false where a program cannot step itself. */
static inline bool processor_step(ucontext_t *context, bool is_on);

/* Lets the interrupted thread use the pages of a protection key. Returns false if that cannot be done. */
static inline bool processor_grant_key(const ucontext_t *context, int key);

/* Writes code that jumps to `target`, keeping a call's arguments, into PROCESSOR_JUMP_BYTES at `code`. */
static inline void processor_write_jump(unsigned char *code, const void *target);

/* The setting that tells OpenBLAS the processor, or NULL to leave the choice to it. */
static inline char *processor_openblas_setting(void);

/* PROCESSOR_JUMP(slot) is assembly that jumps to the address in the variable whose name is `slot`.
 * PROCESSOR_WIDEST_SIMD has a function built for each width of vectors, and the best chosen at load time.
 * PROCESSOR_ADDRESS_BITS is the width of the addresses that Linux gives a program unasked. */

#ifdef __x86_64__
#include "common/processor/x86_64.h"
#elif defined __aarch64__
#include "common/processor/aarch64.h"
#else
#error "Heddle runs on x86-64 and AArch64"
#endif

#endif
