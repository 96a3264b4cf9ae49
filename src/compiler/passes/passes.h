/* The passes that know no target. Each file introduces its own. */
#ifndef HEDDLE_COMPILER_PASSES_H
#define HEDDLE_COMPILER_PASSES_H

#include "compiler/core/nvvm.h"
#include "compiler/core/primitive.h"
#include "compiler/core/unit.h"

/* An attribute of a function, which inline_calls() respects. */
#define STAYS_OUT_OF_LINE "heddle-out-of-line"

enum kernel_addresses { KERNELS_BY_NUMBER, KERNELS_BY_ADDRESS }; /* how a kernel names a child */

void adapt_calls(struct unit *unit);
void resolve_indirect_calls(struct unit *unit, enum kernel_addresses kernels);
bool place_parameter_buffers(struct unit *unit); /* returns whether any code launches or awaits children */
bool translate_inline_ptx(struct unit *unit);    /* returns whether there was any, and so links a library */
void approximate_divisions(struct unit *unit);
void saturate_conversions(struct unit *unit);
void link_library(struct unit *unit, const char *name); /* what the unit needs of one in Heddle's home */
void drop_noundef(struct unit *unit);
void expand_builtins(struct unit *unit);
void inline_calls(struct unit *unit);
void lower_ptx_registers(struct unit *unit);
void contract_multiply_adds(struct unit *unit, bool has_fma);

/* Parts of those, and of other passes. */
void choose_inlined_calls(struct unit *unit);                        /* marks them always-inline */
void expand_copy_as_loop(LLVMBuilderRef builder, LLVMValueRef call); /* of memcpy or memset */
LLVMValueRef reinterpret(LLVMBuilderRef builder, LLVMValueRef value,
                         LLVMTypeRef type);   /* its bytes, and zeros */
bool recover_pointers(LLVMValueRef function); /* from PTX's integers; returns whether there were any */
void widen_punned_locals(LLVMModuleRef module);
void trap_null_stores(LLVMModuleRef module, void (*trap)(LLVMBuilderRef builder));
void build_trap(LLVMBuilderRef builder); /* as a primitive */

/* Tells of each asm statement that translate_inline_ptx() would refuse, and changes nothing. `suits_gpu` if
 * the problem is an instruction that only a GPU has. */
typedef void inline_ptx_listener(LLVMValueRef call, const char *problem, bool suits_gpu, void *data);
void check_inline_ptx(LLVMModuleRef module, inline_ptx_listener *listener, void *data);

#endif
