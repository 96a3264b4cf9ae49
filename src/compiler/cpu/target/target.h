/* What both executors need to make code for the processor and the runtime: the kernel's side of common/abi.h,
 * and the last passes. Each file introduces its own. */
#ifndef HEDDLE_COMPILER_TARGET_H
#define HEDDLE_COMPILER_TARGET_H

#include "compiler/cpu/target/aliases.h"

#define SITES_SYMBOL "heddle.sites"
#define SLEEF_PREFIX "__heddle_sleef_"

void lower_maths(struct compilation *c);
void link_tile_routines(struct compilation *c);
void avoid_errata(struct compilation *c);
void export_kernel(struct compilation *c);
void cut_long_blocks(struct compilation *c);

bool is_maths_call(LLVMValueRef value); /* one that lower_maths lowers, for scalars and vectors alike */
bool is_tile_routine(LLVMValueRef value);

/* The value of a primitive that reads the launch, or the call of a service; NULL for any other primitive. */
LLVMValueRef lower_launch_primitive(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef launch,
                                    LLVMValueRef *arguments);

/* Calls the runtime's function of that name, which has no result. */
void call_service(LLVMBuilderRef builder, enum primitive primitive, LLVMValueRef launch,
                  LLVMValueRef *arguments, unsigned count);

LLVMValueRef load_block_side(LLVMBuilderRef builder, LLVMValueRef launch, unsigned axis);

/* Loads the kernel's `count` own parameters from the launch. */
void unpack_arguments(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef launch,
                      LLVMValueRef *arguments, unsigned count);

/* Adds an empty function that is `function` with more parameters, and takes over its name and line table. */
LLVMValueRef redeclare_function(LLVMValueRef function, LLVMTypeRef *extra, unsigned extra_count);

#endif
