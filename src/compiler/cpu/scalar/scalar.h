/* The passes over one thread's code, which both executors share. They settle everything that could make the
 * two differ. Each file introduces its own. */
#ifndef HEDDLE_COMPILER_SCALAR_H
#define HEDDLE_COMPILER_SCALAR_H

#include "compiler/cpu/target/target.h"

#define VARIABLE_SECTION "heddle.variable"
#define SPINS "heddle.spins" /* metadata of a yield, from a loop that needs one at each turn */

/* In their order. */
void note_constants(struct compilation *c);
void isolate_kernel(struct compilation *c);
void note_grid_constants(struct compilation *c);
void link_inline_ptx(struct compilation *c);
void make_minmax_strict(struct compilation *c);
void mark_flushes(struct compilation *c);
void link_device_library(struct compilation *c);
void fold_space_tests(struct compilation *c);
void specialise_textures(struct compilation *c);
void specialise_strides(struct compilation *c);
void specialise(struct compilation *c);
void lower_tiles(struct compilation *c);
void drop_duplicate_threads(struct compilation *c);
void lower_space_tests(struct compilation *c);
void guard_host_pointers(struct compilation *c);
void separate_shared_atomics(struct compilation *c);
void place_variables(struct compilation *c);
void guard_arithmetic(struct compilation *c);
void scope_atomics(struct compilation *c);
void choose_float_mode(struct compilation *c);
void add_yields(struct compilation *c);
void classify(struct compilation *c);

/* These run after an executor's passes, on scalars or vectors. */
void drop_flushes(struct compilation *c);
void expand_minmax(struct compilation *c);
void flush_float_atomics(struct compilation *c);

/* Parts of them, that other passes need. */
void build_in_indices(struct compilation *c); /* the known sides of the block */
void simplify_and_unroll(struct compilation *c);
void unroll_local_sums(struct compilation *c);
bool is_minmax(LLVMValueRef value);
LLVMValueRef flush_subnormal(LLVMBuilderRef builder, LLVMValueRef value);
bool may_be_shared_or_not(const struct compilation *c, LLVMValueRef pointer); /* until variables are placed */
bool atomic_is_private(LLVMValueRef atomic); /* no other core can touch its address */
bool atomic_flushes(LLVMValueRef instruction);
LLVMValueRef add_flushing(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b);

#endif
